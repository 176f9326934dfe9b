def reconcile(name):
    ticket = get("FlightTicket", name)
    if not ticket:
        return  # It has been deleted.

    booking = ticket.get("status", {}).get("booking")
    want("a booking")
    see(booking or "none")
    if booking:
        return

    trip = ticket["spec"]["from"] + " to " + ticket["spec"]["to"]
    log("I should book", trip)
