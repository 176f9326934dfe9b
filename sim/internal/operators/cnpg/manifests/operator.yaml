{{- $rbac := "rbac.authorization.k8s.io/v1" -}}
{{object "v1" "ServiceAccount" "cnpg-system" "cnpg-manager"}}
---
{{object $rbac "ClusterRole" "" "cnpg-manager"}}
rules:
  {{rule "postgresql.cnpg.io" "backups clusters scheduledbackups" "write"}}
  {{rule "postgresql.cnpg.io" "backups/status clusters/status scheduledbackups/status" "get patch update watch"}}
  {{rule "" "configmaps persistentvolumeclaims pods secrets serviceaccounts services" "write"}}
  {{rule "" "nodes" "read"}}
  {{rule "" "events" "create patch"}}
  {{rule "batch" "jobs" "write"}}
  {{rule "policy" "poddisruptionbudgets" "write"}}
  {{rule "rbac.authorization.k8s.io" "rolebindings roles" "read create patch update"}}
  {{rule "coordination.k8s.io" "leases" "read create update"}}
  {{rule "admissionregistration.k8s.io" "mutatingwebhookconfigurations validatingwebhookconfigurations" "get patch"}}
{{- range $kind := list "database publication subscription"}}
---
{{object $rbac "ClusterRole" "" (print "cnpg-" $kind "-editor-role")}}
rules:
  {{rule "postgresql.cnpg.io" (print $kind "s") "write"}}
---
{{object $rbac "ClusterRole" "" (print "cnpg-" $kind "-viewer-role")}}
rules:
  {{rule "postgresql.cnpg.io" (print $kind "s") "read"}}
{{- end}}
---
{{bind "ClusterRole" "" "cnpg-manager-rolebinding" "cnpg-manager" "cnpg-system/cnpg-manager"}}
---
{{object "v1" "ConfigMap" "cnpg-system" "cnpg-default-monitoring"}}
data:
  queries: "# The real ConfigMap holds the SQL behind each metric. Metrics are not simulated."
---
{{object "v1" "Service" "cnpg-system" "cnpg-webhook-service"}}
spec:
  selector:
    app.kubernetes.io/name: cloudnative-pg
  ports:
    - port: 443
      targetPort: 9443
---
{{object "apps/v1" "Deployment" "cnpg-system" "cnpg-controller-manager"}}
  labels:
    app.kubernetes.io/name: cloudnative-pg
spec:
  replicas: 1
  {{pods "app.kubernetes.io/name: cloudnative-pg"}}
      serviceAccountName: cnpg-manager
      terminationGracePeriodSeconds: 10
      containers:
        - name: manager
          image: ghcr.io/cloudnative-pg/cloudnative-pg:1.30.0
          command: [/manager]
          args: [controller, --leader-elect, --webhook-port=9443]
          ports:
            - name: webhook-server
              containerPort: 9443
          readinessProbe:
            httpGet: {path: /readyz, port: 9443, scheme: HTTPS}
---
{{object "admissionregistration.k8s.io/v1" "MutatingWebhookConfiguration" "" "cnpg-mutating-webhook-configuration"}}
webhooks:
{{- range list "backup cluster database scheduledbackup"}}{{template "webhook" list (print "m mutate " .)}}{{end}}
---
{{object "admissionregistration.k8s.io/v1" "ValidatingWebhookConfiguration" "" "cnpg-validating-webhook-configuration"}}
webhooks:
{{- range list "backup cluster database pooler scheduledbackup"}}{{template "webhook" list (print "v validate " .)}}{{end}}

{{- define "webhook"}}{{$kind := index . 2}}
  - name: {{index . 0}}{{$kind}}.cnpg.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service: {name: cnpg-webhook-service, namespace: cnpg-system, path: /{{index . 1}}-postgresql-cnpg-io-v1-{{$kind}}}
    rules:
      - {apiGroups: [postgresql.cnpg.io], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [{{$kind}}s]}
{{- end}}
