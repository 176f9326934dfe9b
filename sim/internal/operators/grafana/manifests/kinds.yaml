- group: grafana.integreatly.org
  version: v1beta1
  categories: [grafana-operator]
  kinds:
    - kind: GrafanaAlertRuleGroup
      about: Alert rules for a Grafana.
      columns: &resync |
        Last resync: date .status.lastResync
        Age
    - {kind: GrafanaContactPoint, columns: *resync, about: Where a Grafana sends alerts.}
    - kind: GrafanaDashboard
      about: A dashboard, and the labels of the Grafanas that should have it.
      columns: &matching |
        No matching instances: boolean .status.NoMatchingInstances
        Last resync: date .status.lastResync
        Age
      fields: |
        spec*: The dashboard.
          instanceSelector* @selector !"spec.instanceSelector is immutable": Which Grafanas get it, by their labels.
          allowCrossNamespaceImport bool =false: Whether Grafanas in other namespaces count.
          json: The dashboard, as Grafana exports it.
          ~ configMapRef datasources folder folderRef grafanaCom gzipJson jsonnet plugins resyncPeriod uid url
        status: What the operator last saw.
          NoMatchingInstances bool: Whether no ready Grafana has those labels.
          uid: Its ID in Grafana.
          lastResync time: When it was last pushed.
          conditions [] @condition: DashboardSynchronized, or NoMatchingInstance.
    - {kind: GrafanaDatasource, columns: *matching, about: Where a Grafana gets its data.}
    - {kind: GrafanaFolder, columns: *matching, about: A folder for dashboards.}
    - {kind: GrafanaLibraryPanel, columns: *resync, about: A panel that dashboards share.}
    - kind: GrafanaManifest
      about: Any object of Grafana's own API.
      columns: |
        Kind: .spec.template.kind
        Last resync: date .status.lastResync
        Age
    - {kind: GrafanaMuteTiming, columns: *resync, about: Times when alerts stay quiet.}
    - {kind: GrafanaNotificationPolicy, columns: *resync, about: Which alerts go to which contact point.}
    - {kind: GrafanaNotificationPolicyRoute, about: One branch of a notification policy.}
    - {kind: GrafanaNotificationTemplate, columns: *resync, about: The wording of a notification.}
    - kind: Grafana
      about: A Grafana server. Give it a label, so that dashboards can find it.
      columns: |
        Version: .status.version
        Stage: .status.stage
        Stage status: .status.stageStatus
        Age
      fields: |
        spec: The server that you want.
          config open: The sections of grafana.ini, each a map of strings.
          version: The tag of its image.
          ~ client deployment external ingress persistentVolumeClaim preferences route service serviceAccount
        status: What the operator last saw.
          version: The version that runs.
          stage: The last stage that the operator reached.
          stageStatus: success, in progress or failed.
          lastMessage: Why it failed.
          dashboards []: The dashboards that it has been given.
          conditions [] @condition: GrafanaReady.
    - {kind: GrafanaServiceAccount, columns: *resync, about: An account for programs that use a Grafana.}
