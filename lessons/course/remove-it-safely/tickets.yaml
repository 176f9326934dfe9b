apiVersion: flights.com/v1
kind: FlightTicket
metadata:
  name: holiday
  namespace: default
spec:
  from: Lisbon
  to: Oslo
  number: 2
---
apiVersion: flights.com/v1
kind: FlightTicket
metadata:
  name: audit
  namespace: billing
spec:
  from: Dublin
  to: Vienna
  number: 1
