apiVersion: example.com/v1
kind: Snapshot
metadata:
  name: probe-no-keep
spec:
  claim: data
  schedule: "0 2 * * *"
