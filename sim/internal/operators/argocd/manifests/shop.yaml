{{object "v1" "Service" "" "shop"}}
spec:
  selector:
    app: shop
  ports:
    - {port: 80}
---
{{object "apps/v1" "Deployment" "" "shop"}}
spec:
  replicas: 2
  {{pods "app: shop"}}
      containers:
        - name: web
          image: nginx:{{if eq . 1}}1.28{{else}}1.29{{end}}
{{- if eq . 1}}
---
{{object "v1" "ConfigMap" "" "shop-sale"}}
data:
  banner: Everything is half price
{{- end}}
