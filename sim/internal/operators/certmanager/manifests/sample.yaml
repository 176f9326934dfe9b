apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: self
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: web
spec:
  secretName: web-tls
  commonName: web.example.com
  dnsNames: [web.example.com]
  issuerRef:
    name: self
