apiVersion: etcd.database.coreos.com/v1beta2
kind: EtcdCluster
metadata:
  name: settings
spec:
  size: 3
  version: 3.2.13
