- group: postgresql.cnpg.io
  version: v1
  shapes:
    store: |
      destinationPath*: The bucket and folder, such as s3://backups/shop. The lab has any bucket that you name.
      endpointURL: The address of the store, if it is not Amazon's. The lab's buckets are the same at any address.
      serverName: The folder below that. The default is the Cluster's name.
      s3Credentials: The keys to the bucket.
        accessKeyId @secretKey: Where the key's ID is.
        secretAccessKey @secretKey: Where its secret is.
        = inheritFromIAMRole
        ~ region sessionToken
      = data historyTags tags wal
      ~ azureCredentials endpointCA googleCredentials
    backup: |
      cluster* @named: The Cluster to back up, in the same namespace.
      method (barmanObjectStore|volumeSnapshot|plugin) =barmanObjectStore ~(volumeSnapshot|plugin): Where the copy goes. The lab has only the first.
      target (primary|prefer-standby): Which instance does the work. By default, a replica.
      ~ online onlineConfiguration pluginConfiguration
  kinds:
    - kind: Backup
      about: One copy of a Cluster's data. To restore it, make a new Cluster with bootstrap.recovery.
      columns: |
        Age
        Cluster: .spec.cluster.name
        Method: .spec.method
        Phase: .status.phase
        Error: .status.error
      fields: |
        spec* @backup !"BackupSpec is immutable once set": What to back up.
        status: How it went.
          phase: pending, started, running, and then completed or failed.
          error: Why it failed.
          method: The method that was used.
          backupId: Its name in the bucket.
          destinationPath: The bucket and folder.
          serverName: The folder below that.
          startedAt time: When it began.
          stoppedAt time: When it ended.
          instanceID: Who took it.
            podName: The instance's pod.
    - {kind: ClusterImageCatalog, cluster: true, about: "The image to use for each major version of PostgreSQL, for every namespace."}
    - kind: Cluster
      about: A PostgreSQL database, with one primary that takes writes and replicas that copy it.
      ignoredAnnotations:
        - alpha.cnpg.io/*
        - cnpg.io/fencedInstances
        - cnpg.io/podPatch
        - cnpg.io/reconcilePodSpec
        - container.apparmor.security.beta.kubernetes.io/*
      scale: [.spec.instances, .status.instances, .status.selector]
      columns: |
        Age
        Instances: integer .status.instances
        Ready: integer .status.readyInstances
        Status: .status.phase
        Primary: .status.currentPrimary
      fields: |
        spec*: The database that you want.
          instances* int =1 >=1: How many PostgreSQL servers to run, counting the primary.
          description: A note for people.
          imageName: The PostgreSQL image, with a tag that starts with its version. A change upgrades the instances, replicas first.
          storage: The volume that each instance keeps its data on.
            size: How large it is, such as 1Gi. It can grow if the StorageClass allows expansion, and it can never shrink.
            storageClass: The StorageClass to use in place of the default one.
            resizeInUseVolumes bool =true: Whether a new size applies to existing volumes.
            pvcTemplate open: The spec of each volume claim. size and storageClass override it.
          bootstrap: How the first instance gets its data. Choose one.
            initdb: Start from an empty database.
              database: The application's database.
              owner: The user who owns it.
              encoding: Its character encoding.
              localeCollate: The locale that sorts its text.
              localeCType: The locale that classifies its characters.
              = builtinLocale dataChecksums icuLocale icuRules locale localeProvider options walSegmentSize
              ~ import postInitApplicationSQL postInitApplicationSQLRefs postInitSQL postInitSQLRefs postInitTemplateSQL postInitTemplateSQLRefs secret
            recovery: Start from a backup.
              backup @named: A completed Backup in the same namespace.
              source: An entry of externalClusters, whose latest backup is used.
              ~ database owner recoveryTarget secret volumeSnapshots
            ~ pg_basebackup
          backup: Where Backups of this Cluster go. Without it, they fail.
            barmanObjectStore @store: A bucket.
            target (primary|prefer-standby): Which instance takes a Backup that names none. By default, a replica.
            ~ retentionPolicy volumeSnapshot
          externalClusters []: Other databases that this one can be restored from.
            name*: A name for bootstrap.recovery.source.
            barmanObjectStore @store: The bucket with its backups.
            ~ connectionParameters password plugin sslCert sslKey sslRootCert
          postgresql: PostgreSQL's own settings.
            parameters map: Lines of postgresql.conf. The operator keeps some for itself. A change to one such as max_connections restarts the instances.
            = enableAlterSystem ldap pg_hba pg_ident promotionTimeout
            ~ extensions shared_preload_libraries syncReplicaElectionConstraint synchronous
          affinity: Where the instances may run.
            podAntiAffinityType: Whether separate nodes are preferred or required.
            enablePodAntiAffinity bool: Set it to false to let the instances share a node freely.
            topologyKey: The node label whose values the instances spread over. The default is the host name.
            nodeSelector map: Labels that their nodes must have.
            nodeAffinity open: Rules about their nodes, as in a pod.
            tolerations []: The taints that they tolerate.
              key: The taint's key.
              operator: Equal or Exists.
              value: The taint's value.
              effect: The taint's effect. Left out, it matches any.
              tolerationSeconds int: How long a pod stays on a node that gets a NoExecute taint.
            ~ additionalPodAffinity additionalPodAntiAffinity
          topologySpreadConstraints [] open: How evenly the instances are spread, as in a pod.
          schedulerName: The scheduler that places the instances.
          priorityClassName: The PriorityClass of new pods.
          imagePullPolicy: When a node pulls the images of a new pod.
          resources: CPU and memory for each instance. A change restarts the instances, replicas first.
            requests open: What the scheduler reserves.
            limits open: The most that an instance may use.
            ~ claims
          env []: More environment variables. A change restarts the instances.
            name*: The variable's name.
            value: Its value.
            valueFrom open: Where its value comes from.
          envFrom [] open: ConfigMaps and Secrets to take environment variables from.
          inheritedMetadata: What to add to each object that the Cluster owns.
            labels map: Labels.
            annotations map: Annotations.
          enablePDB bool =true: Whether PodDisruptionBudgets guard the instances during a drain.
          enableSuperuserAccess bool =false: Whether the postgres user gets a password, in a Secret.
          primaryUpdateStrategy (unsupervised|supervised) =unsupervised: Whether an upgrade waits for a person before it touches the primary.
          primaryUpdateMethod (switchover|restart) =restart: Whether an upgrade moves the primary's role first, or restarts it where it is.
          minSyncReplicas int =0 >=0: The fewest replicas that must confirm a write.
          maxSyncReplicas int =0 >=0: The most replicas that must confirm a write.
          stopDelay int32 =1800: The seconds that an instance is given to shut down.
          startDelay int32 =3600: The seconds that it is given to start.
          replicationSlots ={"highAvailability":{"enabled":true}}: How the primary keeps the changes that a replica has yet to copy. The lab's replicas never fall behind.
            highAvailability: The slots that let a replica go on after a failover.
              enabled bool =true: Whether to keep them.
              slotPrefix =_cnpg_: How their names start.
              = synchronizeLogicalDecoding
            updateInterval int =30: The seconds between updates of the slots on a replica.
            = synchronizeReplicas
          smartShutdownTimeout int32 =180: The seconds that open sessions may hold a shutdown up. The lab has no sessions.
          switchoverDelay int32 =3600: The seconds that a primary is given to hand over.
          failoverDelay int32 =0: The seconds to wait before a failover.
          logLevel (error|warning|info|debug|trace) =info: How much the instances log. A change restarts them.
          postgresUID int =26: The user that PostgreSQL runs as.
          postgresGID int =26: Its group.
          ~ certificates ephemeralVolumeSource ephemeralVolumesSizeLimit imageCatalogRef imagePullSecrets livenessProbeTimeout managed monitoring
          ~ nodeMaintenanceWindow plugins podSecurityContext podSelectorRefs primaryLease probes projectedVolumeTemplate replica seccompProfile
          ~ securityContext serviceAccountName serviceAccountTemplate superuserSecret tablespaces walStorage
        status: What the operator last saw. It goes stale when the operator stops.
          phase: What is going on, in a few words.
          phaseReason: More about the phase.
          instances int: How many instances have a volume, whether or not they have a pod.
          readyInstances int: How many instances have a ready pod.
          instanceNames []: The names of the instances.
          currentPrimary: The instance that last reported itself primary.
          targetPrimary: The instance that the operator wants as primary.
          currentPrimaryFailingSinceTimestamp: When the primary went down, while failoverDelay runs.
          timelineID int: Rises by one each time a replica is promoted.
          image: The image that the instances run.
          pgDataImageInfo: Which PostgreSQL wrote the data.
            image*: Its image.
            majorVersion* int: Its major version.
          writeService: The Service that leads to the primary.
          readService: The Service that leads to any instance.
          selector: The label selector of the instances' pods.
          pvcCount int32: How many volume claims there are.
          jobCount int32: How many Jobs there are.
          healthyPVC []: The claims that a pod uses.
          danglingPVC []: The claims that hold data but have no pod.
          initializingPVC []: The claims that a Job is still filling.
          conditions [] @condition: Facts that a program can wait for, such as Ready.
    - kind: DatabaseRole
      about: A user of a Cluster.
      columns: &applied |
        Age
        Cluster: .spec.cluster.name
        PG Name: .spec.name
        Applied: boolean .status.applied
        Message: .status.message
    - {kind: Database, columns: *applied, about: One more database inside a Cluster.}
    - {kind: FailoverQuorum, about: Which replicas must agree before a failover.}
    - {kind: ImageCatalog, about: The image to use for each major version of PostgreSQL.}
    - kind: Pooler
      about: PgBouncer in front of a Cluster.
      columns: |
        Age
        Cluster: .spec.cluster.name
        Type: .spec.type
        Phase: .status.phase
    - {kind: Publication, columns: *applied, about: Tables that a Cluster offers for logical replication.}
    - kind: ScheduledBackup
      about: Makes a Backup on a schedule.
      columns: |
        Age
        Cluster: .spec.cluster.name
        Last Backup: date .status.lastScheduleTime
      fields: |
        spec* @backup: What to back up, and when.
          schedule*: Six cron fields, with seconds first. "0 0 2 * * *" is two in the morning.
          immediate bool: Whether to take the first one at once.
          suspend bool: Whether to take none for now.
          backupOwnerReference (none|self|cluster) =none: Who owns the Backups, and so takes them along when it is deleted.
        status: Where the schedule stands.
          lastCheckTime time: When it was last looked at.
          lastScheduleTime time: When the last Backup was due.
          nextScheduleTime time: When the next one is.
    - {kind: Subscription, columns: *applied, about: A Cluster's logical replication from another.}
