apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  name: my-grafana-operator
  namespace: operators
spec:
  name: grafana-operator
  channel: v5
  source: operatorhubio-catalog
  sourceNamespace: olm
