apiVersion: flights.com/v1beta1
kind: FlightTicket
metadata:
  name: probe-beta
spec:
  from: Lisbon
  to: Oslo
  number: 2
