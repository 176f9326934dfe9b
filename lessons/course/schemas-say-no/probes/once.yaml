apiVersion: example.com/v1
kind: Snapshot
metadata:
  name: probe-once
spec:
  claim: data
  keep: 1
