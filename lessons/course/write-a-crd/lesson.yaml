title: Write a CRD
summary: Repair a CRD that the cluster refuses, then give it a short name, columns and a second version.
minutes: 10
learn:
  - the parts that every CRD needs
  - how to make a kind pleasant to use
  - which choices you cannot change later
terms:
  - term: storage version
    means: The one version of a kind in which the API server writes its objects to etcd. Clients may use any version that is served.

steps:
  - id: refused
    phase: problem
    title: A CRD from a tutorial
    text: >-
      You want a kind for booking flights, and a tutorial offers this [[CRD]].
      It has a group, names and a version. Apply it.
    show: {file: crd.yaml}
    board: {only: [FlightTicket]}
    buttons:
      - id: apply
        label: Apply the CRD
        run: kubectl apply -f crd.yaml
        fails: true
    done: >-
      **It never says what a ticket holds.** Each version needs a [[schema]]: a list of its fields and their types.
      An older CRD format let you leave that out, and some tutorials still do.

  - id: schema
    phase: try
    title: Say what a ticket holds
    text: |
      Add this at the end of `crd.yaml`, indented so that `schema` lines up with `storage`. Add the fields `to` (a string) and `number` (an integer). Apply it, then `holiday.yaml`.

      ```yaml
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                from: {type: string}
      ```
    lab: {files: [crd.yaml, holiday.yaml]}
    board: {only: [FlightTicket], fields: [spec.to, spec.number]}
    goals:
      - say: A ticket can have `from`, `to` and `number`
        check: stored('probes/good.yaml').spec.number == 2
        sees: "serves('FlightTicket') ? 'The kind exists, but a ticket with all three is refused' : 'The cluster has no FlightTicket kind yet'"
      - say: "`number` must be a whole number"
        then: true
        check: "!accepts('probes/words.yaml') && !accepts('probes/fraction.yaml')"
        sees: "accepts('probes/words.yaml') ? 'number: two is accepted' : 'number: 1.5 is accepted'"
      - say: holiday is stored
        check: found('flightticket/holiday')
    done: >-
      **That is a complete CRD.** The schema mirrors the ticket: an object with a `spec`, which is an object with three fields.
      `apiVersion`, `kind` and `metadata` come free.
    hints:
      - The schema belongs to the version, so `schema` starts in the same column as `served` and `storage`, six spaces in. Tab indents the lines that you have selected.
      - "`to` and `number` go under `from`, in the same column. Their types are `string` and `integer`."
      - "End with `to: {type: string}` and `number: {type: integer}`. Then apply each file: Ctrl-Enter saves and applies the one in view."
    solution: |
      cat >> crd.yaml <<EOF
            schema:
              openAPIV3Schema:
                type: object
                properties:
                  spec:
                    type: object
                    properties:
                      from: {type: string}
                      to: {type: string}
                      number: {type: integer}
      EOF
      kubectl apply -f crd.yaml
      kubectl apply -f holiday.yaml
    alternatives:
      - kubectl apply -f https://oplab.example/flight/crds.yaml && kubectl create -f holiday.yaml
    mistakes:
      - |
        echo '      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}' >> crd.yaml
        kubectl apply -f crd.yaml && kubectl apply -f holiday.yaml
      - |
        echo '      schema: {openAPIV3Schema: {type: object, properties: {from: {type: string}, to: {type: string}, number: {type: integer}}}}' >> crd.yaml
        kubectl apply -f crd.yaml && kubectl apply -f holiday.yaml
      - |
        echo '      schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {from: {type: string}, to: {type: string}, number: {type: number}}}}}}' >> crd.yaml
        kubectl apply -f crd.yaml && kubectl apply -f holiday.yaml

  - id: short-name
    phase: try
    title: Less to type
    text: |
      Under `names`, the `kind` is for files, and the `plural` and `singular` are for commands.
      Pods also answer to `po`. Add a list called `shortNames` there, and apply the CRD, so that this works:

      ```sh
      kubectl get ft
      ```
    lab: {files: [crd.yaml]}
    board: {only: [FlightTicket]}
    goals:
      - say: FlightTicket answers to `ft`
        check: "'ft' in get('customresourcedefinition/flighttickets.flights.com').status.acceptedNames.shortNames"
        sees: "file('crd.yaml').contains('shortNames') ? 'The file has shortNames, but the cluster has no ft. It must be a list, with square brackets. Is it applied?' : ''"
    done: >-
      **A CRD is an object, so you change it by applying it again.** holiday stayed as it was.
      The CRD's own name is less free: it must be the plural, a dot, and the group.
    hints:
      - It goes beside `plural`, in the same column.
      - It is a list, even with one entry.
      - "Add `shortNames: [ft]` under `plural`, then run `kubectl apply -f crd.yaml`."
    solution: |
      sed -i '/plural:/a\    shortNames: [ft]' crd.yaml
      kubectl apply -f crd.yaml
      kubectl get ft
    alternatives:
      - kubectl patch crd flighttickets.flights.com --type=merge -p '{"spec":{"names":{"shortNames":["ticket","ft"]}}}'
    mistakes:
      - "sed -i '/plural:/a\\    shortNames: [ft]' crd.yaml"
      - "sed -i '/plural:/a\\    shortNames: ft' crd.yaml && kubectl apply -f crd.yaml"

  - id: columns
    phase: try
    title: A list worth reading
    text: |
      `kubectl get ft` shows only a name and an age. Add this to `crd.yaml`, lined up with `schema`.
      Add a second column, `To`, for the destination. Apply it, and list again.

      ```yaml
      additionalPrinterColumns:
        - name: From
          type: string
          jsonPath: .spec.from
      ```
    lab: {files: [crd.yaml]}
    board: {only: [FlightTicket], fields: [spec.to]}
    goals:
      - say: A column shows where each flight leaves from
        check: >-
          get('customresourcedefinition/flighttickets.flights.com').spec.versions.exists(v, v.name == 'v1' &&
          v.additionalPrinterColumns.exists(c, c.jsonPath == '.spec.from' && c.type == 'string'))
      - say: A column shows where it goes
        check: >-
          get('customresourcedefinition/flighttickets.flights.com').spec.versions.exists(v, v.name == 'v1' &&
          v.additionalPrinterColumns.exists(c, c.jsonPath == '.spec.to' && c.type == 'string'))
        sees: >-
          'The columns read ' + get('customresourcedefinition/flighttickets.flights.com').spec.versions[0].additionalPrinterColumns.map(c, c.jsonPath + ' as ' + c.type).join(', ')
    done: >-
      **The API server draws the table,** so everyone who lists tickets gets these columns.
      AGE has gone: once you name columns, you get only those. A `date` column on `.metadata.creationTimestamp` brings it back.
    hints:
      - Each column has a heading, a type, and the path to a field.
      - Copy the three lines of `From`. The path follows the nesting in `holiday.yaml`.
      - "The second entry has `name: To`, `type: string` and `jsonPath: .spec.to`. Then run `kubectl apply -f crd.yaml`."
    solution: |
      cat >> crd.yaml <<EOF
            additionalPrinterColumns:
              - name: From
                type: string
                jsonPath: .spec.from
              - name: To
                type: string
                jsonPath: .spec.to
      EOF
      kubectl apply -f crd.yaml
      kubectl get ft
    alternatives:
      - |
        kubectl patch crd flighttickets.flights.com --type=json -p '[{"op":"add","path":"/spec/versions/0/additionalPrinterColumns","value":[
          {"name":"TO","type":"string","jsonPath":".spec.to"},{"name":"FROM","type":"string","jsonPath":".spec.from"},
          {"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}]}]'
    mistakes:
      - |
        echo '      additionalPrinterColumns: [{name: From, type: string, jsonPath: .spec.from}, {name: To, type: string, jsonPath: .to}]' >> crd.yaml
        kubectl apply -f crd.yaml && kubectl get ft

  - id: second-version
    phase: try
    title: A second version
    text: >-
      An old booking script sends `flights.com/v1beta1`. Copy the whole `v1` entry under `versions`, and name the copy `v1beta1`.
      `served` says whether clients may use a version. `storage` picks the one that is written to [[etcd]].
      Serve both, keep storing `v1`, and apply.
    lab: {files: [crd.yaml]}
    board: {only: [FlightTicket]}
    goals:
      - say: A ticket is accepted as `v1beta1`, and still as `v1`
        check: stored('probes/beta.yaml').spec.to == 'Oslo' && accepts('probes/good.yaml')
        sees: "file('crd.yaml').split('storage: true').size() > 2 ? 'Two versions in the file say storage: true, and only one may' : 'Served: ' + get('customresourcedefinition/flighttickets.flights.com').spec.versions.filter(v, v.served).map(v, v.name).join(', ')"
      - say: Tickets are stored as `v1`
        then: true
        check: get('customresourcedefinition/flighttickets.flights.com').spec.versions.exists(v, v.name == 'v1' && v.storage)
        sees: "'Stored as ' + get('customresourcedefinition/flighttickets.flights.com').spec.versions.filter(v, v.storage)[0].name"
    done: >-
      **Any number may be served, and exactly one is the [[storage version]].**
      Each version has its own schema and columns, which is why you copied them.
    hints:
      - Copy from the line with the version's name to the end of the file, and paste it below.
      - Exactly one version may be marked for storage. With two, you get a very long error.
      - "In the copy, set `name: v1beta1` and `storage: false`. Then run `kubectl apply -f crd.yaml`."
    solution: |
      sed -n '/name: v1$/,$p' crd.yaml > /tmp/copy
      sed 's/v1$/v1beta1/; s/storage: true/storage: false/' /tmp/copy >> crd.yaml
      kubectl apply -f crd.yaml
    alternatives:
      - |
        kubectl get crd flighttickets.flights.com -o json |
          jq '.spec.versions = [.spec.versions[0] + {name: "v1beta1", storage: false}] + .spec.versions' | kubectl replace -f -
    mistakes:
      - |
        sed -n '/name: v1$/,$p' crd.yaml | sed 's/v1$/v1beta1/' > /tmp/copy
        cat crd.yaml /tmp/copy | kubectl apply -f -
      - |
        sed -n '/name: v1$/,$p' crd.yaml | sed 's/v1$/v1beta1/' > /tmp/copy
        sed 's/storage: true/storage: false/' crd.yaml | cat - /tmp/copy | kubectl apply -f -
      - |
        sed -n '/name: v1$/,$p' crd.yaml | sed 's/v1$/v1beta1/; s/true/false/' > /tmp/copy
        cat crd.yaml /tmp/copy | kubectl apply -f -

  - id: read-as-beta
    phase: predict
    title: What does the script see?
    text: >-
      You created holiday as `v1`, before `v1beta1` existed. Now the old script lists tickets at the `v1beta1` address.
      What does it get?
    fresh: true
    board: {only: [FlightTicket]}
    predict:
      run: kubectl get --raw /apis/flights.com/v1beta1/flighttickets | jq '.items[] | .metadata.name, .apiVersion'
      options:
        - id: empty
          say: An empty list
          check: failed == '' && !output.contains('"holiday"')
          feedback: >-
            **It got holiday, marked `v1beta1`.** Versions are not separate shelves. They are views of the same stored objects,
            and the API server answers in the one that you ask for.
        - id: as-written
          say: holiday, marked `v1`
          check: output.contains('"flights.com/v1"')
          feedback: >-
            **It came marked `v1beta1`.** holiday is stored as `v1`, but the API server answers in the version that you ask for.
            Here it changed only the `apiVersion` line.
        - id: as-asked
          say: holiday, marked `v1beta1`
          right: true
          check: output.contains('"holiday"') && output.contains('"flights.com/v1beta1"')
          feedback: >-
            **One object, two views.** The API server changed only the `apiVersion` line.
            If the versions named their fields differently, you would need a [[webhook]] to translate.
        - id: error
          say: An error, since nothing converts it
          check: failed == 'prediction'
          feedback: >-
            **It got holiday, marked `v1beta1`.** By default the API server converts by changing only the `apiVersion` line.
            You need a [[webhook]] to translate only when the fields differ.
    hints:
      - How many copies of holiday are in etcd?
      - "`storage` is about etcd, and `served` is about clients."
      - The script understands only the version that it asked for.

  - id: scope
    phase: predict
    title: One more edit
    text: >-
      Tickets live in a [[namespace]], because the CRD's [[scope]] is `Namespaced`. You would now like one list for the whole company.
      You change it to `Cluster`, and apply. What becomes of holiday?
    fresh: true
    board: {only: [FlightTicket], fields: [metadata.namespace]}
    predict:
      run: sed 's/Namespaced/Cluster/' crd.yaml | kubectl apply -f -
      fails: true
      options:
        - id: moves
          say: It moves out of its namespace
          check: objects('flighttickets', '', '').exists(t, !('namespace' in t.metadata))
          feedback: >-
            **The edit was refused.** The namespace is part of each ticket's address, and the API server never moves objects.
            To change the scope you must delete the CRD, which deletes every ticket.
        - id: refused
          say: Nothing, as the edit is refused
          right: true
          check: output.contains('field is immutable') && found('flightticket/holiday')
          feedback: >-
            **The scope is fixed for good,** like the group, kind and plural. To change one you must delete the CRD,
            which deletes every ticket. Choose those four with care.
        - id: stays
          say: It stays, and only new tickets differ
          check: get('customresourcedefinition/flighttickets.flights.com').spec.scope == 'Cluster' && found('flightticket/holiday')
          feedback: >-
            **The edit was refused.** A kind has one scope for all its objects, and it is fixed when the CRD is made.
            To change it you must delete the CRD, which deletes every ticket.
        - id: deleted
          say: It is deleted
          check: objects('flighttickets', '', '').size() == 0
          feedback: >-
            **The edit was refused, and holiday is safe.** The scope is fixed when the CRD is made.
            The only way round is to delete the CRD, and that would delete holiday.
    hints:
      - Your other edits left the address of holiday as it was.
      - Its namespace is part of that address.
      - Some fields of a CRD cannot be changed.

  - id: recap
    phase: recap
    title: What goes in a CRD
    text: |
      - **Fixed for good:** the group, kind, plural and [[scope]].
      - **Free to add:** short names, columns, fields and versions.
      - Every version needs a [[schema]]. Any number are served, and one is the [[storage version]].

      The cluster can now describe your kind to anyone who asks.
    board: {only: [FlightTicket]}
    buttons:
      - id: explain
        label: Ask what a ticket holds
        run: kubectl explain ft.spec
        optional: true
    remember:
      - {run: kubectl explain crd.spec.versions, does: Look up what goes in a CRD}
    deeper: |
      The format that needed no schema was `apiextensions.k8s.io/v1beta1`, which Kubernetes 1.22 removed.
      Most projects do not write CRDs by hand: [controller-gen](https://book.kubebuilder.io/reference/generating-crd) makes them from Go types.

      Kubernetes' own pages cover
      [writing a CRD](https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/) and
      [its versions](https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definition-versioning/).

      Your two files work unchanged on a real [kind](https://kind.sigs.k8s.io/) cluster:

      ```
      kind create cluster
      kubectl apply -f crd.yaml
      kubectl wait --for=condition=Established crd/flighttickets.flights.com
      kubectl apply -f holiday.yaml
      kubectl get ft
      kubectl get flighttickets.v1beta1.flights.com holiday -o yaml
      ```

review:
  - id: no-schema
    step: refused
    ask: A CRD has a group, names, a scope, and a version that is served and stored. It has nothing else. What happens when you apply it?
    right: It is refused, because the version has no schema
    wrong: [It is accepted and its objects may hold any field, It is accepted but its objects are refused]
    why: In `apiextensions.k8s.io/v1`, every version needs `schema.openAPIV3Schema`.
  - id: two-versions
    step: read-as-beta
    ask: A CRD serves `v1` and `v2`, and stores `v1`. You create an object as `v2`. Where can it be read?
    right: At both versions
    wrong: [Only at `v2`, Only at `v1`]
    why: Versions are views of the same stored objects.
  - id: fixed
    step: scope
    ask: Which of these can you change on a CRD that is in use?
    right: Its short names
    wrong: [Its scope, Its plural]
    why: The scope, group and plural are part of each object's address. They are fixed, and so is the kind.
  - id: crd-name
    step: short-name
    ask: A CRD has the group `zoo.io`, the kind `Wolf` and the plural `wolves`. What must its `metadata.name` be?
    right: "`wolves.zoo.io`: the plural, a dot, and the group."
