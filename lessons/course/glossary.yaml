- term: API server
  means: The cluster's front desk. It checks each request, stores the object, and tells whoever is watching. It starts nothing itself.
- term: kind
  means: A type of object, such as Pod or Deployment. The API server stores only the kinds that it knows.
- term: CRD
  means: A CustomResourceDefinition. It is an object that teaches the API server one new kind, by giving its name and its fields. It holds no code.
- term: custom resource
  means: An object of a kind that a CRD added. The CRD is the blank form, and a custom resource is one copy filled in.
- term: controller
  means: A program that watches objects, compares what they ask for with what exists, and acts to close the gap. It does so again after every change.
- term: ReplicaSet
  means: An object that asks for a number of identical pods. A Deployment makes one for each version of its pod template.
- term: operator
  means: A controller for a custom kind, with the knowledge of how to run one application. It runs in the cluster as an ordinary pod.
- term: webhook
  means: A check that the API server calls before it stores an object. An operator's webhook is served by the operator's own pod.
- term: drain
  means: To close a node to new pods and evict the ones on it, as you would before maintenance. `kubectl uncordon` opens it again.
- term: status
  means: The part of an object where its controller writes what it last saw. You write the spec, and the controller writes the status.
- term: replica
  means: A database server that keeps a copy of the data. One other server, the primary, takes the writes.
