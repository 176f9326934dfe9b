
- metadata: {name: "system:controller:pod-garbage-collector"}
  rules:
    - {apiGroups: [""], resources: [pods], verbs: [delete, get, list, watch]}
    - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch]}
    - {apiGroups: [""], resources: [pods/status], verbs: [patch]}

- metadata: {name: "system:controller:ephemeral-volume-controller"}
  rules:
    - {apiGroups: [""], resources: [pods], verbs: [get, list, watch]}
    - {apiGroups: [""], resources: [pods/finalizers], verbs: [update]}
    - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [create, get, list, watch]}
    - {apiGroups: ["", events.k8s.io], resources: [events], verbs: [create, patch, update]}

- metadata: {name: "system:controller:expand-controller"}
  rules:
    - {apiGroups: [""], resources: [persistentvolumeclaims, persistentvolumes], verbs: [get, list, watch]}
    - {apiGroups: ["", events.k8s.io], resources: [events], verbs: [create, patch, update]}

- metadata: {name: "system:controller:node-controller"}
  rules:
    - {apiGroups: [""], resources: [nodes], verbs: [delete, get, list, patch, update, watch]}
    - {apiGroups: [""], resources: [nodes/status, pods/status], verbs: [patch, update]}
    - {apiGroups: [""], resources: [pods], verbs: [delete, get, list, watch]}
    - {apiGroups: ["", events.k8s.io], resources: [events], verbs: [create, patch, update]}
