{{object "operator.tigera.io/v1" "Installation" "" "default"}}
spec:
  calicoNetwork:
    ipPools:
      - cidr: 192.168.0.0/16
        blockSize: 26
        encapsulation: VXLANCrossSubnet
        natOutgoing: Enabled
        nodeSelector: all()
{{- range list "APIServer Goldmane Whisker"}}
---
{{object "operator.tigera.io/v1" . "" "default"}}
spec: {}
{{- end}}
