apiVersion: example.com/v1
kind: Snapshot
metadata:
  name: probe-banana
spec:
  claim: data
  schedule: banana
  keep: 7
