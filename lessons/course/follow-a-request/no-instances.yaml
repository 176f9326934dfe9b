apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: empty
spec:
  instances: 0
  storage:
    size: 1Gi
