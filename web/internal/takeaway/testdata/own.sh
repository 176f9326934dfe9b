# A mix of a user's own objects, and of changes to objects that came with the cluster.
kubectl create namespace shop
kubectl label namespace shop team=shop
kubectl create configmap app -n shop --from-literal=api=https://api.example
kubectl create secret generic db -n shop --from-literal=password=Hunter2-db
kubectl label secret db -n shop tier=data
kubectl create serviceaccount robot -n shop
kubectl create role reader -n shop --verb=get,list --resource=pods
kubectl create rolebinding reader -n shop --role=reader --serviceaccount=shop:robot
kubectl create deployment web -n shop --image=nginx --replicas=2
kubectl set env deployment/web -n shop --from=secret/db
kubectl scale deployment web -n shop --replicas=3
kubectl expose deployment web -n shop --port=80 --type=NodePort
kubectl create service clusterip headless -n shop --clusterip=None --tcp=80
kubectl create ingress web -n shop --rule='shop.example/*=web:80'
kubectl create poddisruptionbudget web -n shop --selector=app=web --min-available=1
kubectl autoscale deployment web -n shop --min=3 --max=5
kubectl run lone -n shop --image=nginx --env=API=https://api.example
kubectl create cronjob report -n shop --image=busybox --schedule='0 0 1 1 *' -- wget https://api.example/report
kubectl create job by-hand -n shop --from=cronjob/report
kubectl create priorityclass urgent --value=1000
kubectl patch serviceaccount default -n shop -p '{"imagePullSecrets":[{"name":"registry"}]}'
kubectl annotate namespace default purpose="it's for tests"

kubectl apply -f - <<'END'
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: snacks.shop.example}
spec:
  group: shop.example
  scope: Namespaced
  names: {kind: Snack, plural: snacks}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: batch/v1
kind: Job
metadata: {name: labelled, namespace: shop}
spec:
  template:
    metadata:
      labels: {team: night}
    spec:
      restartPolicy: Never
      containers: [{name: main, image: busybox}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: store, namespace: shop}
spec:
  serviceName: headless
  selector:
    matchLabels: {app: store}
  template:
    metadata:
      labels: {app: store}
    spec:
      containers: [{name: main, image: redis, volumeMounts: [{name: scratch, mountPath: /tmp}]}]
      volumes: [{name: scratch, emptyDir: {}}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: spare, namespace: shop}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: deny-all, namespace: shop}
spec: {podSelector: {}}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: robot-token
  namespace: shop
  annotations: {kubernetes.io/service-account.name: robot}
END

kubectl apply --server-side --field-manager=my-tool -f - <<'END'
apiVersion: shop.example/v1
kind: Snack
metadata:
  name: crisps
  namespace: shop
  labels: {flavour: salt}
  finalizers: [shop.example/stock]
spec: {sizes: [1, 2], note: "two\nlines"}
END

kubectl create -f - <<END
apiVersion: v1
kind: ConfigMap
metadata:
  name: owned
  namespace: shop
  ownerReferences:
    - apiVersion: shop.example/v1
      kind: Snack
      name: crisps
      uid: $(kubectl get snack crisps -n shop -o jsonpath='{.metadata.uid}')
data: {kept: "yes"}
END
