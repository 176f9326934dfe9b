apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: reports
spec:
  instances: 1
  storage:
    size: 1Gi
