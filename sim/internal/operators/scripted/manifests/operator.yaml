{{namespace "greeting-system"}}
---
{{object "v1" "ServiceAccount" "greeting-system" "greeting-operator"}}
---
{{object "rbac.authorization.k8s.io/v1" "ClusterRole" "" "greeting-operator"}}
rules:
  {{rule "example.com" "greetings" "read update"}}
  {{rule "example.com" "greetings/status" "update"}}
  {{rule "" "configmaps" "write"}}
---
{{bind "ClusterRole" "" "greeting-operator" "greeting-operator" "greeting-system/greeting-operator"}}
---
{{object "v1" "ConfigMap" "greeting-system" "greeting-operator"}}
data:
  operator.star: |
    {{.}}
---
{{object "apps/v1" "Deployment" "greeting-system" "greeting-operator"}}
spec:
  replicas: 1
  {{pods "app: greeting-operator"}}
      serviceAccountName: greeting-operator
      containers:
        - name: manager
          image: oplab.example/starlark-operator:1.0.0
          args: [--name=greeting-operator, --for=greetings.example.com, --owns=configmaps]
          volumeMounts:
            - {name: script, mountPath: /etc/operator}
      volumes:
        - name: script
          configMap: {name: greeting-operator}
