title: Remove it safely
summary: Take two operators out of a cluster, and learn what each removal takes with it and what it leaves.
minutes: 9
learn:
  - what an uninstall leaves behind
  - how far deleting a CRD reaches
  - the order that never gets stuck
setup: |
  helm install cert-manager cert-manager --repo https://charts.jetstack.io -n cert-manager --create-namespace --set crds.enabled=true
  kubectl apply -f in-use.yaml

steps:
  - id: inventory
    phase: problem
    title: Nobody uses it any more
    text: |
      You are told to remove cert-manager, since nobody uses it. At first sight, that is true:

      ```sh
      kubectl get certificates
      ```

      But an operator serves the whole cluster. Before you remove anything, save every Certificate, Issuer and ClusterIssuer, from every [[namespace]], as YAML in `backup.yaml`.
    lab: {}
    board: {only: [ClusterIssuer]}
    goals:
      - say: backup.yaml has every Certificate, as YAML
        check: >-
          objects('certificates', '', '').size() > 0 &&
          objects('certificates', '', '').all(c, file('backup.yaml').contains('secretName: ' + c.spec.secretName))
        sees: >-
          file('backup.yaml') == '' ? 'backup.yaml is missing or empty' :
          'It has ' + string(objects('certificates', '', '').filter(c, file('backup.yaml').contains('secretName: ' + c.spec.secretName)).size()) +
          ' of ' + string(objects('certificates', '', '').size())
      - say: It has what signs them, too
        check: file('backup.yaml').contains('selfSigned:')
    done: >-
      **Two teams use it,** in `shop` and `billing`. In real life, this is where you stop and ask them.
      Here we go on, with a copy that could bring their objects back.
    hints:
      - kubectl looks only in `default`, unless you tell it otherwise.
      - "`-A` means every namespace. Several kinds can be joined with commas."
      - Run `kubectl get certificates,issuers,clusterissuers -A -o yaml > backup.yaml`.
    solution: |
      kubectl get certificates -A -o custom-columns=NAMESPACE:.metadata.namespace,NAME:.metadata.name
      kubectl get certificates,issuers,clusterissuers -A -o yaml > backup.yaml
    alternatives:
      - kubectl get cert-manager -A -o yaml > backup.yaml
    mistakes:
      - kubectl get certificates,issuers,clusterissuers -o yaml > backup.yaml
      - kubectl get certificates,issuers -A -o yaml > backup.yaml
      - kubectl get all -A -o yaml > backup.yaml
    remember:
      - {run: "kubectl get certificates,issuers,clusterissuers -A -o yaml > backup.yaml", does: Save an operator's objects before you remove it}

  - id: uninstall
    phase: predict
    title: Uninstall the chart
    text: >-
      The chart installed cert-manager's three Deployments, and its CRDs too. The teams made their Certificates afterwards.
      You run `helm uninstall`. What is left?
    fresh: true
    board: {only: [Certificate]}
    predict:
      run: |
        helm uninstall cert-manager -n cert-manager
        sleep 30
        kubectl get deployments -n cert-manager
        kubectl get certificates -A -o custom-columns=NAME:.metadata.name,READY:.status.conditions[0].status
      options:
        - id: nothing
          say: Nothing. The CRDs go, and the Certificates with them
          check: "!serves('Certificate')"
          feedback: >-
            **The operator went, and the CRDs and Certificates stayed.** This chart marks its CRDs to be kept, because deleting them would destroy other people's objects.
            Not every chart does. The Certificates still say Ready, but nothing will renew them.
        - id: kinds
          say: The CRDs, but no Certificates. The operator clears up as it leaves
          check: serves('Certificate') && objects('certificates', '', '').size() == 0
          feedback: >-
            **The Certificates stayed too.** An operator cannot tell an uninstall from a restart, so it clears up nothing.
            They still say Ready, but nothing will renew them.
        - id: objects
          say: The CRDs, and the Certificates too
          right: true
          check: objects('certificates', '', '').filter(c, ready(c)).size() == 2 && objects('deployments', '', 'cert-manager').size() == 0
          feedback: >-
            **Only the operator went.** This chart marks its CRDs to be kept, though not every chart does.
            The Certificates still say Ready, but nothing will renew them.
        - id: refused
          say: Everything. Helm refuses while Certificates exist
          check: found('deployment/cert-manager', 'cert-manager')
          feedback: >-
            **Helm did not look.** It knows only what the chart installed, and removed all of that but the CRDs, which this chart marks to be kept.
            The Certificates still say Ready, but nothing will renew them.

  - id: delete-crd
    phase: predict
    title: Now delete the CRD
    text: >-
      The Certificates in `shop` and `billing` each have a [[Secret]], which holds the key that the team's site uses.
      From the namespace `default`, you delete the CRD `certificates.cert-manager.io`. What goes with it?
    board: {only: [Secret/storefront-tls, Certificate/storefront]}
    predict:
      run: |
        kubectl delete crd certificates.cert-manager.io
        sleep 30
        kubectl get secrets -A --field-selector type=kubernetes.io/tls -o name
        kubectl get certificates -A
      fails: true
      options:
        - id: refused
          say: Nothing. It is refused while Certificates exist
          check: found('customresourcedefinition/certificates.cert-manager.io')
          feedback: >-
            **There was no warning, and both Certificates are gone.** Deleting a CRD deletes its objects in every namespace.
            The Secrets stayed, because cert-manager gives them no [[owner reference]].
        - id: certificates
          say: Both Certificates, but not their Secrets
          right: true
          check: "!serves('Certificate') && found('secret/storefront-tls', 'shop') && found('secret/invoices-tls', 'billing')"
          feedback: >-
            **A CRD takes its objects with it, in every namespace.** They take whatever they own. cert-manager gives its Secrets no [[owner reference]],
            so the sites work until the certificates expire. A database's pods and volumes usually have one, and would go.
        - id: everything
          say: Both Certificates, and their Secrets
          check: "!found('secret/storefront-tls', 'shop')"
          feedback: >-
            **The Certificates went, and the Secrets stayed.** Deletion follows [[owner references|owner reference]], and cert-manager puts none on its Secrets,
            so that a slip does not take a site down. With most operators, the children would go too.

  - id: finish
    phase: try
    title: Clear up the rest
    text: |
      "Uninstalled" has left five CRDs and a namespace.

      ```sh
      kubectl get crds -o name
      ```

      Delete those CRDs, and the namespace `cert-manager`. Take care: one CRD in that list is another operator's, and the teams still need their Secrets.
    setup: |
      kubectl apply -f https://oplab.example/flight/crds.yaml -f https://oplab.example/flight/operator.yaml
      kubectl apply -f tickets.yaml
    lab: {}
    board: {only: [ClusterIssuer, FlightTicket]}
    goals:
      - say: None of cert-manager's CRDs is left
        check: "!objects('customresourcedefinitions').exists(c, c.spec.group.endsWith('cert-manager.io'))"
        sees: string(objects('customresourcedefinitions').filter(c, c.spec.group.endsWith('cert-manager.io')).size()) + ' left'
      - say: The namespace cert-manager is gone
        check: "!found('namespace/cert-manager')"
      - say: The teams' Secrets and FlightTickets are untouched
        then: true
        check: >-
          found('secret/storefront-tls', 'shop') && found('secret/invoices-tls', 'billing') &&
          found('flightticket/holiday') && found('flightticket/audit', 'billing')
        sees: "'Some were deleted, and there is no undo. Reset the step'"
    done: >-
      **Three removals, then: the operator, its CRDs and its namespace.** You took the operator out first, and it did no harm,
      because none of these objects had a [[finalizer]]. The FlightTickets do.
    hints:
      - A CRD belongs to no namespace, so deleting the namespace does not remove it.
      - All five have `cert-manager.io` in their names. Check your list before you delete it.
      - Add `| grep cert-manager.io | xargs kubectl delete` to the command in the text. Then delete the namespace.
    solution: |
      kubectl get crds -o name | grep cert-manager.io | xargs kubectl delete
      kubectl delete namespace cert-manager
    alternatives:
      - kubectl delete namespace cert-manager; kubectl delete crds -l app.kubernetes.io/instance=cert-manager
    mistakes:
      - kubectl delete namespace cert-manager
      - kubectl delete crds --all; kubectl delete namespace cert-manager

  - id: stuck
    phase: try
    title: The same order, with finalizers
    text: |
      Remove the flight operator in the same order: the operator, then its CRD.

      ```sh
      kubectl delete -f https://oplab.example/flight/operator.yaml
      ```

      ```sh fails
      kubectl delete crd flighttickets.flights.com --timeout=10s
      ```

      The deletion hangs. Each ticket has a [[finalizer]], which stays until its booking is cancelled.
      Get the deletion to finish, leaving no booking behind:

      ```sh
      curl https://oplab.example/flight/bookings
      ```
    fresh: true
    lab: {}
    board: {only: [FlightTicket], fields: [metadata.finalizers]}
    goals:
      - say: With the operator gone, the CRD's deletion hangs
        check: >-
          has(get('customresourcedefinition/flighttickets.flights.com').metadata.deletionTimestamp) &&
          !found('deployment/flight-operator', 'flight-system')
        once: true
      - say: The CRD is gone, and the airline has no bookings
        then: true
        check: "!found('customresourcedefinition/flighttickets.flights.com') && outside('airline/').size() == 0"
        sees: >-
          found('customresourcedefinition/flighttickets.flights.com') ? 'Tickets that hold it up: ' + string(objects('flighttickets', '', '').size()) :
          'The tickets were forced out, and nothing can cancel their bookings now. Reset the step'
    notes:
      - when: "!done && !serves('FlightTicket') && outside('airline/').size() == 0"
        say: "**It did not hang, because the operator was still there.** Reset the step, and remove the operator first."
    done: >-
      **The CRD waited for the tickets, and the tickets for the operator.** Once back, it cancelled both bookings and took off its finalizers.
      Taking them off by hand would have ended the wait too, and left the seats booked.
    hints:
      - Who takes a finalizer off?
      - The operator does, once it has cancelled the booking. It can still do so while the CRD is being deleted.
      - Bring it back with `kubectl apply -f https://oplab.example/flight/operator.yaml`.
    solution: |
      kubectl delete -f https://oplab.example/flight/operator.yaml > /dev/null
      kubectl delete crd flighttickets.flights.com --timeout=10s || true
      kubectl apply -f https://oplab.example/flight/operator.yaml > /dev/null
      kubectl wait --for=delete crd/flighttickets.flights.com --timeout=2m
      curl https://oplab.example/flight/bookings
    alternatives:
      - |
        kubectl delete deployment flight-operator -n flight-system
        sleep 10
        kubectl delete -f https://oplab.example/flight/crds.yaml --wait=false
        sleep 10
        kubectl apply -f https://oplab.example/flight/operator.yaml > /dev/null
    mistakes:
      - |
        kubectl delete -f https://oplab.example/flight/operator.yaml > /dev/null
        kubectl delete crd flighttickets.flights.com --timeout=10s || true
        kubectl patch flightticket holiday --type=merge -p '{"metadata":{"finalizers":null}}'
        kubectl patch flightticket audit -n billing --type=merge -p '{"metadata":{"finalizers":null}}'

  - id: in-order
    phase: try
    title: Once more, with nothing stuck
    text: |
      The flight operator and its tickets are back as they were. Remove all of it, in an order that never hangs and leaves no booking.
      It was installed from these two files:

      - `https://oplab.example/flight/crds.yaml`
      - `https://oplab.example/flight/operator.yaml`
    from: stuck
    lab: {}
    board: {only: [FlightTicket], fields: [metadata.finalizers]}
    goals:
      - say: The airline has no bookings
        check: outside('airline/').size() == 0
        sees: string(outside('airline/').size()) + ' still booked'
      - say: The operator and its permissions are gone
        check: "!found('deployment/flight-operator', 'flight-system') && !found('clusterrole/flight-operator') && !found('clusterrolebinding/flight-operator')"
        sees: "found('deployment/flight-operator', 'flight-system') ? '' : 'Its ClusterRole or its binding is still there. They are in no namespace'"
      - say: The CRD is gone
        check: "!found('customresourcedefinition/flighttickets.flights.com')"
    notes:
      - when: "!done && !found('deployment/flight-operator', 'flight-system') && objects('flighttickets', '', '').size() > 0"
        say: "**The operator has gone, and a ticket has not.** Look in every namespace. You will need the operator back to cancel it."
      - when: "!done && !serves('FlightTicket') && outside('airline/').size() > 0"
        say: "**A booking has outlived its ticket,** and nothing can cancel it now. Reset the step."
    done: >-
      **The objects went while their operator could still clean up.** After that, nothing was left to wait for.
    hints:
      - Which of the three needs one of the others in order to go?
      - The tickets go first, from every namespace. Then the operator, then the CRD.
      - Start with `kubectl delete flighttickets --all -A`. Then give each file to `kubectl delete -f`.
    solution: |
      kubectl delete flighttickets --all -A
      kubectl delete -f https://oplab.example/flight/operator.yaml > /dev/null
      kubectl delete -f https://oplab.example/flight/crds.yaml
    alternatives:
      - |
        kubectl delete crd flighttickets.flights.com
        kubectl delete namespace flight-system
        kubectl delete clusterrole,clusterrolebinding flight-operator
    mistakes:
      - |
        kubectl delete flighttickets --all
        kubectl delete -f https://oplab.example/flight/operator.yaml > /dev/null
        kubectl delete -f https://oplab.example/flight/crds.yaml --timeout=30s
      - |
        kubectl delete flighttickets --all -A
        kubectl delete namespace flight-system
        kubectl delete crd flighttickets.flights.com

  - id: recap
    phase: recap
    title: The install, backwards
    text: |
      1. List the objects in every namespace, and save them.
      2. Delete them while the [[operator]] can still clean up.
      3. Remove the operator.
      4. Delete the [[CRDs|CRD]] last. Each takes any objects that remain, and what those own.

      If you only mean to reinstall or replace the operator, do step 3 alone, having checked that it keeps the CRDs.
    lab: {}
    deeper: |
      cert-manager documents [uninstalling](https://cert-manager.io/docs/installation/helm/#uninstalling) and
      [backing up](https://cert-manager.io/docs/devops-tips/backup/). Kubernetes covers
      [deleting a CRD](https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/#delete-a-customresourcedefinition) and
      [finalizers](https://kubernetes.io/docs/concepts/overview/working-with-objects/finalizers/).

      Helm keeps a CRD that has the annotation `helm.sh/resource-policy: keep`, or that came from a chart's `crds/` folder. It deletes any other.
      `kubectl delete -f` keeps nothing, so beware an install file that holds both the CRDs and the operator.

      The flight operator exists only here. On a real [kind](https://kind.sigs.k8s.io/) cluster, a finalizer of your own shows the same hang:

      ```
      kind create cluster
      helm repo add jetstack https://charts.jetstack.io
      helm install cert-manager jetstack/cert-manager -n cert-manager --create-namespace --set crds.enabled=true
      kubectl apply -f - <<EOF
      apiVersion: cert-manager.io/v1
      kind: Issuer
      metadata:
        name: self
        finalizers: [example.com/hold]
      spec:
        selfSigned: {}
      EOF
      helm uninstall cert-manager -n cert-manager
      kubectl delete crd issuers.cert-manager.io --timeout=10s
      kubectl patch issuer self --type=merge -p '{"metadata":{"finalizers":null}}'
      kubectl get crds
      ```

review:
  - id: uninstall
    step: uninstall
    ask: You run `helm uninstall` on cert-manager. What becomes of the cluster's Certificates?
    right: They stay, and nothing renews them
    wrong: [They are deleted with the CRDs, The operator deletes them as it stops]
    why: The chart keeps its CRDs, so their objects stay. Only the controller that acted on them has gone.
  - id: crd
    step: delete-crd
    ask: You delete a CRD whose kind has objects in three namespaces. What happens?
    right: All of them are deleted, with whatever they own
    wrong: [It is refused until they are gone, Only those in your current namespace are deleted, "They are hidden, and return if you apply the CRD again"]
    why: A CRD belongs to the whole cluster, and its objects cannot outlive it. There is no warning and no undo.
  - id: secret
    step: delete-crd
    ask: You delete a cert-manager Certificate. What becomes of its Secret, by default?
    right: It stays, because it has no owner reference
    wrong: [The garbage collector deletes it, cert-manager empties it]
    why: Deletion follows owner references, not who made an object.
  - id: order
    step: in-order
    ask: In what order do you remove an operator, its CRDs and its objects, and why?
    right: The objects, then the operator, then the CRDs. Only a running operator can clean up and take off the objects' finalizers.
