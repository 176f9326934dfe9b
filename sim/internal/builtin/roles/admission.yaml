
# The controllers that keep the status of quotas and of admission policies.

- metadata: {name: "system:controller:resourcequota-controller"}
  rules:
    - {apiGroups: ["*"], resources: ["*"], verbs: [list, watch]}
    - {apiGroups: [""], resources: [resourcequotas/status], verbs: [update]}

- metadata: {name: "system:controller:validatingadmissionpolicy-status-controller"}
  rules:
    - {apiGroups: [admissionregistration.k8s.io], resources: [validatingadmissionpolicies], verbs: [get, list, watch]}
    - apiGroups: [admissionregistration.k8s.io]
      resources: [validatingadmissionpolicies/status]
      verbs: [get, patch, update]
