apiVersion: network.example.com/v1beta2
kind: Proxy
metadata: {name: edge, namespace: north}
spec: {port: 8080}
---
apiVersion: network.example.com/v1beta2
kind: Proxy
metadata: {name: edge, namespace: south}
spec: {port: 8443}
---
apiVersion: network.example.com/v1beta2
kind: Proxy
metadata: {name: inner, namespace: east}
spec: {port: 9443}
---
apiVersion: network.example.com/v1beta2
kind: Proxy
metadata: {name: mail, namespace: west}
spec: {port: 8025}
---
apiVersion: network.example.com/v1beta2
kind: Proxy
metadata: {name: inner, namespace: west}
spec: {port: 9090}
---
apiVersion: media.example.com/v2alpha1
kind: Library
metadata: {name: films, namespace: north}
spec: {shelves: 12}
---
apiVersion: media.example.com/v2alpha1
kind: Library
metadata: {name: music, namespace: south}
spec: {shelves: 40}
---
apiVersion: media.example.com/v2alpha1
kind: Library
metadata: {name: films, namespace: east}
spec: {shelves: 21}
---
apiVersion: media.example.com/v2alpha1
kind: Library
metadata: {name: talks, namespace: east}
spec: {shelves: 4}
---
apiVersion: media.example.com/v2alpha1
kind: Library
metadata: {name: music, namespace: west}
spec: {shelves: 14}
