# What the lab acts on in the built-in kinds. A write gets a warning if it sets anything that is not listed here.

# These kinds are simulated with all their fields, or a real cluster only stores them too.
whole: >-
  APIService Binding ClusterRole ClusterRoleBinding ComponentStatus ConfigMap ControllerRevision CSIDriver CSINode
  CSIStorageCapacity CustomResourceDefinition DeviceClass Endpoints EndpointSlice Event IngressClass Lease LimitRange
  LocalSubjectAccessReview MutatingAdmissionPolicy MutatingAdmissionPolicyBinding Namespace PodDisruptionBudget
  PodTemplate PriorityClass ResourceQuota Role RoleBinding Secret SelfSubjectAccessReview SelfSubjectReview
  SelfSubjectRulesReview ServiceAccount SubjectAccessReview TokenReview ValidatingAdmissionPolicy
  ValidatingAdmissionPolicyBinding VolumeAttributesClass

# Nothing acts on a kind that is in neither list. These sentences say what that means for the most common ones.
idle:
  Ingress: The lab has no Ingress controller, so the Ingress gets no address and routes no traffic.
  NetworkPolicy: The lab blocks no traffic between pods.

# A real cluster, or an operator of the catalog, acts on these annotations. The lab does not.
ignoredAnnotations:
  MutatingWebhookConfiguration: &injected [cert-manager.io/inject-apiserver-ca]
  ValidatingWebhookConfiguration: *injected
  PersistentVolumeClaim: [volume.beta.kubernetes.io/storage-class]
  Service: [service.kubernetes.io/topology-mode]

# Each entry is a Go type in k8s.io/api. A listed field counts with all that it holds, unless its own type has an entry.
#   simulated  names the fields that the lab acts on.
#   invisible  names the fields that would make no difference that a learner could see.
#   values     gives the only values of a field that are simulated.
#   effects    says what happens instead, for a field or a value that is not simulated.
types:
  Pod: {simulated: spec}
  PodTemplateSpec: {simulated: spec}
  PodSpec:
    simulated: >-
      activeDeadlineSeconds affinity containers initContainers nodeName nodeSelector overhead preemptionPolicy priority
      priorityClassName readinessGates restartPolicy runtimeClassName schedulerName schedulingGates securityContext
      serviceAccount serviceAccountName automountServiceAccountToken terminationGracePeriodSeconds tolerations
      topologySpreadConstraints volumes hostname subdomain hostNetwork enableServiceLinks resources os
      imagePullSecrets
    invisible: hostIPC
    values:
      dnsPolicy: [ClusterFirst, ClusterFirstWithHostNet]
      hostUsers: ["true"]
      setHostnameAsFQDN: ["false"]
      shareProcessNamespace: ["false"]
  PodOS:
    values: {name: [linux]}
    effects: {name: "The lab runs the pod, but a real Linux node would reject it."}
  PodSecurityContext:
    simulated: fsGroup runAsGroup runAsNonRoot runAsUser supplementalGroups
    invisible: >-
      appArmorProfile fsGroupChangePolicy seLinuxChangePolicy seLinuxOptions seccompProfile supplementalGroupsPolicy
      windowsOptions
  SecurityContext:
    simulated: capabilities readOnlyRootFilesystem runAsGroup runAsNonRoot runAsUser
    invisible: >-
      allowPrivilegeEscalation appArmorProfile privileged procMount seLinuxOptions seccompProfile windowsOptions
  SeccompProfile: &profile
    invisible: localhostProfile
    values: {type: [RuntimeDefault, Unconfined]}
    effects: {type: The lab does not look for the profile on the node.}
  AppArmorProfile: *profile
  Container:
    simulated: >-
      args command env envFrom image imagePullPolicy lifecycle livenessProbe name ports readinessProbe resources
      restartPolicy securityContext startupProbe stdin terminationMessagePath terminationMessagePolicy tty volumeMounts
      workingDir resizePolicy restartPolicyRules
    invisible: stdinOnce volumeDevices
  ContainerRestartRule: {simulated: exitCodes, values: {action: [Restart]}}
  EnvVar: {simulated: name value valueFrom}
  EnvVarSource: {simulated: configMapKeyRef fieldRef resourceFieldRef secretKeyRef}
  ResourceRequirements: {simulated: limits requests}
  Probe:
    simulated: >-
      exec failureThreshold grpc httpGet initialDelaySeconds periodSeconds successThreshold tcpSocket
      terminationGracePeriodSeconds timeoutSeconds
  Lifecycle: {simulated: postStart preStop}
  LifecycleHandler: {simulated: exec httpGet sleep}
  HTTPGetAction: {simulated: path port scheme, invisible: httpHeaders}
  TCPSocketAction: {simulated: port}
  ExecAction: {simulated: command}
  Volume:
    simulated: configMap downwardAPI emptyDir ephemeral name persistentVolumeClaim projected secret
    invisible: hostPath
  HostPathVolumeSource:
    invisible: path
    values: {type: [DirectoryOrCreate, FileOrCreate]}
    effects: {type: The lab does not look for the path on the node.}
  ProjectedVolumeSource: {simulated: defaultMode sources}
  VolumeProjection: {simulated: configMap downwardAPI secret serviceAccountToken}

  Deployment: {simulated: spec}
  DeploymentSpec:
    simulated: minReadySeconds paused progressDeadlineSeconds replicas revisionHistoryLimit selector strategy template
  ReplicaSet: {simulated: spec}
  ReplicaSetSpec: &replicated {simulated: minReadySeconds replicas selector template}
  ReplicationController: {simulated: spec}
  ReplicationControllerSpec: *replicated
  StatefulSet: {simulated: spec}
  StatefulSetSpec:
    simulated: >-
      minReadySeconds ordinals persistentVolumeClaimRetentionPolicy podManagementPolicy replicas revisionHistoryLimit
      selector serviceName template updateStrategy volumeClaimTemplates
  DaemonSet: {simulated: spec}
  DaemonSetSpec: {simulated: minReadySeconds revisionHistoryLimit selector template updateStrategy}
  Job: {simulated: spec}
  JobTemplateSpec: {simulated: spec}
  JobSpec:
    simulated: >-
      activeDeadlineSeconds backoffLimit completionMode completions managedBy manualSelector parallelism
      podFailurePolicy podReplacementPolicy selector suspend template ttlSecondsAfterFinished backoffLimitPerIndex
      maxFailedIndexes successPolicy
  CronJob: {simulated: spec}
  CronJobSpec:
    simulated: >-
      concurrencyPolicy failedJobsHistoryLimit jobTemplate schedule startingDeadlineSeconds successfulJobsHistoryLimit
      suspend timeZone
  HorizontalPodAutoscaler: {simulated: spec}
  HorizontalPodAutoscalerSpec:
    simulated: maxReplicas minReplicas scaleTargetRef
    effects:
      metrics: &metrics >-
        The lab has no metrics server, so the autoscaler only keeps the replicas between its minimum and maximum.
      targetCPUUtilizationPercentage: *metrics
    invisible: behavior

  Service: {simulated: spec}
  ServiceSpec:
    simulated: >-
      allocateLoadBalancerNodePorts clusterIP clusterIPs externalName healthCheckNodePort ipFamilies ipFamilyPolicy
      ports publishNotReadyAddresses selector
    invisible: >-
      externalIPs externalTrafficPolicy internalTrafficPolicy loadBalancerClass loadBalancerIP loadBalancerSourceRanges
      sessionAffinity sessionAffinityConfig
    values: {type: [ClusterIP, ExternalName, NodePort]}
    effects: {type: "The lab has no load balancer, so the external IP stays pending."}
  Node: {simulated: spec}
  NodeSpec: {simulated: podCIDR podCIDRs taints unschedulable, invisible: providerID}
  RuntimeClass: {simulated: overhead scheduling, invisible: handler}

  PersistentVolumeClaim: {simulated: spec}
  PersistentVolumeClaimSpec: {simulated: accessModes resources selector storageClassName volumeMode volumeName}
  PersistentVolume: {simulated: spec}
  PersistentVolumeSpec:
    simulated: >-
      accessModes capacity claimRef hostPath local nodeAffinity persistentVolumeReclaimPolicy storageClassName
      volumeMode
    invisible: mountOptions
  StorageClass:
    simulated: allowedTopologies allowVolumeExpansion provisioner reclaimPolicy volumeBindingMode
    invisible: mountOptions parameters

  MutatingWebhookConfiguration: {simulated: webhooks}
  ValidatingWebhookConfiguration: {simulated: webhooks}
  MutatingWebhook:
    simulated: >-
      admissionReviewVersions clientConfig failurePolicy matchConditions matchPolicy name namespaceSelector
      objectSelector reinvocationPolicy rules sideEffects timeoutSeconds
  ValidatingWebhook:
    simulated: >-
      admissionReviewVersions clientConfig failurePolicy matchConditions matchPolicy name namespaceSelector
      objectSelector rules sideEffects timeoutSeconds
  WebhookClientConfig:
    simulated: caBundle service
    effects: {url: "The lab opens no connections, so every call to this webhook fails."}
  CertificateSigningRequest: {simulated: spec}
