apiVersion: flights.com/v1
kind: FlightTicket
metadata:
  name: probe-words
spec:
  from: Lisbon
  to: Oslo
  number: two
