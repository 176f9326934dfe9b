{{object "rbac.authorization.k8s.io/v1" "ClusterRole" "" "mysql-operator"}}
rules:
  {{rule "mysql.oracle.com" "*" "*"}}
  {{rule "zalando.org" "*" "read patch"}}
  {{rule "" "pods pods/status" "read patch update"}}
  {{rule "" "configmaps secrets serviceaccounts services" "write"}}
  {{rule "" "events" "create patch"}}
  {{rule "apps" "deployments statefulsets" "write"}}
  {{rule "policy" "poddisruptionbudgets" "write"}}
  {{rule "rbac.authorization.k8s.io" "rolebindings" "write"}}
---
{{object "rbac.authorization.k8s.io/v1" "ClusterRole" "" "mysql-sidecar"}}
rules:
  {{rule "mysql.oracle.com" "innodbclusters" "read"}}
  {{rule "" "configmaps pods secrets" "read"}}
---
{{bind "ClusterRole" "" "mysql-operator-rolebinding" "mysql-operator" "mysql-operator/mysql-operator-sa"}}
---
{{object "zalando.org/v1" "ClusterKopfPeering" "" "mysql-operator"}}
---
{{namespace "mysql-operator"}}
---
{{object "v1" "ServiceAccount" "mysql-operator" "mysql-operator-sa"}}
---
{{object "apps/v1" "Deployment" "mysql-operator" "mysql-operator"}}
spec:
  replicas: 1
  {{pods "name: mysql-operator"}}
      serviceAccountName: mysql-operator-sa
      containers:
        - name: mysql-operator
          image: container-registry.oracle.com/mysql/community-operator:9.1.0-2.2.2
          args: [mysqlsh, --pym, mysqloperator, operator]
