apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: muddle
spec:
  instances: 0
  storage:
    size: plenty
