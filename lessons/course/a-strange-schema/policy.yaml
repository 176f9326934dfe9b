apiVersion: crd.projectcalico.org/v1
kind: NetworkPolicy
metadata:
  name: https-only
spec:
  selector: app == 'web'
  ingress:
    - action: Allow
      protocol: TCP
      destination:
        ports: [443]
