apiVersion: flights.com/v1
kind: FlightTicket
metadata:
  name: probe-good
spec:
  from: Lisbon
  to: Oslo
  number: 2
