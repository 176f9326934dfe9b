{{object "rbac.authorization.k8s.io/v1" "ClusterRole" "" "argocd-operator"}}
rules:
  {{rule "*" "*" "*"}}
---
{{bind "ClusterRole" "" "argocd-operator" "argocd-operator" "/argocd-operator-controller-manager"}}
---
{{object "apps/v1" "Deployment" "" "argocd-operator-controller-manager"}}
spec:
  replicas: 1
  {{pods "control-plane: argocd-operator"}}
      serviceAccountName: argocd-operator-controller-manager
      containers:
        - name: manager
          image: quay.io/argoprojlabs/argocd-operator:v0.17.0
