apiVersion: example.com/v1
kind: Snack
metadata:
  name: pretzel
spec:
  flavour: salty
  portions: 2
