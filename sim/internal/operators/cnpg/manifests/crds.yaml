# CloudNativePG's Cluster kind, with its real names and columns and its everyday fields.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusters.postgresql.cnpg.io
spec:
  group: postgresql.cnpg.io
  scope: Namespaced
  names:
    kind: Cluster
    plural: clusters
    singular: cluster
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.instances, statusReplicasPath: .status.instances, labelSelectorPath: .status.selector}
      additionalPrinterColumns:
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Instances, type: integer, jsonPath: .status.instances}
        - {name: Ready, type: integer, jsonPath: .status.readyInstances}
        - {name: Status, type: string, jsonPath: .status.phase}
        - {name: Primary, type: string, jsonPath: .status.currentPrimary}
      schema:
        openAPIV3Schema:
          description: >-
            A PostgreSQL database: one primary that takes writes, and replicas that copy it.
            This schema leaves out the advanced fields of the real one.
          type: object
          required: [metadata, spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: The database that you want.
              type: object
              required: [instances]
              properties:
                instances: {type: integer, default: 1, minimum: 1, description: "How many PostgreSQL servers to run, counting the primary."}
                description: {type: string, description: A note for people.}
                imageName: {type: string, description: "The PostgreSQL image, with a tag that starts with its version."}
                storage:
                  description: The volume that each instance keeps its data on.
                  type: object
                  properties:
                    size: {type: string, description: "How large it is, such as 1Gi. It can never shrink."}
                    storageClass: {type: string, description: The StorageClass to use in place of the default one.}
                    resizeInUseVolumes: {type: boolean, default: true, description: Whether a new size applies to existing volumes.}
                bootstrap:
                  description: How the first instance gets its data.
                  type: object
                  properties:
                    initdb:
                      description: Start from an empty database.
                      type: object
                      properties:
                        database: {type: string, description: The application's database.}
                        owner: {type: string, description: The user who owns it.}
                        encoding: {type: string, description: Its character encoding.}
                        localeCollate: {type: string, description: The locale that sorts its text.}
                        localeCType: {type: string, description: The locale that classifies its characters.}
                affinity:
                  description: Where the instances may run.
                  type: object
                  properties:
                    podAntiAffinityType: {type: string, description: "Whether separate nodes are preferred or required."}
                enablePDB: {type: boolean, default: true, description: Whether PodDisruptionBudgets guard the instances during a drain.}
                primaryUpdateStrategy:
                  {type: string, default: unsupervised, enum: [unsupervised, supervised], description: Whether an upgrade waits for a person before it touches the primary.}
                primaryUpdateMethod:
                  {type: string, default: restart, enum: [switchover, restart], description: How an upgrade deals with the primary.}
                stopDelay: {type: integer, format: int32, default: 1800, description: The seconds that an instance is given to shut down.}
            status:
              description: What the operator last saw. It goes stale when the operator stops.
              type: object
              properties:
                phase: {type: string, description: "What is going on, in a few words."}
                phaseReason: {type: string, description: More about the phase.}
                instances: {type: integer, description: "How many instances have a volume, whether or not they have a pod."}
                readyInstances: {type: integer, description: How many instances have a ready pod.}
                instanceNames: {type: array, items: {type: string}, description: The names of the instances.}
                currentPrimary: {type: string, description: The instance that last reported itself primary.}
                targetPrimary: {type: string, description: The instance that the operator wants as primary.}
                timelineID: {type: integer, description: Rises by one each time a replica is promoted.}
                image: {type: string, description: The image that the instances run.}
                writeService: {type: string, description: The Service that leads to the primary.}
                readService: {type: string, description: The Service that leads to any instance.}
                selector: {type: string, description: The label selector of the instances' pods.}
                pvcCount: {type: integer, format: int32, description: How many volume claims there are.}
                jobCount: {type: integer, format: int32, description: How many Jobs there are.}
                healthyPVC: {type: array, items: {type: string}, description: The claims that a pod uses.}
                danglingPVC: {type: array, items: {type: string}, description: The claims that hold data but have no pod.}
                initializingPVC: {type: array, items: {type: string}, description: The claims that a Job is still filling.}
                conditions:
                  description: "Facts that a program can wait for, such as Ready."
                  type: array
                  items:
                    type: object
                    required: [lastTransitionTime, message, reason, status, type]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False", Unknown]}
                      reason: {type: string}
                      message: {type: string}
                      lastTransitionTime: {type: string, format: date-time}
                      observedGeneration: {type: integer, format: int64}
