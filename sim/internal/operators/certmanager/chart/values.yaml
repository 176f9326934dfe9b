crds:
  # Whether the release includes the CRDs. Without them, cert-manager cannot work.
  enabled: false
  # Whether they stay when the release is uninstalled. Deleting a CRD deletes all its objects.
  keep: true
# The older name for crds.enabled.
installCRDs: false

global:
  logLevel: 2
  rbac:
    # Whether the release includes roles and their bindings.
    create: true
  leaderElection:
    # Where the Leases are kept.
    namespace: kube-system

imageRegistry: quay.io
imageNamespace: jetstack
image:
  # The controller's tag, in place of the chart's version.
  tag: ""

# How many pods the controller has. One of them leads.
replicaCount: 1
# More arguments for the controller.
extraArgs: []
# Whether a Secret is deleted with its Certificate.
enableCertificateOwnerRef: false

webhook:
  replicaCount: 1
  timeoutSeconds: 30
cainjector:
  enabled: true
  replicaCount: 1
startupapicheck:
  # Whether an install waits until the webhook answers.
  enabled: true
prometheus:
  # Whether there are Services for the metrics.
  enabled: true
