- group: mysql.oracle.com
  version: v2
  kinds:
    - kind: InnoDBCluster
      about: A group of MySQL servers that replicate each other, and routers in front of them.
      short: [ic, ics]
      columns: |
        Status: .status.cluster.status
        Online: integer .status.cluster.onlineInstances
        Instances: integer .spec.instances
        Routers: integer .spec.router.instances
        Age
      fields: |
        spec*: The database that you want.
          secretName*: A Secret with rootUser, rootHost and rootPassword.
          tlsUseSelfSigned bool =false: Whether the servers make their own certificates. If not, they wait for a Secret called NAME-tls.
          instances int32 =1 >=1 <=9: How many servers.
          version: The version of MySQL.
          router: The routers that clients connect to.
            instances int32 =1 >=0: How many.
            ~ podSpec tlsSecretName version
          ~ backupProfiles backupSchedules baseServerId datadirVolumeClaimTemplate edition initDB metrics mycnf podSpec service tlsCASecretName tlsSecretName
        status: What the operator last saw.
          cluster: The state of the group.
            status: PENDING, ONLINE, ONLINE_PARTIAL or OFFLINE.
            onlineInstances int32: How many servers are in it.
    - kind: MySQLBackup
      about: One dump of an InnoDBCluster.
      short: [mbk]
      columns: |
        Cluster: .spec.clusterName
        Status: .status.status
        Output: .status.output
        Age
- group: zalando.org
  version: v1
  kinds:
    - kind: ClusterKopfPeering
      about: How copies of an operator that is built on Kopf agree which one works. In the lab, the oldest copy does.
      cluster: true
      fields: |
        spec open: It has no settings.
        status open: The real operator lists its copies here. The lab does not.
    - {kind: KopfPeering, about: "The same, within one namespace."}
