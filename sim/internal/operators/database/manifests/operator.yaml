{{namespace "database-system"}}
---
{{object "v1" "ServiceAccount" "database-system" "database-operator"}}
---
{{object "rbac.authorization.k8s.io/v1" "ClusterRole" "" "database-operator"}}
rules:
  {{rule "example.com" "databases" "read"}}
  {{rule "example.com" "databases/status" "patch update"}}
  {{rule "apps" "deployments" "write"}}
  {{rule "" "configmaps secrets services" "write"}}
  {{rule "" "events" "create patch"}}
---
{{bind "ClusterRole" "" "database-operator" "database-operator" "database-system/database-operator"}}
---
{{object "apps/v1" "Deployment" "database-system" "database-operator"}}
spec:
  replicas: 1
  {{pods "app: database-operator"}}
      serviceAccountName: database-operator
      containers:
        - name: manager
          image: oplab.example/database-operator:1.0.0
