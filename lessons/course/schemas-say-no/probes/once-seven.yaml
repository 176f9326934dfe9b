apiVersion: example.com/v1
kind: Snapshot
metadata:
  name: probe-once-seven
spec:
  claim: data
  keep: 7
