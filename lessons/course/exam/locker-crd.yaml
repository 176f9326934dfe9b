apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: lockers.office.example.com
spec:
  group: office.example.com
  scope: Namespaced
  names:
    kind: Locker
    plural: lockers
  versions:
    - name: v1
      served: false
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              properties:
                holder:
                  type: string
