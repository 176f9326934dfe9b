package webtest

// KiteCRD defines a kind that accepts any fields.
const KiteCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kites.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Kite, plural: kites}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`

// Kite is an object of that kind. It has a letter that is not ASCII.
const Kite = "apiVersion: example.com/v1\nkind: Kite\nmetadata: {name: mine}\nspec: {colour: rosé}\n"
