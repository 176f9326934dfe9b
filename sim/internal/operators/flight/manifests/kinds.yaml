- group: flights.com
  version: v1
  kinds:
    - kind: FlightTicket
      about: Seats on a plane, booked with an airline outside the cluster. This kind exists only in the lab.
      short: [ft]
      columns: |
        From: .spec.from
        To: .spec.to
        Booking: .status.booking
        Age
      fields: |
        spec*: The flight that you want.
          from*: Where it leaves from.
          to*: Where it goes.
          number int =1 >=1 <=10: How many seats.
        status: What the operator last saw.
          booking: The airline's reference.
          observedGeneration int: The metadata.generation that the operator last acted on.
          conditions [] @condition: Ready says whether it is booked.
