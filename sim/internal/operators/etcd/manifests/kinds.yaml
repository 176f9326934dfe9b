- group: etcd.database.coreos.com
  version: v1beta2
  shapes:
    s3: |
      path*: The bucket and the file, such as backups/etcd.snapshot. The lab has any bucket that you name.
      awsSecret*: A Secret with the keys to the bucket.
      ~ endpoint forcePathStyle
  kinds:
    - kind: EtcdBackup
      about: A snapshot of an etcd, saved to a bucket.
      fields: |
        spec*: What to save, and where.
          etcdEndpoints []: The etcd's addresses, such as http://example-client:2379.
          storageType ~(ABS|GCS|OSS): S3, ABS, GCS or OSS. The lab has only S3.
          s3 @s3: The file to write.
          backupPolicy: Whether to repeat it.
            backupIntervalInSecond int32 >=0: The seconds between snapshots. With none, it is taken once.
            maxBackups int >=0: How many to keep.
            timeoutInSecond int: How long one may take.
          ~ abs clientTLSSecret gcs oss
        status: How it went.
          succeeded bool: Whether the snapshot was saved.
          Reason: Why not.
          etcdVersion: The version of that etcd.
          etcdRevision int: How many writes it had seen.
          lastSuccessDate time: When the last one was saved.
    - kind: EtcdCluster
      about: An etcd, whose members are pods. It works while most of them do.
      short: [etcd]
      fields: |
        spec*: The etcd that you want.
          size* int >=1 <=7: How many members. An odd number is best.
          version: The version of etcd. The default is 3.2.13.
          repository: Where its image is. The default is quay.io/coreos/etcd.
          paused bool: Whether the operator leaves it alone.
          pod: Additions to the members' pods.
            labels map: More labels.
            etcdEnv [] open: More environment variables.
            ~ affinity persistentVolumeClaimSpec resources
          ~ TLS
        status: What the operator last saw. It stays as it was when quorum is lost.
          phase: Creating, Running or Failed.
          reason: Why it failed.
          size int: How many members there are.
          members: Who they are.
            ready []: Those that run.
            unready []: Those that do not.
          currentVersion: The version that all members run.
          targetVersion: The version that they are moving to.
          serviceName: The Service for clients.
          clientPort int: Its port.
          controlPaused bool: Whether the operator has seen spec.paused.
          conditions [] @condition: Available, Scaling and Upgrading.
    - kind: EtcdRestore
      about: Replaces the EtcdCluster of the same name with one made from a snapshot.
      fields: |
        spec*: What to restore, and from where.
          etcdCluster* @named: The EtcdCluster, which must exist and have this object's name.
          backupStorageType ~(ABS|GCS|OSS): S3, ABS, GCS or OSS. The lab has only S3.
          s3 @s3: The file to read.
          ~ abs gcs oss
        status: How it went.
          succeeded bool: Whether the new cluster was started.
          reason: Why not.
