{{object "v1" "ServiceAccount" "" "prometheus"}}
---
{{object "rbac.authorization.k8s.io/v1" "Role" "" "prometheus"}}
rules:
  {{rule "" "services endpoints pods" "read"}}
---
{{bind "Role" "" "prometheus" "prometheus" "/prometheus"}}
---
{{object "monitoring.coreos.com/v1" "Prometheus" "" "main"}}
spec:
  serviceAccountName: prometheus
  serviceMonitorSelector:
    matchLabels:
      team: shop
---
{{object "monitoring.coreos.com/v1" "ServiceMonitor" "" "shop"}}
  labels:
    team: shop
spec:
  selector:
    matchLabels:
      app: shop
  endpoints:
    - port: web
