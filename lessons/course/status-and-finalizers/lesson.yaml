title: Status and finalizers
summary: Catch a Ready that is out of date, and free an object that will not be deleted.
minutes: 10
learn:
  - how to tell whether a status is current
  - why a deletion hangs
  - what forcing it leaves behind
setup: |
  kubectl apply -f https://oplab.example/database/crds.yaml -f https://oplab.example/database/operator.yaml
  kubectl apply -f https://oplab.example/database/sample.yaml
  kubectl wait --for=condition=Ready database/orders
  kubectl scale deployment database-operator -n database-system --replicas=0
terms:
  - term: subresource
    means: A part of an object with its own address and permissions, such as `/status`. If a CRD turns that one on, ordinary writes cannot change the status.

steps:
  - id: ready-but-wrong
    phase: problem
    title: Ready, it says
    text: >-
      A sale starts soon, and the Database `orders` needs four pods in place of two. Ask for them, and check that it is Ready.
    board: {only: [Database]}
    buttons:
      - id: grow
        label: Ask for four, and check
        run: |
          kubectl patch database orders --type=merge -p '{"spec":{"replicas":4}}'
          sleep 30
          kubectl get database orders
    done: >-
      **Four replicas, and Ready. Now count the pods.** There are two. The 4 comes from your [[spec]] and the True from the [[status]],
      and nothing in this table says that they belong together.

  - id: which-spec
    phase: watch
    title: Ready for which spec?
    text: |
      The API server numbers each version of a spec: its [[generation]]. The controller notes the last one that it saw, as `observedGeneration`.

      Ready is a [[condition]]: a yes or no, with a reason. Like a receipt, it does not change when you change your mind. Read this one.

      ```sh
      kubectl get database orders -o yaml | yq .status
      ```
    lab: {}
    fresh: true
    board: {only: [Database], fields: [metadata.generation, status.observedGeneration]}
    goals:
      - id: replicas
        say: How many replicas does Ready's `message` speak of?
        answer: "['2', 'two', '2 of 2', get('database/orders').status.conditions[0].message]"
        lookup: kubectl get database orders -o yaml | yq .status
    done: >-
      **That Ready is about generation 1, and you are on 2.** Its controller is switched off, so it never saw your change.
      Believe a status only when the two numbers match. `kubectl wait` compares them for you.
    hints:
      - Conditions are a list under `status.conditions`.
      - "Each has a `type`, a `status`, a one-word `reason` and a `message` for people."
      - Read the `message` of the one whose type is Ready.
    remember:
      - {run: "kubectl get db orders -o yaml | grep -i generation", does: See whether a status is about the current spec}

  - id: edit-the-status
    phase: watch
    title: Correct it by hand?
    text: >-
      The controller is still off. With an ordinary `kubectl patch`, and an admin's permissions, we set `status.observedGeneration` to 2. What happens?
    fresh: true
    board: {only: [Database], fields: [metadata.generation, status.observedGeneration]}
    predict:
      run: kubectl patch database orders --type=merge -p '{"status":{"observedGeneration":2}}'
      options:
        - id: stored
          say: It is stored, like any other field
          check: get('database/orders').status.observedGeneration == 2 && get('database/orders').metadata.generation == 2
          feedback: >-
            **“Patched (no change)”.** This CRD, like most, gives status its own address: a [[subresource]].
            An ordinary write ignores that part. Now switch on the controller, which does write there.
        - id: raised
          say: It is stored, and the generation goes up to 3
          check: get('database/orders').metadata.generation == 3
          feedback: >-
            **Neither number moved.** This CRD gives status its own address, a [[subresource]], so an ordinary write ignores that part.
            Even a write to that address leaves the generation alone. Now switch on the controller.
        - id: ignored
          say: The command succeeds, and nothing changes
          right: true
          check: failed == '' && get('database/orders').status.observedGeneration == 1
          feedback: >-
            **“Patched (no change)”.** This CRD, like most, gives status its own address: a [[subresource]].
            That keeps your edits from overwriting the controller's report. Now switch on the controller.
        - id: refused
          say: It is refused with an error
          check: failed == 'prediction'
          feedback: >-
            **No error, and no change.** This CRD gives status its own address, a [[subresource]], and an ordinary write just ignores that part.
            Now switch on the controller, which does write there.
    switches:
      - id: controller
        label: The Database controller
        isOn: get('deployment/database-operator', 'database-system').spec.replicas > 0
        turnOn: kubectl scale deployment database-operator -n database-system --replicas=1
        turnOff: kubectl scale deployment database-operator -n database-system --replicas=0
    goals:
      - say: The status is about the current generation
        check: get('database/orders').status.observedGeneration == get('database/orders').metadata.generation
      - say: orders is Ready, with four pods
        check: ready(get('database/orders')) && objects('pods', 'app.kubernetes.io/instance=orders').filter(p, ready(p)).size() == 4
        sees: string(objects('pods', 'app.kubernetes.io/instance=orders').filter(p, ready(p)).size()) + ' of 4 pods are ready'
    done: >-
      **Now Ready means what you hoped.** The controller saw generation 2, reported False while the pods started, and then True.
      Matching numbers say that it has looked. The condition says how it went.
    hints:
      - You write the spec. Who is meant to write the status?
      - The two halves of an object are written through different addresses.
      - After your prediction, turn on **The Database controller**.
    solution: kubectl scale deployment database-operator -n database-system --replicas=1
    alternatives:
      - kubectl apply -f https://oplab.example/database/operator.yaml
    mistakes:
      - kubectl patch database orders --subresource=status --type=merge -p '{"status":{"observedGeneration":2}}'
      - kubectl scale deployment orders --replicas=4

  - id: book-and-cancel
    phase: try
    title: Something outside the cluster
    text: |
      Deletion depends on a controller too. A FlightTicket books seats with an airline, beyond the [[garbage collector]]'s reach.

      Apply `holiday.yaml`, and see what the controller adds to its metadata. Then delete the ticket. Check the airline's list each time.

      ```sh
      curl -s https://oplab.example/flight/bookings
      ```
    setup: kubectl apply -f https://oplab.example/flight/crds.yaml -f https://oplab.example/flight/operator.yaml
    lab: {files: [holiday.yaml]}
    board: {only: [FlightTicket], fields: [metadata.finalizers, status.booking]}
    buttons:
      - {id: apply, label: Apply the ticket, run: kubectl apply -f holiday.yaml}
      - {id: delete, label: Delete the ticket, run: kubectl delete flightticket holiday}
    goals:
      - say: The airline holds a booking for `holiday`
        check: outside('airline/').exists(b, b.endsWith('default/holiday'))
        once: true
      - say: The ticket is gone, and so is its booking
        check: "!found('flightticket/holiday') && !outside('airline/').exists(b, b.endsWith('default/holiday'))"
        then: true
    notes:
      - when: "!done && has(get('flightticket/holiday').status.booking)"
        say: >-
          **Booked, and the ticket has gained a [[finalizer]].** It is like a tag that says “see me before you throw this away”.
          Now delete the ticket.
    done: >-
      **The [[finalizer]] held the ticket for a moment.** In that moment the controller cancelled the booking.
      Then it took the finalizer off, and the API server finished the deletion.
    hints:
      - The board shows the ticket's finalizers and its booking.
      - Let the booking appear before you delete the ticket.
      - Press **Apply the ticket**, run the `curl`, and then press **Delete the ticket**.
    solution: |
      kubectl apply -f holiday.yaml
      kubectl wait --for=condition=Ready flightticket/holiday
      curl -s https://oplab.example/flight/bookings
      sleep 5
      kubectl delete flightticket holiday
      curl -s https://oplab.example/flight/bookings
    alternatives:
      - kubectl create -f holiday.yaml && sleep 5 && kubectl delete -f holiday.yaml
    mistakes:
      - kubectl apply -f holiday.yaml

  - id: force-it
    phase: try
    title: Delete it with no operator
    text: >-
      `holiday` is booked again. A colleague, tidying up, has deleted the flight operator's Deployment.
      Now they delete the ticket, and add `--force` to be sure. What becomes of it?
    fresh: true
    setup: |
      kubectl apply -f holiday.yaml
      kubectl wait --for=condition=Ready flightticket/holiday
      kubectl delete deployment flight-operator -n flight-system
    board: {only: [FlightTicket], fields: [metadata.finalizers, metadata.deletionTimestamp]}
    predict:
      run: |
        kubectl delete flightticket holiday --force --wait=false
        sleep 60
        kubectl get flighttickets
      options:
        - id: gone
          say: It is gone, since `--force` skips finalizers
          check: "!found('flightticket/holiday') && outside('airline/').size() == 1"
          feedback: >-
            **kubectl said “deleted”, and it is still there.** `--force` skips a pod's time to shut down, and never a [[finalizer]].
            The ticket only got a `deletionTimestamp`. It waits, with no time limit.
        - id: marked
          say: It stays, marked for deletion
          right: true
          check: found('flightticket/holiday') && has(get('flightticket/holiday').metadata.deletionTimestamp)
          feedback: >-
            **kubectl said “deleted”, and it is still there.** While a [[finalizer]] remains, a delete only sets `deletionTimestamp`, even with `--force`.
            There is no time limit, and the mark cannot be taken off.
        - id: cancelled
          say: Kubernetes runs the finalizer, and then it is gone
          check: "!found('flightticket/holiday') && outside('airline/').size() == 0"
          feedback: >-
            **It is still there.** A [[finalizer]] is only a name in a list, so Kubernetes has nothing to run. The code is in the operator.
            The ticket got a `deletionTimestamp`, and now it waits.
        - id: refused
          say: The delete is refused, and nothing changes
          check: found('flightticket/holiday') && !has(get('flightticket/holiday').metadata.deletionTimestamp)
          feedback: >-
            **The delete was accepted, but it has not finished.** The ticket now has a `deletionTimestamp`, which cannot be taken off.
            It will go when its [[finalizer]] does.
    hints:
      - Who took the finalizer off last time?
      - The API server removes an object only when its list of finalizers is empty.
      - No flag of `kubectl delete` changes that rule.

  - id: free-it
    phase: try
    title: Free the ticket
    text: |
      `holiday` is stuck. Its finalizer's name hints at who must act, and what is left to do.

      ```sh
      kubectl get flightticket holiday -o yaml | yq .metadata.finalizers
      ```

      Get rid of the ticket, and leave no booking behind. The operator was installed from `https://oplab.example/flight/operator.yaml`.
    lab: {}
    board: {only: [FlightTicket], fields: [metadata.finalizers, metadata.deletionTimestamp]}
    goals:
      - say: The ticket `holiday` is gone
        check: "!found('flightticket/holiday')"
      - say: The airline holds no booking for it
        check: "!outside('airline/').exists(b, b.endsWith('default/holiday'))"
        sees: "'It holds ' + outside('airline/').filter(b, b.endsWith('default/holiday'))[0]"
    notes:
      - when: "!done && !found('flightticket/holiday')"
        say: "**The ticket went, and the seats are still booked.** Taking a finalizer off skips its work. Press Reset, and let the controller do it."
    done: >-
      **You did not have to delete it again.** The controller started, saw the `deletionTimestamp`, cancelled the booking and took off its finalizer.
      To free a stuck object, repair its controller.
    hints:
      - The ticket is waiting for someone. Is that someone running?
      - Only the flight operator can cancel the booking, and its Deployment was deleted.
      - Run `kubectl apply -f https://oplab.example/flight/operator.yaml`.
    solution: |
      kubectl apply -f https://oplab.example/flight/operator.yaml
      kubectl wait --for=delete flightticket/holiday
      curl -s https://oplab.example/flight/bookings
    alternatives:
      - curl -s https://oplab.example/flight/operator.yaml | yq 'select(.kind == "Deployment")' | kubectl create -f -
    mistakes:
      - kubectl patch flightticket holiday --type=merge -p '{"metadata":{"finalizers":null}}'
      - kubectl delete flightticket holiday --force --grace-period=0 --wait=false
    remember:
      - {run: "kubectl get ft -o custom-columns=:metadata.name,:metadata.finalizers", does: See which finalizers hold up a deletion}

  - id: the-shortcut
    phase: predict
    title: The advice that you will find online
    text: >-
      Go back to the stuck ticket. This time we empty its list of finalizers by hand, and bring the operator back afterwards.
      What is left a minute later?
    from: free-it
    board: {only: [FlightTicket], fields: [metadata.finalizers, metadata.deletionTimestamp]}
    predict:
      run: |
        kubectl patch flightticket holiday --type=merge -p '{"metadata":{"finalizers":null}}'
        kubectl apply -f https://oplab.example/flight/operator.yaml > /dev/null
        sleep 60
        kubectl get flighttickets
        curl -s https://oplab.example/flight/bookings
      options:
        - id: nothing
          say: "Nothing: the operator catches up, and cancels"
          check: outside('airline/').size() == 0
          feedback: >-
            **The seats are still booked.** A controller catches up by looking at the objects that exist, and this ticket no longer does.
            Nothing in the cluster remembers the booking. Someone must cancel it by hand.
        - id: both
          say: "The ticket: only its controller may remove that finalizer"
          check: found('flightticket/holiday')
          feedback: >-
            **The ticket went at once, and the seats are still booked.** Anyone who may edit an object can remove its finalizers.
            The operator came back to no ticket, so it had nothing to cancel.
        - id: booking
          say: The booking, with no ticket
          right: true
          check: "!found('flightticket/holiday') && outside('airline/').size() == 1"
          feedback: >-
            **The booking has leaked.** The operator came back to no ticket, so it had nothing to cancel.
            With a real operator, that could be a cloud disk or a load balancer that you go on paying for.
    hints:
      - What happens to a marked object when its last finalizer goes?
      - A controller is not told what it missed. It looks at what exists.
      - With no ticket, nothing points to the booking.

  - id: recap
    phase: recap
    title: Both wait for a controller
    text: |
      - A [[status]] is the controller's last report. Compare `observedGeneration` with the [[generation]], then read the [[conditions|condition]].
      - A [[finalizer]] holds a deleted object until its controller has cleaned up.
      - If a deletion hangs, repair that controller. Remove the finalizer yourself only if it can never come back, and then do its cleaning up by hand.
    board: {only: [Database, FlightTicket], fields: [metadata.generation, status.observedGeneration]}
    buttons:
      - {id: bookings, label: See the leaked booking, run: curl -s https://oplab.example/flight/bookings, optional: true}
    deeper: |
      Kubernetes' own pages cover [finalizers](https://kubernetes.io/docs/concepts/overview/working-with-objects/finalizers/) and
      [the status subresource](https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/#status-subresource).
      Not every operator writes `observedGeneration`, and some put it only inside each condition. Without it, a status cannot tell you how old it is.

      These two operators exist only here, but built-in kinds work in the same way. On a [kind](https://kind.sigs.k8s.io/) cluster,
      compare a Deployment's two numbers, then hold a ConfigMap with a finalizer that no controller knows:

      ```
      kind create cluster
      kubectl create deployment web --image=nginx
      kubectl scale deployment web --replicas=2
      kubectl get deployment web -o yaml | grep -i generation

      kubectl create configmap held
      kubectl patch configmap held -p '{"metadata":{"finalizers":["example.com/hold"]}}'
      kubectl delete configmap held --wait=false
      kubectl get configmap held -o yaml
      kubectl patch configmap held --type=merge -p '{"metadata":{"finalizers":null}}'
      kubectl get configmaps
      ```

review:
  - id: stale-ready
    step: which-spec
    ask: An object has `generation` 5 and `observedGeneration` 4, and Ready is True. What do you know?
    right: An earlier spec was ready, and the controller has not reported on this one
    wrong: [The current spec is ready, The last change was refused, Four of its five pods are ready]
    why: A status describes the generation that the controller last saw.
  - id: status-by-hand
    step: edit-the-status
    ask: A kind has the status subresource. You change an object's status with an ordinary `kubectl patch`. What happens?
    right: The command succeeds, and the status stays as it was
    wrong: [The status changes until the controller corrects it, The command is refused]
    why: Status is written through its own address. An ordinary write ignores it.
  - id: stuck
    step: force-it
    ask: You deleted a custom resource ten minutes ago, and it is still there. What do you look at, and what do you repair?
    right: Look at `metadata.finalizers`, and repair the controller that put the name there.
    why: The object goes when that list is empty. `--force` does not empty it.
  - id: leak
    step: the-shortcut
    ask: While its operator is down, you remove a stuck object's finalizer by hand. What becomes of what it made outside the cluster?
    right: It stays, and nothing in the cluster points to it
    wrong: [The operator removes it when it comes back, The garbage collector removes it]
    why: The object is gone at once, so the controller never sees that there was anything to clean up.
