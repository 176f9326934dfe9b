apiVersion: etcd.database.coreos.com/v1beta2
kind: EtcdBackup
metadata:
  name: monday
spec:
  etcdEndpoints:
    - http://settings-client:2379
  storageType: S3
  s3:
    path: backups/monday
    awsSecret: aws
