apiVersion: example.com/v1
kind: Snapshot
metadata:
  name: nightly
spec:
  claim: orders-data
  schedule: "0 2 * * *"
  keeps: 30
