apiVersion: example.com/v1
kind: Snapshot
metadata:
  name: probe-no-claim
spec:
  schedule: "0 2 * * *"
  keep: 7
