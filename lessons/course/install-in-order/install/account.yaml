apiVersion: v1
kind: ServiceAccount
metadata:
  name: database-operator
  namespace: database-system
