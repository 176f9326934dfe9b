apiVersion: example.com/v1
kind: Snapshot
metadata:
  name: careless
spec:
  schedule: "0 2 * * *"
  keep: -3
