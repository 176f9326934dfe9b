- term: API server
  means: The cluster's front desk. It checks each request, stores the object, and tells whoever is watching. It starts nothing itself.
- term: API group
  means: A family name for kinds, such as `apps` or `cert-manager.io`. It lets two projects use the same kind's name without a clash.
- term: condition
  means: One yes-or-no report in an object's status, such as Ready, with a reason and a message. Tools such as `kubectl wait` read it.
- term: controller
  means: A program that watches objects, compares what they ask for with what exists, and acts to close the gap. It does so again after every change.
- term: CRD
  means: A CustomResourceDefinition. It is an object that teaches the API server one new kind, by giving its name and its fields. It holds no code.
- term: custom resource
  means: An object of a kind that a CRD added. The CRD is the blank form, and a custom resource is one copy filled in.
- term: drain
  means: To close a node to new pods and evict the ones on it, as you would before maintenance. `kubectl uncordon` opens it again.
- term: etcd
  means: A key-value store that runs as a small group of servers. The API server keeps every object in one.
- term: event
  means: A short note that a controller leaves about an object. `kubectl describe` lists them. They expire after an hour.
- term: finalizer
  means: A name on an object that holds up its deletion. A controller puts it there, and takes it off when it has cleaned up.
- term: garbage collector
  means: The built-in controller that deletes an object once all its owners are gone.
- term: generation
  means: A number that the API server raises each time an object's spec changes. A controller copies the one that it has seen to `observedGeneration`.
- term: Helm
  means: A tool that installs a package of manifests, called a chart, and remembers what it installed as a release.
- term: kind
  means: A type of object, such as Pod or Deployment. The API server stores only the kinds that it knows.
- term: label
  means: A key and a value on an object, such as `app=shop`. A selector picks objects out by their labels.
- term: namespace
  means: A named area of a cluster. Most objects live in one, and kubectl looks only in `default` unless you give it `-n` or `-A`.
- term: operator
  means: A controller for a custom kind, with the knowledge of how to run one application. It runs in the cluster as an ordinary pod.
- term: owner reference
  means: A note on an object that names the object it belongs to. When the owner is deleted, the garbage collector deletes this one too.
- term: pod
  means: One or more containers that run together on one node. A pod that is deleted never comes back, though a controller may make another.
- term: primary
  means: The one database server that takes writes. The others copy from it.
- term: RBAC
  means: Role-based access control. A role lists what may be done to which kinds, and a binding gives that role to someone. All else is refused.
- term: reconcile
  means: One pass of a controller over one object. It reads what is wanted and what exists, and acts on the difference.
- term: replica
  means: A database server that keeps a copy of the data. One other server, the primary, takes the writes.
- term: ReplicaSet
  means: An object that asks for a number of identical pods. A Deployment makes one for each version of its pod template.
- term: schema
  means: The part of a CRD that lists the kind's fields, with their types and rules. The API server checks each write against it.
- term: scope
  means: Whether a kind's objects live in a namespace (`Namespaced`) or belong to the whole cluster (`Cluster`).
- term: Secret
  means: A built-in kind for passwords, keys and certificates. Its values are shown in base64, which is not encryption.
- term: ServiceAccount
  means: The identity that a pod has when it calls the API server. RBAC decides what it may do.
- term: spec
  means: The part of an object that says what you want.
- term: status
  means: The part of an object where its controller writes what it last saw. You write the spec, and the controller writes the status.
- term: webhook
  means: A check that the API server calls before it stores an object. An operator's webhook is served by a pod that the operator brings.
