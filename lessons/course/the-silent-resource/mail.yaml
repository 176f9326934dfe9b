apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: mail
spec:
  secretName: mail-tls
  dnsNames:
    - mail.example.com
  issuerRef:
    name: self
