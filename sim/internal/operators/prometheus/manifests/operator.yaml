{{bind "ClusterRole" "" "prometheus-operator" "prometheus-operator" "default/prometheus-operator"}}
---
{{object "rbac.authorization.k8s.io/v1" "ClusterRole" "" "prometheus-operator"}}
rules:
  {{rule "monitoring.coreos.com" "*" "*"}}
  {{rule "apps" "statefulsets" "*"}}
  {{rule "" "configmaps secrets services" "write"}}
  {{rule "" "namespaces nodes pods" "read"}}
  {{rule "" "events" "create patch"}}
---
{{object "apps/v1" "Deployment" "default" "prometheus-operator"}}
  labels:
    app.kubernetes.io/name: prometheus-operator
spec:
  replicas: 1
  {{pods "app.kubernetes.io/name: prometheus-operator"}}
      serviceAccountName: prometheus-operator
      containers:
        - name: prometheus-operator
          image: quay.io/prometheus-operator/prometheus-operator:v0.93.0
---
{{object "v1" "ServiceAccount" "default" "prometheus-operator"}}
---
{{object "v1" "Service" "default" "prometheus-operator"}}
  labels:
    app.kubernetes.io/name: prometheus-operator
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: prometheus-operator
  ports:
    - {name: http, port: 8080}
