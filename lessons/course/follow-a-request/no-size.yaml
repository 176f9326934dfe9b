apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: vague
spec:
  instances: 1
  storage:
    size: plenty
