apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: proxies.network.example.com
spec:
  group: network.example.com
  scope: Namespaced
  names:
    kind: Proxy
    plural: proxies
    shortNames: [pxy]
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
                port:
                  type: integer
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: uplinks.network.example.com
spec:
  group: network.example.com
  scope: Cluster
  names:
    kind: Uplink
    plural: uplinks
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
                speed:
                  type: string
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterroutes.network.example.com
spec:
  group: network.example.com
  scope: Namespaced
  names:
    kind: ClusterRoute
    plural: clusterroutes
    shortNames: [cro]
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
                to:
                  type: string
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: libraries.media.example.com
spec:
  group: media.example.com
  scope: Namespaced
  names:
    kind: Library
    plural: libraries
    shortNames: [lbr]
  versions:
    - name: v2alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                shelves:
                  type: integer
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: codecs.media.example.com
spec:
  group: media.example.com
  scope: Cluster
  names:
    kind: Codec
    plural: codecs
  versions:
    - name: v2alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                format:
                  type: string
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: globalplaylists.media.example.com
spec:
  group: media.example.com
  scope: Namespaced
  names:
    kind: GlobalPlaylist
    plural: globalplaylists
    shortNames: [gpl]
  versions:
    - name: v2alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                title:
                  type: string
