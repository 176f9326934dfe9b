apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: caches.web.example.com
spec:
  group: web.example.com
  scope: Namespaced
  names:
    kind: Cache
    plural: caches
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
                origin:
                  type: string
                megabytes:
                  type: integer
                minutes:
                  type: integer
