apiVersion: example.com/v1
kind: Snapshot
metadata:
  name: probe-empty
spec:
  claim: ""
  schedule: "0 2 * * *"
  keep: 7
