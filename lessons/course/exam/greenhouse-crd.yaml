apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: greenhouse.farm.example.com
spec:
  group: farm.example.com
  scope: Namespaced
  names:
    kind: Greenhouse
    plural: greenhouses
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                crop:
                  type: string
