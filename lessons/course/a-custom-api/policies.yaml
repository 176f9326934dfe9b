apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: backuppolicies.vault.example.org
spec:
  group: vault.example.org
  scope: Namespaced
  names:
    kind: BackupPolicy
    plural: backuppolicies
  versions:
    - name: v1beta2
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                days: {type: integer}
