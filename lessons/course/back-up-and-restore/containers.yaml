# From the operator's one Deployment
containers:
  - name: etcd-operator
  - name: etcd-backup-operator
  - name: etcd-restore-operator
