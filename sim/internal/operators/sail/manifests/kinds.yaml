- group: sailoperator.io
  version: v1
  categories: [istio-io]
  shapes:
    status: |
      state: Healthy, or the reason why not.
      observedGeneration int: The metadata.generation that the operator last acted on.
      conditions [] @condition: Reconciled, Ready and DependenciesHealthy.
  kinds:
    - kind: IstioCNI
      about: Istio's network plugin on each node.
      cluster: true
      columns: |
        Namespace: .spec.namespace
        Profile: .spec.profile
        Ready: [Ready].status
        Status: .status.state
        Version: .spec.version
        Age
    - kind: IstioRevision
      about: One running control plane. An Istio makes it.
      cluster: true
      short: [istiorev]
      columns: |
        Namespace: .spec.namespace
        Profile: .spec.values.profile
        Ready: [Ready].status
        Status: .status.state
        In use: [InUse].status
        Version: .spec.version
        Age
      fields: |
        spec: The control plane.
          namespace*: Where istiod runs.
          version*: Its version.
          ~ values
        status @status: What the operator last saw.
    - kind: IstioRevisionTag
      about: A steady name for a revision.
      cluster: true
      short: [istiorevtag]
      columns: |
        Status: .status.state
        In use: [InUse].status
        Revision: .status.istioRevision
        Age
    - kind: Istio
      about: A service mesh. Call it default, and it injects pods in the namespaces that are labelled istio-injection=enabled.
      cluster: true
      columns: |
        Namespace: .spec.namespace
        Profile: .spec.profile
        Revisions: .status.revisions.total
        Ready: .status.revisions.ready
        In use: .status.revisions.inUse
        Active Revision: .status.activeRevisionName
        Status: .status.state
        Version: .spec.version
        Age
      fields: |
        spec ={}: The mesh that you want. Every field has a default.
          namespace =istio-system !"Value is immutable": Where istiod runs. It must exist.
          version =v1.30.3: The version of Istio.
          updateStrategy ={}: How a new version arrives.
            type (InPlace|RevisionBased) =InPlace ~(RevisionBased): In the same revision, or in one beside it. The lab always does the first.
          ~ profile values
        status @status: What the operator last saw.
          activeRevisionName: The revision that serves new pods.
          revisions: How many revisions there are.
            total int32: In all.
            ready int32: That are ready.
            inUse int32: That a namespace asks for.
    - kind: ZTunnel
      about: The proxy on each node, for a mesh without sidecars.
      cluster: true
      columns: |
        Namespace: .spec.namespace
        Ready: [Ready].status
        Status: .status.state
        Version: .spec.version
        Revision: .status.istioRevision
        Age
- group: networking.istio.io
  version: v1
  categories: [istio-io, networking-istio-io]
  kinds:
    - {kind: DestinationRule, short: [dr], about: What happens to traffic once it is routed to a service.}
    - {kind: EnvoyFilter, versions: [v1alpha3], about: A patch to the proxies' own configuration.}
    - {kind: Gateway, plural: gateways, short: [gw], about: Ports at the edge of the mesh.}
    - {kind: ProxyConfig, versions: [v1beta1], about: Settings for some proxies.}
    - {kind: ServiceEntry, short: [se], about: A service outside the mesh.}
    - {kind: Sidecar, about: What some proxies may reach.}
    - {kind: VirtualService, short: [vs], about: Rules that route requests.}
    - {kind: WorkloadEntry, short: [we], about: A machine that is in the mesh but is no pod.}
    - {kind: WorkloadGroup, short: [wg], about: A template for such machines.}
- group: security.istio.io
  version: v1
  categories: [istio-io, security-istio-io]
  kinds:
    - {kind: AuthorizationPolicy, short: [ap], about: Who may call what.}
    - {kind: PeerAuthentication, short: [pa], about: Whether callers must use mutual TLS.}
    - {kind: RequestAuthentication, short: [ra], about: Which tokens are accepted.}
- group: extensions.istio.io
  version: v1alpha1
  categories: [istio-io, extensions-istio-io]
  kinds:
    - {kind: TrafficExtension, about: Code that runs on requests.}
    - {kind: WasmPlugin, about: A WebAssembly module for the proxies.}
- group: telemetry.istio.io
  version: v1
  categories: [istio-io, telemetry-istio-io]
  kinds:
    - {kind: Telemetry, about: "Which metrics, traces and logs the proxies make."}
