apiVersion: grafana.integreatly.org/v1beta1
kind: Grafana
metadata:
  name: grafana
  labels:
    dashboards: grafana
spec:
  config:
    log:
      mode: console
---
apiVersion: grafana.integreatly.org/v1beta1
kind: GrafanaDashboard
metadata:
  name: sales
spec:
  instanceSelector:
    matchLabels:
      dashboards: grafana
  json: '{"title": "Sales", "uid": "sales", "panels": []}'
