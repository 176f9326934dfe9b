{{namespace "flight-system"}}
---
{{object "v1" "ServiceAccount" "flight-system" "flight-operator"}}
---
{{object "rbac.authorization.k8s.io/v1" "ClusterRole" "" "flight-operator"}}
rules:
  {{rule "flights.com" "flighttickets" "read patch update"}}
  {{rule "flights.com" "flighttickets/status" "patch update"}}
  {{rule "" "events" "create patch"}}
---
{{bind "ClusterRole" "" "flight-operator" "flight-operator" "flight-system/flight-operator"}}
---
{{object "apps/v1" "Deployment" "flight-system" "flight-operator"}}
spec:
  replicas: 1
  {{pods "app: flight-operator"}}
      serviceAccountName: flight-operator
      containers:
        - name: manager
          image: oplab.example/flight-operator:1.0.0
