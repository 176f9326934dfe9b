
- metadata: {name: "system:controller:endpointslicemirroring-controller"}
  rules:
    - {apiGroups: [""], resources: [endpoints, services], verbs: *read}
    - {apiGroups: [""], resources: [endpoints/finalizers, services/finalizers], verbs: [update]}
    - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: *manage}
    - *events

- metadata: {name: "system:controller:horizontal-pod-autoscaler"}
  rules:
    - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: *read}
    - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers/status], verbs: [update]}
    - {apiGroups: ["*"], resources: ["*/scale"], verbs: [get, update]}
    - {apiGroups: ["", metrics.k8s.io], resources: [pods], verbs: [list, watch]}
    - {apiGroups: [custom.metrics.k8s.io, external.metrics.k8s.io], resources: ["*"], verbs: *read}
    - *events
