- group: crd.projectcalico.org
  version: v1
  kinds:
    - {kind: BGPConfiguration, cluster: true, about: Settings for BGP.}
    - {kind: BGPFilter, cluster: true, about: Which routes BGP takes and gives.}
    - {kind: BGPPeer, cluster: true, about: A router to exchange routes with.}
    - {kind: BlockAffinity, cluster: true, about: Which node has a block of addresses.}
    - {kind: CalicoNodeStatus, cluster: true, about: A report on one node.}
    - {kind: ClusterInformation, cluster: true, about: Calico's version and the cluster's type.}
    - {kind: FelixConfiguration, cluster: true, about: Settings for the agent on each node.}
    - {kind: GlobalNetworkPolicy, cluster: true, about: Rules for traffic in every namespace.}
    - {kind: GlobalNetworkSet, cluster: true, about: Addresses that global rules can name.}
    - {kind: HostEndpoint, cluster: true, about: "A node's own interface, for rules to protect."}
    - {kind: IPAMBlock, cluster: true, about: A block of addresses and who has each.}
    - {kind: IPAMConfig, cluster: true, about: Settings for handing out addresses.}
    - {kind: IPAMHandle, cluster: true, about: The addresses of one workload.}
    - {kind: IPPool, cluster: true, about: The addresses that pods are given.}
    - {kind: IPReservation, cluster: true, about: Addresses that are never handed out.}
    - {kind: KubeControllersConfiguration, cluster: true, about: Settings for Calico's controllers.}
    - {kind: NetworkPolicy, about: "Rules for traffic in one namespace. It has the name of a built-in kind, in another group."}
    - {kind: NetworkSet, about: Addresses that rules can name.}
    - {kind: StagedGlobalNetworkPolicy, cluster: true, about: Global rules that are tried but not enforced.}
    - {kind: StagedKubernetesNetworkPolicy, about: Kubernetes' own rules that are tried but not enforced.}
    - {kind: StagedNetworkPolicy, about: Rules that are tried but not enforced.}
    - {kind: Tier, cluster: true, about: An ordered group of policies.}
- group: operator.tigera.io
  version: v1
  kinds:
    - kind: APIServer
      about: Asks for Calico's own API server. Call it default.
      cluster: true
      fields: |
        spec open: Its settings. The lab simulates none of them.
          ~ apiServerDeployment logging
    - {kind: GatewayAPI, cluster: true, about: Asks for a Gateway API controller.}
    - kind: Goldmane
      about: Asks for the service that gathers flow logs. Call it default.
      cluster: true
      fields: |
        spec open: Its settings. The lab simulates none of them.
          ~ goldmaneDeployment
    - {kind: ImageSet, cluster: true, about: Exact digests for Calico's images.}
    - kind: Installation
      about: Calico itself. Call it default, and watch it come up with kubectl get tigerastatus.
      cluster: true
      rule: ["self.metadata.name in ['default', 'tigera-secure', 'overlay']", "resource name must be 'default', 'tigera-secure', or 'overlay'"]
      fields: |
        spec: The network that you want.
          controlPlaneReplicas int32 >=1: How many pods each central component has. The default is 2.
          calicoNetwork: How pods reach each other.
            ipPools []: The addresses that pods get. The lab's pods keep their own.
              name: The IPPool's name.
              cidr*: The range.
              blockSize int32: The prefix length of each node's share.
              encapsulation (IPIPCrossSubnet|IPIP|VXLAN|VXLANCrossSubnet|None): How packets travel between nodes.
              natOutgoing (Enabled|Disabled): Whether traffic that leaves the cluster takes its node's address.
              nodeSelector: Which nodes use the pool.
            ~ bgp linuxDataplane mtu nodeAddressAutodetectionV4
          ~ cni imagePullSecrets kubernetesProvider registry variant
    - {kind: Istio, cluster: true, about: Asks for Istio's ambient mesh.}
    - {kind: ManagementClusterConnection, cluster: true, about: A link to a cluster that manages this one.}
    - kind: TigeraStatus
      about: How one of Calico's components is doing. The operator writes it.
      cluster: true
      columns: |
        Available: [Available].status
        Progressing: [Progressing].status
        Degraded: [Degraded].status
        Since: date [Available].lastTransitionTime
        Message: [Available].message
      fields: |
        spec open: It has no settings.
        status: The report.
          conditions [] @condition: Available, Progressing and Degraded.
    - kind: Whisker
      about: Asks for the page that shows flow logs. Call it default.
      cluster: true
      fields: |
        spec open: Its settings. The lab simulates none of them.
          ~ notifications whiskerDeployment
