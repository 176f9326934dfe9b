apiVersion: apps/v1
kind: Deployment
metadata:
  name: database-operator
  namespace: database-system
spec:
  replicas: 1
  selector:
    matchLabels:
      app: database-operator
  template:
    metadata:
      labels:
        app: database-operator
    spec:
      serviceAccountName: database-operator
      containers:
        - name: manager
          image: oplab.example/database-operator:1.0.0
