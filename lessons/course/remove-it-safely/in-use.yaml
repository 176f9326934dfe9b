apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
apiVersion: v1
kind: Namespace
metadata:
  name: billing
---
apiVersion: cert-manager.io/v1
kind: ClusterIssuer
metadata:
  name: company
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: storefront
  namespace: shop
spec:
  secretName: storefront-tls
  dnsNames: [storefront.example.com]
  issuerRef:
    kind: ClusterIssuer
    name: company
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: invoices
  namespace: billing
spec:
  secretName: invoices-tls
  dnsNames: [invoices.example.com]
  issuerRef:
    kind: ClusterIssuer
    name: company
