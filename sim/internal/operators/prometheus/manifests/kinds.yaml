- group: monitoring.coreos.com
  version: v1
  categories: [prometheus-operator]
  kinds:
    - {kind: AlertmanagerConfig, versions: [v1alpha1], short: [amcfg], about: Routes and receivers for an Alertmanager.}
    - kind: Alertmanager
      about: A server that groups alerts and sends them on.
      short: [am]
      columns: &replicas |
        Version: .spec.version
        Replicas: integer .spec.replicas
        Ready: integer .status.availableReplicas
        Reconciled: [Reconciled].status
        Available: [Available].status
        Age
        Paused: wide boolean .status.paused
    - {kind: PodMonitor, short: [pmon], about: Pods for a Prometheus to scrape.}
    - {kind: Probe, short: [prb], about: Addresses for a Prometheus to probe from outside.}
    - kind: PrometheusAgent
      versions: [v1alpha1]
      about: A Prometheus that only scrapes and forwards.
      short: [promagent]
      columns: &desired |
        Version: .spec.version
        Desired: integer .spec.replicas
        Ready: integer .status.availableReplicas
        Reconciled: [Reconciled].status
        Available: [Available].status
        Age
        Paused: wide boolean .status.paused
    - kind: Prometheus
      about: A Prometheus server, and which ServiceMonitors it obeys.
      short: [prom]
      scale: [.spec.shards, .status.shards, .status.selector]
      columns: *desired
      fields: |
        spec*: The server that you want.
          serviceAccountName: Who it runs as. You make that account, and let it list Services, Endpoints and Pods.
          serviceMonitorSelector @selector: Which ServiceMonitors count, by their own labels. Left out, none do; {} means all.
          serviceMonitorNamespaceSelector @selector: Where to look for them. Left out, only here; {} means everywhere.
          version: The tag of its image.
          replicas int32: How many identical servers. Left out, it is one.
          shards int32 ~: How many parts to split the targets into.
          scrapeInterval =30s: How often it scrapes.
          resources open: CPU and memory for its container.
          paused bool: Whether the operator leaves it alone.
          image: The server's image. If it has no tag, it gets the tag in version.
          retention: How long the server keeps its data. The default is 24h.
          storage: Where the server keeps its data. Left out, it is an emptyDir, and the data goes with the pod.
            emptyDir open: The settings of an emptyDir.
            volumeClaimTemplate open: A claim for each server. A change to it replaces the StatefulSet, and keeps the old claims.
            ~ disableMountSubPath ephemeral
          nodeSelector map: Labels that its nodes must have.
          tolerations [] open: The taints that it tolerates.
          affinity open: Rules about where it runs, as in a pod.
          securityContext open: The security settings of its pods.
          ~ additionalAlertManagerConfigs additionalAlertRelabelConfigs additionalArgs additionalScrapeConfigs alerting allowOverlappingBlocks
          ~ apiserverConfig arbitraryFSAccessThroughSMs automountServiceAccountToken baseImage bodySizeLimit configMaps containers
          ~ convertClassicHistogramsToNHCB disableCompaction dnsConfig dnsPolicy enableAdminAPI enableFeatures enableOTLPReceiver
          ~ enableRemoteWriteReceiver enableServiceLinks enforcedBodySizeLimit enforcedKeepDroppedTargets enforcedLabelLimit
          ~ enforcedLabelNameLengthLimit enforcedLabelValueLengthLimit enforcedNamespaceLabel enforcedSampleLimit enforcedTargetLimit
          ~ evaluationInterval excludedFromEnforcement exemplars externalLabels externalUrl hostAliases hostNetwork hostUsers
          ~ ignoreNamespaceSelectors imagePullPolicy imagePullSecrets initContainers keepDroppedTargets labelLimit labelNameLengthLimit
          ~ labelValueLengthLimit listenLocal logFormat logLevel maximumStartupDurationSeconds minReadySeconds nameEscapingScheme
          ~ nameValidationScheme otlp overrideHonorLabels overrideHonorTimestamps persistentVolumeClaimRetentionPolicy podManagementPolicy
          ~ podMetadata podMonitorNamespaceSelector podMonitorSelector podTargetLabels portName priorityClassName probeNamespaceSelector
          ~ probeSelector prometheusExternalLabelName prometheusRulesExcludedFromEnforce query queryLogFile reloadStrategy remoteRead
          ~ remoteWrite remoteWriteReceiverMessageVersions replicaExternalLabelName retentionSize routePrefix ruleNamespaceSelector
          ~ ruleQueryOffset ruleSelector rules runtime sampleLimit schedulerName scrapeClasses scrapeClassicHistograms
          ~ scrapeConfigNamespaceSelector scrapeConfigSelector scrapeFailureLogFile scrapeNativeHistograms scrapeProtocols scrapeTimeout
          ~ secrets serviceDiscoveryRole serviceName sha shardRetentionPolicy shardingStrategy tag targetLimit terminationGracePeriodSeconds
          ~ thanos topologySpreadConstraints tracingConfig tsdb updateStrategy volumeMounts volumes walCompression web
        status: What the operator last saw.
          replicas int32: How many pods there are.
          availableReplicas int32: How many are ready.
          unavailableReplicas int32: How many are not.
          updatedReplicas int32: How many have the latest spec.
          shards int32: How many shards there are.
          selector: The label selector of its pods.
          paused bool: Whether the operator has seen spec.paused.
          conditions [] open: Available and Reconciled.
    - {kind: PrometheusRule, short: [promrule], about: Alerts and recording rules for a Prometheus.}
    - {kind: ScrapeConfig, versions: [v1alpha1], short: [scfg], about: Targets outside the cluster for a Prometheus to scrape.}
    - kind: ServiceMonitor
      about: Services for a Prometheus to scrape. It makes no object and has no status, so a mistake in it is silent.
      short: [smon]
      fields: |
        spec*: What to scrape.
          selector* @selector: Which Services, by the labels on the Service and not on its pods.
          namespaceSelector: Where those are. Left out, in this namespace.
            any bool: Everywhere.
            matchNames []: In these namespaces.
          endpoints* []: Which of their ports.
            port: The port's name in the Service, not its number.
            path: The path. The default is /metrics.
            interval: How often.
            scrapeTimeout: How long one scrape may take. It must not be more than the interval.
            ~ authorization basicAuth bearerTokenFile bearerTokenSecret enableHttp2 filterRunning followRedirects honorLabels honorTimestamps
            ~ metricRelabelings noProxy oauth2 params proxyConnectHeader proxyFromEnvironment proxyUrl relabelings scheme targetPort tlsConfig
            ~ trackTimestampsStaleness
          ~ attachMetadata bodySizeLimit convertClassicHistogramsToNHCB fallbackScrapeProtocol jobLabel keepDroppedTargets labelLimit
          ~ labelNameLengthLimit labelValueLengthLimit nativeHistogramBucketLimit nativeHistogramMinBucketFactor podTargetLabels sampleLimit
          ~ scrapeClass scrapeClassicHistograms scrapeNativeHistograms scrapeProtocols selectorMechanism serviceDiscoveryRole targetLabels
          ~ targetLimit
    - {kind: ThanosRuler, short: [ruler], columns: *replicas, about: A server that evaluates rules over several Prometheuses.}
