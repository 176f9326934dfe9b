apiVersion: example.com/v1
kind: Kite
metadata:
  name: mine
spec:
  colour: red
