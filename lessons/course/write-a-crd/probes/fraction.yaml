apiVersion: flights.com/v1
kind: FlightTicket
metadata:
  name: probe-fraction
spec:
  from: Lisbon
  to: Oslo
  number: 1.5
