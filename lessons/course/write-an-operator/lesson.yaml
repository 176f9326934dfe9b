title: Write an operator
summary: Write the FlightTicket controller yourself, and make it survive crashes, stale reads and conflicts.
minutes: 10
learn:
  - what a reconcile function is given, and what it is not
  - why it must be safe to run twice
  - how the same code reads in Go
setup: |
  kubectl apply -f https://oplab.example/flight/crds.yaml -f runner.yaml
  bash apply.sh
  kubectl rollout status deployment flight-operator -n flight-system
terms:
  - term: idempotent
    means: Safe to repeat. Doing it twice leaves the world as doing it once does, like pressing a lift's call button.
  - term: Starlark
    means: A small language that reads like Python. The lab runs it in place of Go, so that you need no compiler.

steps:
  - id: a-name
    phase: problem
    title: All that it gets is a name
    text: |
      This controller is the [[Starlark]] script in the editor, running in a pod. It books nothing yet.
      Create a ticket, and read the pass that it sets off, in the inspector under the board.

      ```sh
      kubectl apply -f holiday.yaml
      ```
    lab: {files: [holiday.yaml, flight.star]}
    board: {only: [FlightTicket], open: controller/flight-operator}
    goals:
      - say: The ticket `holiday` is stored
        check: found('flightticket/holiday')
    done: >-
      **It was called as `reconcile("holiday")`, and had to fetch the rest.** It is never told whether that was a creation,
      an edit or a restart. So it must work out what to do from what it sees.
    hints:
      - The controller has nothing to do until a ticket is stored.
      - The ticket is in `holiday.yaml`, in the editor.
      - Press the command above to run it.
    solution: kubectl apply -f holiday.yaml
    alternatives:
      - kubectl create -f holiday.yaml
    mistakes:
      - kubectl apply -f holiday.yaml --dry-run=server

  - id: book
    phase: try
    title: Book the seat
    text: |
      Replace the last line of `flight.star` with two. `airline.book(trip)` books, and returns a reference.
      `status(ticket, {"booking": …})` records it, so that the next pass returns early.

      Then press **Apply**. It updates the ConfigMap that the pod reads.
    lab: {files: [flight.star]}
    board: {only: [FlightTicket], fields: [status.booking], open: controller/flight-operator}
    goals:
      - say: The airline holds a booking for holiday
        check: outside('airline/').exists(b, b.endsWith('default/holiday'))
      - say: Its reference is in the ticket's status
        check: outside('airline/').exists(b, b.startsWith(get('flightticket/holiday').status.booking + ' '))
    done: >-
      **That is a working operator.** Your status write woke it again, and that second pass saw the booking and did nothing.
    hints:
      - Keep what `airline.book(trip)` returns in a variable. Errors show in the inspector, with their line.
      - The first line is `booking = airline.book(trip)`, indented like the one above it.
      - 'The second is `status(ticket, {"booking": booking})`.'
    solution: cp naive.star flight.star && bash apply.sh
    alternatives:
      - cp whole.star flight.star && bash apply.sh
    mistakes:
      - cp naive.star flight.star
      - grep -v '    status(' naive.star > flight.star && bash apply.sh

  - id: crash
    phase: predict
    title: Killed at the worst moment
    text: >-
      Pods are killed all the time. For a second ticket, we kill yours after `airline.book` and before `status`.
      The kubelet restarts it. How many bookings does that ticket end up with?
    fresh: true
    board: {only: [FlightTicket], fields: [status.booking]}
    predict:
      run: |
        shake --replay crash:1
        sleep 30
        curl -s https://oplab.example/flight/bookings
      options:
        - id: none
          say: None. The unfinished pass is rolled back
          check: "!outside('airline/').exists(b, b.endsWith('shaken-1'))"
          feedback: >-
            **Two.** Nothing is rolled back: the airline had booked already. The new process saw no booking in the status, and booked again.
        - id: one
          say: One. It goes on from the line where it stopped
          check: outside('airline/').filter(b, b.endsWith('shaken-1')).size() == 1
          feedback: >-
            **Two.** A new process remembers nothing, and starts at the top. It saw no booking in the status, and booked again.
        - id: two
          say: Two. It starts again, and sees no booking
          right: true
          check: outside('airline/').filter(b, b.endsWith('shaken-1')).size() == 2
          feedback: >-
            **Two, and the cluster knows of only one.** No transaction spans the airline and the API server, so a crash can always fall between them.
    hints:
      - What does the script look at to decide whether to book?
      - The status was never written.
      - A restarted controller reconciles every object from the top.

  - id: once
    phase: try
    title: Book only once
    text: |
      A stale read or a conflict would book twice too. You cannot prevent them, so make booking [[idempotent]].

      Given `key=`, the airline answers a repeated key with the first booking. Choose a key that is the same on every pass for one ticket,
      and never the same for two. Apply, and test it:

      ```sh fails
      shake
      ```
    from: crash
    lab: {files: [flight.star]}
    board: {only: [FlightTicket], fields: [status.booking], open: controller/flight-operator}
    goals:
      - say: "`shake` finds no way to make it book twice"
        check: >-
          outside('shake/').exists(v, v.startsWith(get('configmap/flight-operator', 'flight-system').metadata.resourceVersion + ' ') && v.contains('survives'))
        sees: "'Apply the script, and then run shake'"
    done: >-
      **Whatever befalls it, there is one booking.** The ticket's UID makes the best key: a name can be used again.
      But `shake` has one complaint left, about deleting.
    hints:
      - The key must be in the ticket before the first pass. Look in its `metadata`.
      - Every object has a `uid`, which no other will ever have.
      - 'Write `airline.book(trip, key=ticket["metadata"]["uid"])`.'
    solution: |
      cp keyed.star flight.star && bash apply.sh
      shake || true
    alternatives:
      - sed 's/key=.*/key=namespace + "." + name)/' keyed.star > flight.star && bash apply.sh && (shake || true)
    mistakes:
      - shake
      - sed 's/"uid"/"resourceVersion"/' keyed.star > flight.star && bash apply.sh && shake

  - id: cancel
    phase: try
    title: Give the seat back
    text: |
      A deleted ticket leaves its booking behind. Hold it with a [[finalizer]]: call `finalizer(ticket, "flights.com/cancel")` before you book.

      Once its metadata has a `"deletionTimestamp"`, call `airline.cancel(key)`, take the finalizer off with `present=False`, and return.

      ```sh
      shake
      ```
    lab: {files: [flight.star]}
    board: {only: [FlightTicket], fields: [status.booking, metadata.finalizers], open: controller/flight-operator}
    goals:
      - say: "`shake` passes every run"
        check: outside('shake/').exists(v, v == get('configmap/flight-operator', 'flight-system').metadata.resourceVersion + ' survives cleans')
        sees: "'Apply the script, and then run shake'"
      - say: holiday still has its booking
        then: true
        check: outside('airline/').exists(b, b.startsWith(get('flightticket/holiday').status.booking + ' '))
    done: >-
      **Twenty lines, and no mishap gets the better of them.** The order matters both ways: the finalizer goes on before there is
      anything to undo, and comes off after it is undone.
    hints:
      - The new code goes above the early return for a ticket that is booked.
      - 'Start with `if "deletionTimestamp" in ticket["metadata"]:`, and cancel first.'
      - 'Inside it, write `airline.cancel(ticket["metadata"]["uid"])`, `finalizer(ticket, "flights.com/cancel", present=False)` and `return`.'
    solution: |
      cp whole.star flight.star && bash apply.sh
      shake
    alternatives:
      - sed 's|flights.com/cancel|flights.com/refund|' whole.star > flight.star && bash apply.sh && shake
    mistakes:
      - grep -v airline.cancel whole.star > flight.star && bash apply.sh && shake
      - awk '/airline.cancel/ {held = $0; next} {print} /present=False/ {print held}' whole.star > flight.star && bash apply.sh && shake

  - id: recap
    phase: recap
    title: The same in Go
    text: |
      Real operators mostly use controller-runtime. Line for line, it is what you wrote. A returned error means "try again".

      ```
      var t FlightTicket
      err := r.Get(ctx, req.NamespacedName, &t)
      if err != nil {
        return ctrl.Result{}, client.IgnoreNotFound(err)
      }
      if !t.DeletionTimestamp.IsZero() {
        if err := airline.Cancel(t.UID); err != nil {
          return ctrl.Result{}, err
        }
        controllerutil.RemoveFinalizer(&t, cancel)
        return ctrl.Result{}, r.Update(ctx, &t)
      }
      if controllerutil.AddFinalizer(&t, cancel) {
        return ctrl.Result{}, r.Update(ctx, &t)
      }
      if t.Status.Booking != "" {
        return ctrl.Result{}, nil
      }
      ref, err := airline.Book(t.Spec, t.UID)
      if err != nil {
        return ctrl.Result{}, err
      }
      t.Status.Booking = ref
      return ctrl.Result{}, r.Status().Update(ctx, &t)
      ```
    board: {only: [FlightTicket], fields: [status.booking, metadata.finalizers]}
    deeper: |
      The [Kubebuilder book](https://book.kubebuilder.io/) builds such an operator step by step, and its page on
      [finalizers](https://book.kubebuilder.io/reference/using-finalizers) has this pattern.
      Starlark operators, the airline and `shake` exist only here. To start a real one on a [kind](https://kind.sigs.k8s.io/) cluster:

      ```
      kind create cluster
      kubebuilder init --domain flights.com --repo example.com/flights
      kubebuilder create api --group travel --version v1 --kind FlightTicket --resource --controller
      make install run
      ```

      In the playground, **Connect** gives you a kubeconfig, so that the same program can drive the board.

review:
  - id: a-name
    step: a-name
    ask: What is a reconcile function told when it is called?
    right: Which object to look at, and nothing else
    wrong: ["Whether the object was created, changed or deleted", The object before and after the change]
    why: It reads the state as it is now. That is why a missed or a repeated event does no harm.
  - id: twice
    step: crash
    ask: A controller calls a cloud API, and then writes the result to the status. It is killed in between. What keeps it from making two?
    right: A key that the cloud API recognises, such as the object's UID
    wrong: [Checking the status first, The API server's rollback of the pass]
    why: The status may be unwritten, or read from a stale cache. Only the other side can tell that it has seen the call.
  - id: finalizer-order
    step: cancel
    ask: When does a controller put its finalizer on, and when does it take it off?
    right: On before it makes anything outside the cluster, and off only after that has been undone.
