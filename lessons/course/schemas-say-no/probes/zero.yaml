apiVersion: example.com/v1
kind: Snapshot
metadata:
  name: probe-zero
spec:
  claim: data
  schedule: "0 2 * * *"
  keep: 0
