apiVersion: etcd.database.coreos.com/v1beta2
kind: EtcdRestore
metadata:
  name: CHANGE-ME
spec:
  etcdCluster:
    name: settings
  backupStorageType: S3
  s3:
    path: CHANGE-ME
    awsSecret: bucket-keys
