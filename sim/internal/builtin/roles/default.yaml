# The default ClusterRoles. Those of the control plane cover only what its controllers do here.
# `subjects` makes a ClusterRoleBinding of the same name. A system:controller: role is
# bound to the ServiceAccount that it is named for.

- metadata: {name: cluster-admin}
  subjects: [{kind: Group, name: "system:masters"}]
  rules:
    - {apiGroups: ["*"], resources: ["*"], verbs: ["*"]}
    - {nonResourceURLs: ["*"], verbs: ["*"]}

- metadata: {name: "system:discovery"}
  subjects: [{kind: Group, name: "system:authenticated"}]
  rules:
    - nonResourceURLs: [/api, /api/*, /apis, /apis/*, /healthz, /livez, /openapi, /openapi/*, /readyz, /version, /version/]
      verbs: [get]

- metadata: {name: admin}
  aggregationRule:
    clusterRoleSelectors: [{matchLabels: &to-admin {rbac.authorization.k8s.io/aggregate-to-admin: "true"}}]

- metadata: {name: edit, labels: *to-admin}
  aggregationRule:
    clusterRoleSelectors: [{matchLabels: &to-edit {rbac.authorization.k8s.io/aggregate-to-edit: "true"}}]

- metadata: {name: view, labels: *to-edit}
  aggregationRule:
    clusterRoleSelectors: [{matchLabels: &to-view {rbac.authorization.k8s.io/aggregate-to-view: "true"}}]

- metadata: {name: "system:aggregate-to-view", labels: *to-view}
  rules:
    - apiGroups: [""]
      resources: [configmaps, endpoints, persistentvolumeclaims, persistentvolumeclaims/status, pods, replicationcontrollers,
        replicationcontrollers/scale, serviceaccounts, services, services/status]
      verbs: &read [get, list, watch]
    - apiGroups: [""]
      resources: [bindings, limitranges, namespaces/status, pods/log, pods/status, replicationcontrollers/status,
        resourcequotas, resourcequotas/status]
      verbs: *read
    - {apiGroups: [""], resources: [namespaces], verbs: *read}
    - {apiGroups: ["", events.k8s.io], resources: [events], verbs: *read}
    - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: *read}
    - apiGroups: [apps]
      resources: [controllerrevisions, daemonsets, daemonsets/status, deployments, deployments/scale, deployments/status,
        replicasets, replicasets/scale, replicasets/status, statefulsets, statefulsets/scale, statefulsets/status]
      verbs: *read
    - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers, horizontalpodautoscalers/status], verbs: *read}
    - {apiGroups: [batch], resources: [cronjobs, cronjobs/status, jobs, jobs/status], verbs: *read}
    - apiGroups: [extensions]
      resources: [daemonsets, daemonsets/status, deployments, deployments/scale, deployments/status, ingresses, ingresses/status,
        networkpolicies, replicasets, replicasets/scale, replicasets/status, replicationcontrollers/scale]
      verbs: *read
    - {apiGroups: [policy], resources: [poddisruptionbudgets, poddisruptionbudgets/status], verbs: *read}
    - {apiGroups: [networking.k8s.io], resources: [ingresses, ingresses/status, networkpolicies], verbs: *read}
    - {apiGroups: [resource.k8s.io], resources: [resourceclaims, resourceclaims/status, resourceclaimtemplates], verbs: *read}

- metadata: {name: "system:aggregate-to-edit", labels: *to-edit}
  rules:
    - {apiGroups: [""], resources: [pods/attach, pods/exec, pods/portforward, pods/proxy, secrets, services/proxy], verbs: *read}
    - {apiGroups: [""], resources: [serviceaccounts], verbs: [impersonate]}
    - apiGroups: [""]
      resources: [pods, pods/attach, pods/exec, pods/portforward, pods/proxy]
      verbs: &write [create, delete, deletecollection, patch, update]
    - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
    - apiGroups: [""]
      resources: [configmaps, persistentvolumeclaims, replicationcontrollers, replicationcontrollers/scale, secrets,
        serviceaccounts, services, services/proxy]
      verbs: *write
    - {apiGroups: [""], resources: [serviceaccounts/token], verbs: [create]}
    - {apiGroups: ["", events.k8s.io], resources: [events], verbs: *write}
    - apiGroups: [apps]
      resources: [daemonsets, deployments, deployments/rollback, deployments/scale, replicasets, replicasets/scale, statefulsets,
        statefulsets/scale]
      verbs: *write
    - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: *write}
    - {apiGroups: [batch], resources: [cronjobs, jobs], verbs: *write}
    - apiGroups: [extensions]
      resources: [daemonsets, deployments, deployments/rollback, deployments/scale, ingresses, networkpolicies, replicasets,
        replicasets/scale, replicationcontrollers/scale]
      verbs: *write
    - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: *write}
    - {apiGroups: [networking.k8s.io], resources: [ingresses, networkpolicies], verbs: *write}
    - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: &all [create, delete, deletecollection, get, list, patch, update, watch]}
    - {apiGroups: [resource.k8s.io], resources: [resourceclaims, resourceclaimtemplates], verbs: *write}

- metadata: {name: "system:aggregate-to-admin", labels: *to-admin}
  rules:
    - {apiGroups: [authorization.k8s.io], resources: [localsubjectaccessreviews], verbs: [create]}
    - {apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings, roles], verbs: *all}

- metadata: {name: "system:kube-scheduler"}
  subjects: &scheduler [{kind: User, name: "system:kube-scheduler"}]
  rules:
    - &events {apiGroups: ["", events.k8s.io], resources: [events], verbs: [create, patch, update]}
    - {apiGroups: [""], resources: [nodes, persistentvolumeclaims, persistentvolumes], verbs: *read}
    - {apiGroups: [""], resources: [pods], verbs: [delete, get, list, watch]}
    - {apiGroups: [""], resources: [bindings, pods/binding], verbs: [create]}
    - {apiGroups: [""], resources: [pods/status], verbs: [patch, update]}

- metadata: {name: "system:volume-scheduler"}
  subjects: *scheduler
  rules:
    - {apiGroups: [""], resources: [persistentvolumeclaims, persistentvolumes], verbs: [get, list, patch, update, watch]}
    - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: *read}

- metadata: {name: "system:controller:deployment-controller"}
  rules:
    - {apiGroups: [apps], resources: [deployments], verbs: &amend [get, list, update, watch]}
    - {apiGroups: [apps], resources: [deployments/finalizers, deployments/status], verbs: [update]}
    - {apiGroups: [apps], resources: [replicasets], verbs: [create, delete, get, list, patch, update, watch]}
    - {apiGroups: [""], resources: [pods], verbs: *amend}
    - *events

- metadata: {name: "system:controller:replicaset-controller"}
  rules:
    - {apiGroups: [apps], resources: [replicasets], verbs: *amend}
    - {apiGroups: [apps], resources: [replicasets/finalizers, replicasets/status], verbs: [update]}
    - &pods {apiGroups: [""], resources: [pods], verbs: [create, delete, list, patch, watch]}
    - *events

- metadata: {name: "system:controller:replication-controller"}
  rules:
    - {apiGroups: [""], resources: [replicationcontrollers], verbs: *amend}
    - {apiGroups: [""], resources: [replicationcontrollers/finalizers, replicationcontrollers/status], verbs: [update]}
    - *pods
    - *events

- metadata: {name: "system:controller:certificate-controller"}
  rules:
    - {apiGroups: [certificates.k8s.io], resources: [certificatesigningrequests], verbs: [delete, get, list, watch]}
    - {apiGroups: [certificates.k8s.io], resources: [certificatesigningrequests/status], verbs: [update]}
    - apiGroups: [certificates.k8s.io]
      resources: [signers]
      resourceNames: [kubernetes.io/kube-apiserver-client, kubernetes.io/kube-apiserver-client-kubelet, kubernetes.io/kubelet-serving]
      verbs: [sign]
    - *events

- metadata: {name: "system:controller:job-controller"}
  rules:
    - {apiGroups: [batch], resources: [jobs], verbs: [get, list, patch, update, watch]}
    - {apiGroups: [batch], resources: [jobs/finalizers, jobs/status], verbs: [update]}
    - *pods
    - *events

- metadata: {name: "system:controller:ttl-after-finished-controller"}
  rules:
    - {apiGroups: [batch], resources: [jobs], verbs: [delete, get, list, watch]}
    - *events

- metadata: {name: "system:controller:endpoint-controller"}
  rules:
    - {apiGroups: [""], resources: [pods, services], verbs: *read}
    - {apiGroups: [""], resources: [endpoints], verbs: &manage [create, delete, get, list, update, watch]}
    - *events

- metadata: {name: "system:controller:endpointslice-controller"}
  rules:
    - {apiGroups: [""], resources: [nodes, pods, services], verbs: *read}
    - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: *manage}
    - *events

- metadata: {name: "system:controller:persistent-volume-binder"}
  rules:
    - {apiGroups: [""], resources: [persistentvolumes], verbs: *manage}
    - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: *amend}
    - {apiGroups: [""], resources: [persistentvolumeclaims/status, persistentvolumes/status], verbs: [update]}
    - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: *read}
    - *events

- metadata: {name: "system:controller:pvc-protection-controller"}
  rules:
    - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: *amend}
    - {apiGroups: [""], resources: [pods], verbs: *read}
    - *events

- metadata: {name: "system:controller:pv-protection-controller"}
  rules:
    - {apiGroups: [""], resources: [persistentvolumes], verbs: *amend}
    - *events

- metadata: {name: "system:controller:disruption-controller"}
  rules:
    - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: *read}
    - {apiGroups: [policy], resources: [poddisruptionbudgets/status], verbs: [update]}
    - *events

- metadata: {name: "system:controller:generic-garbage-collector"}
  rules:
    - {apiGroups: ["*"], resources: ["*"], verbs: [delete, get, list, patch, update, watch]}
    - *events

- metadata: {name: "system:controller:namespace-controller"}
  rules:
    - {apiGroups: [""], resources: [namespaces/finalize, namespaces/status], verbs: [update]}
    - {apiGroups: ["*"], resources: ["*"], verbs: [delete, deletecollection, get, list, watch]}

- metadata: {name: "system:controller:service-account-controller"}
  rules:
    - {apiGroups: [""], resources: [serviceaccounts], verbs: [create]}
    - *events

- metadata: {name: "system:controller:root-ca-cert-publisher"}
  rules:
    - {apiGroups: [""], resources: [configmaps], verbs: [create, update]}
    - *events

- metadata: {name: "system:controller:clusterrole-aggregation-controller"}
  rules:
    - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], verbs: [escalate, get, list, patch, update, watch]}

- metadata: {name: "system:controller:statefulset-controller"}
  rules:
    - {apiGroups: [apps], resources: [statefulsets], verbs: *read}
    - {apiGroups: [apps], resources: [statefulsets/finalizers, statefulsets/status], verbs: [update]}
    - &revisions {apiGroups: [apps], resources: [controllerrevisions], verbs: [create, delete, get, list, patch, update, watch]}
    - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [create, get, list, update, watch]}
    - *pods
    - *events

- metadata: {name: "system:controller:daemon-set-controller"}
  rules:
    - {apiGroups: [apps], resources: [daemonsets], verbs: *read}
    - {apiGroups: [apps], resources: [daemonsets/finalizers, daemonsets/status], verbs: [update]}
    - *revisions
    - *pods
    - *events

- metadata: {name: "system:controller:cronjob-controller"}
  rules:
    - {apiGroups: [batch], resources: [cronjobs], verbs: *amend}
    - {apiGroups: [batch], resources: [cronjobs/finalizers, cronjobs/status], verbs: [update]}
    - {apiGroups: [batch], resources: [jobs], verbs: [create, delete, get, list, patch, update, watch]}
    - *events

- metadata: {name: "system:basic-user"}
  subjects: [{kind: Group, name: "system:authenticated"}]
  rules:
    - {apiGroups: [authorization.k8s.io], resources: [selfsubjectaccessreviews, selfsubjectrulesreviews], verbs: [create]}
    - {apiGroups: [authentication.k8s.io], resources: [selfsubjectreviews], verbs: [create]}

- metadata: {name: "system:public-info-viewer"}
  subjects: [{kind: Group, name: "system:authenticated"}, {kind: Group, name: "system:unauthenticated"}]
  rules:
    - {nonResourceURLs: [/healthz, /livez, /readyz, /version, /version/], verbs: [get]}

- metadata: {name: "system:auth-delegator"}
  rules:
    - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
    - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}

- metadata: {name: "system:service-account-issuer-discovery"}
  subjects: [{kind: Group, name: "system:serviceaccounts"}]
  rules:
    - nonResourceURLs: [/.well-known/openid-configuration, /.well-known/openid-configuration/, /openid/v1/jwks, /openid/v1/jwks/]
      verbs: [get]
