{{object "v1" "ServiceAccount" "" "etcd-operator"}}
---
{{object "rbac.authorization.k8s.io/v1" "Role" "" "etcd-operator"}}
rules:
  {{rule "etcd.database.coreos.com" "etcdclusters etcdbackups etcdrestores etcdclusters/status etcdbackups/status etcdrestores/status" "*"}}
  {{rule "" "pods services endpoints persistentvolumeclaims events" "*"}}
  {{rule "" "secrets" "get"}}
---
{{bind "Role" "" "etcd-operator" "etcd-operator" "/etcd-operator"}}
---
{{object "apps/v1" "Deployment" "" "etcd-operator"}}
spec:
  replicas: 1
  {{pods "name: etcd-operator-alm-owned"}}
      serviceAccountName: etcd-operator
      containers:
        {{- range list "etcd-operator etcd-backup-operator etcd-restore-operator"}}
        - name: {{.}}
          image: quay.io/coreos/etcd-operator:v0.9.4
          command: [{{.}}, --create-crd=false]
        {{- end}}
