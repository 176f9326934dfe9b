{{- $rbac := "rbac.authorization.k8s.io/v1"}}{{$image := "quay.io/operator-framework/olm:v0.32.0" -}}
{{namespace "olm"}}
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
{{namespace "operators"}}
  labels:
    pod-security.kubernetes.io/enforce: baseline
---
{{object $rbac "ClusterRole" "" "system:controller:operator-lifecycle-manager"}}
rules:
  {{rule "*" "*" "*"}}
---
{{object "v1" "ServiceAccount" "olm" "olm-operator-serviceaccount"}}
---
{{bind "ClusterRole" "" "olm-operator-binding-olm" "system:controller:operator-lifecycle-manager" "olm/olm-operator-serviceaccount"}}
---
{{object "operators.coreos.com/v1" "OLMConfig" "" "cluster"}}
{{- range list "olm catalog"}}
---
{{object "apps/v1" "Deployment" "olm" (print . "-operator")}}
  labels:
    app: {{.}}-operator
spec:
  replicas: 1
  {{pods (print "app: " . "-operator")}}
      serviceAccountName: olm-operator-serviceaccount
      securityContext: {{template "pod"}}
      containers:
        - name: {{.}}-operator
          image: {{$image}}
          command: [/bin/{{.}}]
          securityContext: {{template "container"}}
{{- end}}
---
{{object $rbac "ClusterRole" "" "aggregate-olm-edit"}}
  labels:
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  {{rule "operators.coreos.com" "subscriptions" "create update patch delete"}}
  {{rule "operators.coreos.com" "clusterserviceversions catalogsources installplans" "delete"}}
---
{{object $rbac "ClusterRole" "" "aggregate-olm-view"}}
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  {{rule "operators.coreos.com" "clusterserviceversions catalogsources installplans subscriptions operatorgroups" "read"}}
  {{rule "packages.operators.coreos.com" "packagemanifests" "read"}}
---
{{object "operators.coreos.com/v1" "OperatorGroup" "operators" "global-operators"}}
---
{{object "operators.coreos.com/v1" "OperatorGroup" "olm" "olm-operators"}}
spec:
  targetNamespaces: [olm]
---
{{object "operators.coreos.com/v1alpha1" "ClusterServiceVersion" "olm" "packageserver"}}
spec:
  displayName: Package Server
  description: Lists the packages of every catalog, as PackageManifests.
  version: 0.32.0
  installModes:
    - {type: OwnNamespace, supported: true}
    - {type: AllNamespaces, supported: true}
  apiservicedefinitions:
    owned:
      - {group: packages.operators.coreos.com, version: v1, kind: PackageManifest, name: packagemanifests, deploymentName: packageserver}
  install:
    strategy: deployment
    spec:
      deployments:
        - name: packageserver
          spec:
            replicas: 2
            selector:
              matchLabels: {app: packageserver}
            template:
              metadata:
                labels: {app: packageserver}
              spec:
                serviceAccountName: olm-operator-serviceaccount
                securityContext: {{template "pod"}}
                containers:
                  - name: packageserver
                    image: {{$image}}
                    command: [/bin/package-server]
                    securityContext: {{template "container"}}
---
{{object "operators.coreos.com/v1alpha1" "CatalogSource" "olm" "operatorhubio-catalog"}}
spec:
  sourceType: grpc
  image: quay.io/operatorhubio/catalog:latest
  displayName: Community Operators
  publisher: OperatorHub.io
  updateStrategy:
    registryPoll:
      interval: 60m

{{- define "pod"}}{runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}{{end}}
{{- define "container"}}{allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}{{end}}
