apiVersion: example.com/v1
kind: Snapshot
metadata:
  name: probe-once-many
spec:
  claim: data
  keep: 2
