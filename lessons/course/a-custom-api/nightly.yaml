apiVersion: vault.example.org/v1beta2
kind: BackupPolicy
metadata:
  name: nightly
spec:
  days: 14
