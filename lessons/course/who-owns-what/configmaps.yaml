apiVersion: v1
kind: ConfigMap
metadata:
  name: menu
  labels: {app: shop}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: prices
  ownerReferences:
    - {apiVersion: apps/v1, kind: Deployment, name: shop, uid: OWNER}
