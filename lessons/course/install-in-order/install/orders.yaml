apiVersion: example.com/v1
kind: Database
metadata:
  name: orders
spec:
  engine: postgres
  replicas: 2
