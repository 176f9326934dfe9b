apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: signer
spec:
  selfSigned: {}
