# Argo CD's Application kind, with its real names and columns and its everyday fields.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: applications.argoproj.io
spec:
  group: argoproj.io
  scope: Namespaced
  names:
    kind: Application
    plural: applications
    singular: application
    shortNames: [app, apps]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Sync Status, type: string, jsonPath: .status.sync.status}
        - {name: Health Status, type: string, jsonPath: .status.health.status}
        - {name: Revision, type: string, jsonPath: .status.sync.revision, priority: 10}
        - {name: Project, type: string, jsonPath: .spec.project, priority: 10}
      schema:
        openAPIV3Schema:
          description: >-
            Asks Argo CD to keep a cluster in step with manifests in a Git repository.
            This schema leaves out the advanced fields of the real one.
          type: object
          required: [metadata, spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: What to deploy, and where.
              type: object
              required: [destination, project]
              properties:
                project: {type: string, description: The Argo CD project whose rules apply. Most use "default".}
                source:
                  description: Where the manifests are kept.
                  type: object
                  required: [repoURL]
                  properties:
                    repoURL: {type: string, description: The address of a Git or Helm repository.}
                    path: {type: string, description: The folder in a Git repository.}
                    chart: {type: string, description: The chart in a Helm repository.}
                    targetRevision: {type: string, description: "The branch, tag, commit or chart version to follow."}
                destination:
                  description: Where the manifests are applied.
                  type: object
                  properties:
                    server: {type: string, description: The address of the target cluster's API server.}
                    name: {type: string, description: "The target cluster's name, in place of its address."}
                    namespace: {type: string, description: The namespace for objects that name none.}
                syncPolicy:
                  description: When differences are put right.
                  type: object
                  properties:
                    automated:
                      description: Sync without being asked.
                      type: object
                      properties:
                        enabled: {type: boolean, description: Set to false to turn automated sync off.}
                        prune: {type: boolean, description: Delete objects that have left the repository.}
                        selfHeal: {type: boolean, description: Undo changes that were made in the cluster.}
                        allowEmpty: {type: boolean, description: Let pruning remove every object.}
                    syncOptions:
                      description: Switches such as CreateNamespace=true.
                      type: array
                      items: {type: string}
                revisionHistoryLimit: {type: integer, format: int64, description: How many past syncs to remember.}
            status:
              description: What Argo CD last saw. It is empty until a controller writes it.
              type: object
              properties:
                sync:
                  description: Whether the cluster matches the repository.
                  type: object
                  required: [status]
                  properties:
                    status: {type: string, description: "Synced, OutOfSync or Unknown."}
                    revision: {type: string, description: The commit that was compared.}
                health:
                  description: Whether the deployed objects work.
                  type: object
                  properties:
                    status: {type: string, description: The worst health among them.}
