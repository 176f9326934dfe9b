apiVersion: example.com/v1
kind: Snapshot
metadata:
  name: probe-ghost
spec:
  claim: no-such-disk
  schedule: "0 2 * * *"
  keep: 7
