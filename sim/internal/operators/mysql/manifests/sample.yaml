{{object "v1" "Secret" "" "stock-root"}}
stringData:
  rootUser: root
  rootHost: "%"
  rootPassword: for-practice-only
---
{{object "mysql.oracle.com/v2" "InnoDBCluster" "" "stock"}}
spec:
  secretName: stock-root
  tlsUseSelfSigned: true
  instances: 3
  router:
    instances: 1
