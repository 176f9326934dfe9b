apiVersion: flights.com/v1
kind: FlightTicket
metadata:
  name: holiday
spec:
  from: Lisbon
  to: Oslo
