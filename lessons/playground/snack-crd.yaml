apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: snacks.example.com
spec:
  group: example.com
  scope: Namespaced
  names:
    kind: Snack
    plural: snacks
    shortNames: [sn]
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: Something to eat between meals.
          properties:
            spec:
              type: object
              description: What is being ordered.
              required: [flavour]
              properties:
                flavour:
                  type: string
                  description: How it should taste.
                  enum: [sweet, salty, spicy]
                portions:
                  type: integer
                  description: How many people it is for.
                  minimum: 1
                  default: 1
      additionalPrinterColumns:
        - {name: Flavour, type: string, jsonPath: .spec.flavour}
        - {name: Portions, type: integer, jsonPath: .spec.portions}
