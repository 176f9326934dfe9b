apiVersion: v1
kind: Namespace
metadata:
  name: my-etcd
---
# Where operators installed here may act.
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata:
  name: my-etcd
  namespace: my-etcd
spec:
  targetNamespaces: [my-etcd]
---
# Which operator to install, and keep current.
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  name: etcd
  namespace: my-etcd
spec:
  name: etcd
  source: operatorhubio-catalog
  sourceNamespace: olm
  channel: singlenamespace-alpha
  startingCSV: etcdoperator.v0.9.2
  installPlanApproval: Manual
