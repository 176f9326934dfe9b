title: A custom API
summary: See the address that a CRD opens on the API server, and use it with and without kubectl's help.
minutes: 8
learn:
  - what a CRD adds to the API server
  - how to work out the address of any custom kind
  - how a definition differs from its objects
setup: |
  kubectl create namespace billing
terms:
  - term: endpoint
    means: An address on the API server for one kind. GET reads objects there, POST creates one, and PUT, PATCH and DELETE act on one by name.

steps:
  - id: no-address
    phase: problem
    title: Nothing at that address
    text: >-
      Your team's dashboard must list Databases. It has no kubectl, and needs none: the [[API server]] is a web server,
      with an address for each kind. `--raw` requests an address exactly as written. Try two.
    board: {only: [Database]}
    buttons:
      - id: deployments
        label: Ask for Deployments
        run: kubectl get --raw /apis/apps/v1/namespaces/default/deployments
      - id: databases
        label: Ask for Databases
        run: kubectl get --raw /apis/example.com/v1/namespaces/default/databases
        fails: true
    done: >-
      **An empty list, and a 404.** There are no Deployments here, but there is a place for them.
      For Databases, even the place is missing.

  - id: open-it
    phase: watch
    title: Open the address
    text: >-
      This [[CRD]] defines the kind Database. Apply it, then send the same request again.
    show: {file: crd.yaml, mark: ["group:", "plural:", "name: v1"]}
    board: {only: [Database]}
    buttons:
      - id: crd
        label: Apply the CRD
        run: kubectl apply -f crd.yaml
      - id: databases
        label: Ask for Databases again
        run: kubectl get --raw /apis/example.com/v1/namespaces/default/databases
    notes:
      - when: failed == 'databases' && !serves('Database')
        say: "**Still a 404.** Apply the CRD first."
      - when: output.contains('customresourcedefinition')
        say: "**Database is on the shelf.** Now ask for the address again."
    done: >-
      **The address answers.** The API server opened a new [[endpoint]], with no restart and no new code.
      Its list is empty: a definition is a blank form, and nobody has filled one in.

  - id: parts
    phase: try
    title: Take the address apart
    text: |
      Match each part of this address to where it comes from. It is the address of one Database.

      ```
      /apis/example.com/v1
        /namespaces/default
        /databases/orders
      ```
    pairs:
      - id: group
        prompt: example.com
        match: The CRD's group
        why: "**example.com** is the [[API group]]. It keeps your Database apart from anyone else's."
      - id: version
        prompt: v1
        match: One of the CRD's versions
        why: "**v1** is the version. Joined to the group, it is the `apiVersion` at the top of a Database's file."
      - id: namespace
        prompt: default
        match: The object's namespace
        why: "**default** is the [[namespace]] that this one object lives in. The CRD does not mention it."
      - id: plural
        prompt: databases
        match: The CRD's plural
        why: "**databases** is the plural. The kind, Database, goes in files and never in the address."
      - id: name
        prompt: orders
        match: The object's name
        why: "**orders** names one object. Leave it off, and you have the address of the list."
    done: >-
      **The CRD gives the group, version and plural.** The object gives the namespace and name.
      Every custom kind follows this pattern.
    hints:
      - Three parts were marked in the CRD. The other two belong to one object.
      - The address runs from the widest thing to the narrowest.
      - The order is group, version, namespace, plural, name.

  - id: post-one
    phase: try
    title: Fill in the form
    text: >-
      Send this object to the list's address, as the dashboard would. Then read it back with everyday kubectl.
    show: {file: orders.json}
    board: {only: [Database], fields: [spec.engine]}
    buttons:
      - id: post
        label: POST it to the address
        run: kubectl create -f orders.json --raw /apis/example.com/v1/namespaces/default/databases > /dev/null
      - id: get
        label: Get it, and describe it
        run: |
          kubectl get databases
          kubectl describe database orders | tail -4
      - id: request
        label: See which address kubectl called
        run: kubectl get databases -v=6 2>&1 | grep -o '/apis/[^?]*databases'
    notes:
      - when: failed == 'post' && found('database/orders')
        say: "**orders is there already.** A POST creates, and each name can be used once in a namespace."
      - when: failed != '' && !found('database/orders')
        say: "**There is nothing to read yet.** POST the object first."
    done: >-
      **kubectl calls the same address.** It has no code for Databases: it asks the API server which kinds exist.
      orders is now a [[custom resource]], kept in [[etcd]] with all the built-in objects.

  - id: another-namespace
    phase: predict
    title: Another team wants one
    text: >-
      You applied the CRD while working in the namespace `default`. Another team works in `billing`, and has applied no CRD.
      They create a Database there, called `invoices`. What happens?
    fresh: true
    board: {only: [Database], fields: [metadata.namespace]}
    predict:
      run: |
        kubectl apply -n billing -f invoices.yaml
        kubectl get databases -A
        kubectl get crds -o name
      options:
        - id: refused
          say: It is refused until billing has the CRD too
          check: "!objects('databases', '', '').exists(d, d.metadata.name == 'invoices')"
          feedback: >-
            **It was stored in billing.** A CRD is in no namespace, so one definition serves the whole cluster.
            Its `scope: Namespaced` speaks of the Databases, not of the CRD.
        - id: stored
          say: It is stored in billing
          right: true
          check: found('database/invoices', 'billing') && objects('customresourcedefinitions').size() == 1
          feedback: >-
            **One definition, two objects.** A CRD is in no namespace, so it serves the whole cluster.
            That also means that a change to it reaches every team.
        - id: beside
          say: It is stored in default, beside the CRD
          check: found('database/invoices')
          feedback: >-
            **It was stored in billing.** Objects are not kept inside their CRD, which is in no namespace at all.
            One definition serves the whole cluster.
    hints:
      - Which parts of the address came from the CRD?
      - The namespace was not one of them.
      - A CRD belongs to the whole cluster.

  - id: close-it
    phase: try
    title: Close the address
    text: >-
      The CRD says `served: true` for v1. Switch that off, and ask for the Databases.
      Then switch it on, and see whether they survived.
    board: {only: [Database], fields: [metadata.namespace]}
    switches:
      - id: served
        label: v1 is served
        isOn: get('customresourcedefinition/databases.example.com').spec.versions[0].served
        turnOn: kubectl apply -f crd.yaml
        turnOff: "sed 's/served: true/served: false/' crd.yaml | kubectl apply -f -"
    buttons:
      - id: list
        label: Ask for all Databases
        run: kubectl get --raw /apis/example.com/v1/databases | jq -r '.items[].metadata.name'
        optional: true
    goals:
      - say: v1 is switched off
        check: "!get('customresourcedefinition/databases.example.com').spec.versions[0].served"
        once: true
      - say: v1 is on again, with the same orders
        then: true
        check: get('customresourcedefinition/databases.example.com').spec.versions[0].served && !isNew(get('database/orders'))
    notes:
      - when: "!get('customresourcedefinition/databases.example.com').spec.versions[0].served"
        say: "**The address is a 404 again,** so the board has lost sight of them too. Are they gone? Ask, and then switch it back on."
    done: >-
      **Both Databases are still there.** The address is only a door, and they were in [[etcd]] all along.
      Deleting the CRD is different: that deletes its objects too.
    hints:
      - The switch edits one line of the CRD.
      - It has to go both ways.
      - Turn **v1 is served** off, and then on.
    solution: |
      sed 's/served: true/served: false/' crd.yaml | kubectl apply -f -
      sleep 5
      kubectl apply -f crd.yaml
      kubectl get databases -A
    alternatives:
      - |
        kubectl patch crd databases.example.com --type=json -p '[{"op":"replace","path":"/spec/versions/0/served","value":false}]'
        sleep 2
        kubectl patch crd databases.example.com --type=json -p '[{"op":"replace","path":"/spec/versions/0/served","value":true}]'
    mistakes:
      - "sed 's/served: true/served: false/' crd.yaml | kubectl apply -f -"
      - kubectl delete -f crd.yaml && sleep 2 && kubectl apply -f crd.yaml

  - id: your-address
    phase: try
    title: Work one out
    text: |
      Someone has installed another CRD, which is open in the editor. The dashboard needs its BackupPolicy `nightly`,
      in the namespace `billing`. What is that object's address?

      You can test an address in the terminal, like this:

      ```sh
      kubectl get --raw /apis/example.com/v1/namespaces/default/databases/orders
      ```
    setup: |
      kubectl apply -f crd.yaml -f policies.yaml
      kubectl apply -n billing -f nightly.yaml
    lab: {files: [policies.yaml]}
    board: {only: [BackupPolicy], fields: [metadata.namespace]}
    goals:
      - id: address
        say: The address of nightly, from `/apis`
        answer: >-
          cel.bind(s, get('customresourcedefinition/backuppolicies.vault.example.org').spec,
          cel.bind(path, 'apis/' + s.group + '/' + s.versions[0].name + '/namespaces/billing/' + s.names.plural + '/nightly',
          ['/' + path, path, '/' + path + '/', 'kubectl get --raw /' + path]))
        lookup: kubectl get backuppolicy nightly -n billing -v=6 2>&1 | grep -o '/apis/.*/nightly'
    notes:
      - when: "!done && reply.contains('backuppolicy')"
        say: "**That is the kind.** An address uses the plural."
      - when: "!done && reply.contains('/v1/')"
        say: "**This CRD has no v1.** Look under `versions`."
      - when: "!done && reply.contains('/default/')"
        say: "**nightly is not in default.** Its namespace is `billing`."
      - when: "!done && reply != '' && !reply.contains('/namespaces/')"
        say: "**The namespace is missing.** It follows the version, after the word `namespaces`."
      - when: "!done && reply.endsWith('backuppolicies')"
        say: "**That is the address of the list.** Add the object's name."
    done: >-
      **Three lines of a CRD were enough.** With the group, version and plural, any program can reach a kind
      that it has never met.
    hints:
      - Find `group`, `plural` and the version's `name` in `policies.yaml`.
      - The pattern is `/apis/GROUP/VERSION/namespaces/NAMESPACE/PLURAL/NAME`.
      - It starts with `/apis/vault.example.org/v1beta2/namespaces/billing/`.

  - id: recap
    phase: recap
    title: A definition is an address
    text: |
      - A [[CRD]] opens an [[endpoint]], built from its group, version and plural. Nothing restarts.
      - There is one definition for the whole cluster, and any number of [[custom resources|custom resource]], kept in [[etcd]].
      - kubectl, dashboards and operators all use that same address.
    board: {only: [Database, BackupPolicy]}
    buttons:
      - id: definitions
        label: List the definitions
        run: kubectl get crds -o custom-columns=NAME:.metadata.name
        optional: true
      - id: objects
        label: List one kind's objects
        run: kubectl get databases -A
        optional: true
    remember:
      - {run: kubectl get --raw /apis/example.com/v1/namespaces/default/databases, does: "Request a kind by group, version and plural"}
    deeper: |
      Leave out `namespaces/NAME` to list every namespace. A kind whose [[scope]] is `Cluster` never has that part.
      The oldest built-in kinds, such as Pod, have no group, and are under `/api/v1`.

      Kubernetes' own pages cover [the API's addresses](https://kubernetes.io/docs/reference/using-api/api-concepts/#resource-uris) and
      [custom resources](https://kubernetes.io/docs/concepts/extend-kubernetes/api-extension/custom-resources/).

      On a real [kind](https://kind.sigs.k8s.io/) cluster, save this lesson's CRD as `crd.yaml`, and use plain curl.
      `kubectl proxy` signs in for it:

      ```
      kind create cluster
      kubectl proxy &
      sleep 2
      curl localhost:8001/apis/example.com/v1/namespaces/default/databases
      kubectl apply -f crd.yaml
      kubectl wait --for=condition=Established crd/databases.example.com
      curl localhost:8001/apis/example.com/v1/namespaces/default/databases
      ```

review:
  - id: address
    step: your-address
    ask: A CRD has the group `zoo.io`, the version `v2`, the kind `Wolf` and the plural `wolves`. Which address lists them in the namespace `north`?
    right: "`/apis/zoo.io/v2/namespaces/north/wolves`"
    wrong: ["`/apis/zoo.io/v2/namespaces/north/Wolf`", "`/apis/namespaces/north/zoo.io/v2/wolves`"]
    why: The order is group, version, namespace, plural. The kind is never in the address.
  - id: one-definition
    step: another-namespace
    ask: Three teams want Databases, each in its own namespace. How many CRDs does the cluster need?
    right: One
    wrong: [One for each namespace, One for each Database]
    why: A CRD is in no namespace. Only its objects are.
  - id: where-kept
    step: post-one
    ask: What has to restart before a new CRD works, and where are its objects kept?
    right: Nothing restarts. The API server keeps them in etcd, with the built-in objects.
