apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: docs
spec:
  secretName: docs-tls
  dnsNames:
    - docs.example.com
  issuerRef:
    name: self-signed
