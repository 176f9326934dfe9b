apiVersion: example.com/v1
kind: Database
metadata:
  name: invoices
spec:
  engine: mysql
  replicas: 1
