apiVersion: v1
kind: Namespace
metadata:
  name: flight-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: flight-operator
  namespace: flight-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: flight-operator
rules:
  - apiGroups: [flights.com]
    resources: [flighttickets]
    verbs: [get, list, watch, update]
  - apiGroups: [flights.com]
    resources: [flighttickets/status]
    verbs: [update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: flight-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: flight-operator}
subjects:
  - {kind: ServiceAccount, name: flight-operator, namespace: flight-system}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: flight-operator
  namespace: flight-system
spec:
  selector:
    matchLabels: {app: flight-operator}
  template:
    metadata:
      labels: {app: flight-operator}
    spec:
      serviceAccountName: flight-operator
      containers:
        - name: manager
          image: oplab.example/starlark-operator:1.0.0
          args: [--name=flight-operator, --for=flighttickets.flights.com]
          volumeMounts:
            - {name: script, mountPath: /etc/operator}
      volumes:
        - name: script
          configMap: {name: flight-operator}
