apiVersion: example.com/v1
kind: Snapshot
metadata:
  name: frequent
spec:
  claim: orders-data
  schedule: */5 * * * *
  keep: "12"
