def reconcile(name):
    ticket = get("FlightTicket", name)
    if not ticket:
        return  # It has been deleted.

    if "deletionTimestamp" in ticket["metadata"]:
        airline.cancel(ticket["metadata"]["uid"])
        finalizer(ticket, "flights.com/cancel", present=False)
        return
    finalizer(ticket, "flights.com/cancel")

    booking = ticket.get("status", {}).get("booking")
    want("a booking")
    see(booking or "none")
    if booking:
        return

    trip = ticket["spec"]["from"] + " to " + ticket["spec"]["to"]
    booking = airline.book(trip, key=ticket["metadata"]["uid"])
    status(ticket, {"booking": booking})
