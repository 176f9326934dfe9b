{{namespace "tigera-operator"}}
---
{{object "v1" "ServiceAccount" "tigera-operator" "tigera-operator"}}
---
{{object "rbac.authorization.k8s.io/v1" "ClusterRole" "" "tigera-operator"}}
rules:
  {{rule "operator.tigera.io" "*" "*"}}
  {{rule "crd.projectcalico.org" "*" "*"}}
  {{rule "" "namespaces" "write"}}
  {{rule "apps" "daemonsets deployments" "write"}}
  {{rule "coordination.k8s.io" "leases" "write"}}
---
{{bind "ClusterRole" "" "tigera-operator" "tigera-operator" "tigera-operator/tigera-operator"}}
---
{{object "apps/v1" "Deployment" "tigera-operator" "tigera-operator"}}
spec:
  replicas: 1
  {{pods "k8s-app: tigera-operator"}}
      serviceAccountName: tigera-operator
      containers:
        - name: tigera-operator
          image: quay.io/tigera/operator:v1.42.4
