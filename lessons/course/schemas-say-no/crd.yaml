apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: snapshots.example.com
spec:
  group: example.com
  scope: Namespaced
  names:
    kind: Snapshot
    plural: snapshots
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              properties:
                claim:
                  type: string
                schedule:
                  type: string
                keep:
                  type: integer
