apiVersion: v1
kind: Pod
metadata:
  generateName: shop-
  labels: {app: shop}
  ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: shop, uid: OWNER, controller: true}
spec:
  containers:
    - {name: web, image: "nginx:1.29"}
