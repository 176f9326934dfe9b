title: Stored is not running
summary: Everything applied without an error, and there is no database. Find the missing part.
minutes: 7
learn:
  - how to tell whether a file really installs an operator
  - which jobs are the API server's, and which need a controller
  - what the words created and Ready prove

steps:
  - id: no-errors
    phase: problem
    title: No errors, and no database
    text: >-
      A colleague sends you two files: "The first installs the database operator. The second asks it for a database."
      Apply both, and wait for the database.
    board: {only: [Database]}
    buttons:
      - id: apply
        label: Apply both files
        run: |
          kubectl apply -f database-operator.yaml
          kubectl apply -f orders.yaml
      - id: wait
        label: Wait until it is ready
        run: kubectl wait --for=condition=Ready database/orders --timeout=30s
        fails: true
    notes:
      - when: failed == 'wait' && !serves('Database')
        say: "**There is nothing to wait for yet.** Apply the files first."
      - when: done && output.contains('database.example.com/orders')
        say: "**Both files went in.** Now wait for the database."
    done: >-
      **"created" twice, and then silence.** orders has not failed. It has no [[status]] at all,
      which suggests that nothing has even looked at it. Press orders on the board to see how far it got.

  - id: look-inside
    phase: watch
    title: What is in the file?
    text: |
      A file's name proves nothing. An [[operator]] is a program, so its file must hold something that runs a pod, usually a Deployment.
      Look through `database-operator.yaml`, or list what it would create:

      ```sh
      kubectl create -f database-operator.yaml --dry-run=client -o name
      ```
    lab: {files: [database-operator.yaml]}
    board: {only: [Database]}
    goals:
      - id: kind
        say: The file holds one object. What is its kind?
        answer: "[get('customresourcedefinition/databases.example.com').kind, 'crd', 'a crd', 'custom resource definition', 'customresourcedefinition.apiextensions.k8s.io']"
        lookup: grep '^kind:' database-operator.yaml
    notes:
      - when: "!done && reply.startsWith('database')"
        say: "**Database is what the file describes.** The object's own kind is on the `kind` line that is not indented."
    done: >-
      **It is a [[CRD]], and nothing else.** It has no Deployment, no image and no code.
      The cluster learnt to store Databases, and nothing was installed to run one.
    hints:
      - Every object states its kind near its top.
      - There are two `kind` lines. The indented one is a name that the file defines.
      - It is the line under `apiVersion`.

  - id: say-it-is-ready
    phase: predict
    title: Write the status yourself
    text: >-
      Your release is stuck until orders reports Ready. There is still no operator, and no pod.
      As the cluster's administrator, you write this [[condition]] into its status, by the same route that a controller uses. What happens?
    show: {file: ready.yaml}
    fresh: true
    board: {only: [Database]}
    predict:
      run: |
        kubectl patch database orders --subresource=status --type=merge --patch-file ready.yaml
        sleep 30
        kubectl get databases
        kubectl get pods
      options:
        - id: refused
          say: It is refused, since no pod is running
          check: failed == 'prediction'
          feedback: >-
            **It was accepted, and orders says Ready.** The API server checks who may write, and whether the shape fits the schema.
            It has no idea what Ready means for a Database.
        - id: believed
          say: orders says Ready, with nothing behind it
          right: true
          check: ready(get('database/orders')) && objects('pods').size() == 0
          feedback: >-
            **Ready, with no pods.** A status is stored data too. It is worth only as much as whoever wrote it,
            and your release would now go ahead with no database.
        - id: corrected
          say: It is accepted, then Kubernetes corrects it
          check: failed == '' && !ready(get('database/orders'))
          feedback: >-
            **Nobody corrected it.** A Deployment's status would be put right, because it has a controller.
            No built-in controller keeps a Database's status.
        - id: starts
          say: Kubernetes starts the pods to match
          check: objects('pods').size() > 0
          feedback: >-
            **No pod started, and orders says Ready.** Writing a field never runs anything by itself.
            It takes a controller to read it, and this kind has none.
    hints:
      - What does the API server check before it stores something?
      - Who here knows what a Database is meant to do?
      - A status is stored like any other data, and nobody else is writing this one.

  - id: missing-half
    phase: try
    title: Install the missing half
    text: |
      The project's `deploy` folder has three more files. Their names do not help.
      Find the one that runs a [[controller]], and apply it. Watch the status of orders.

      ```sh
      grep '^kind:' deploy/*
      ```
    setup: |
      mkdir -p deploy
      curl -s https://oplab.example/database/crds.yaml > deploy/install.yaml
      curl -s https://oplab.example/database/operator.yaml > deploy/manager.yaml
      sed s/orders/example/ orders.yaml > deploy/run.yaml
    lab: {}
    board: {only: [Database], children: true}
    goals:
      - say: An operator's pod is running
        check: objects('pods', 'app=database-operator', '').exists(p, ready(p))
      - say: orders is Ready, with two pods behind it
        check: ready(get('database/orders')) && get('deployment/orders').status.readyReplicas == 2 && get('database/orders').status.readyReplicas == 2
        sees: string(objects('pods', 'app.kubernetes.io/instance=orders').filter(p, ready(p)).size()) + ' of its pods are ready'
    notes:
      - when: "!done && found('database/example') && !found('deployment/database-operator', 'database-system')"
        say: "**That was one more Database.** Now two are stored, and neither runs. Which file has a Deployment?"
    done: >-
      **You did not have to apply orders again.** The operator found it waiting, built what it asks for,
      and wrote over your status with what it really saw.
    hints:
      - Run the `grep`. It lists the kinds in each file.
      - A CRD and a Database are both only data. Which kind makes pods?
      - "`deploy/manager.yaml` has a Deployment, and its permissions. Apply it with `kubectl apply -f`."
    solution: kubectl apply -f deploy/manager.yaml
    alternatives:
      - kubectl apply -f deploy/
    mistakes:
      - kubectl apply -f deploy/install.yaml
      - kubectl apply -f deploy/run.yaml
      - kubectl create deployment orders --image=postgres:17 --replicas=2

  - id: whose-job
    phase: try
    title: Whose job is it?
    text: >-
      You have seen a Database without its controller, and with it. Sort these jobs.
      The [[API server]] does its share with only the CRD installed.
    sort:
      boxes:
        - {id: api-server, title: The API server, emblem: crd}
        - {id: controller, title: The controller, emblem: loop}
      cards:
        - {id: refuse, text: "Refuse replicas: 50", box: api-server, why: "**The schema's maximum is 9,** and the API server enforces it. The controller never sees a refused write."}
        - {id: pods, text: Make the Deployment for orders, box: controller, why: "**Only the controller knows** that a Database needs a Deployment. The CRD does not say so."}
        - {id: list, text: Answer kubectl get db, box: api-server, why: "**kubectl talks only to the API server.** You listed orders before any controller existed."}
        - {id: ready, text: Decide that orders is Ready, box: controller, why: "**The controller looks, and reports.** The API server stores whatever status it is given, as it did yours."}
        - {id: default, text: Fill in a missing replicas, box: api-server, why: "**The default is in the schema,** so the API server fills it in as the object arrives."}
        - {id: replace, text: Replace a deleted Service, box: controller, why: "**That is a gap between Want and See,** and only a controller looks for gaps."}
        - {id: keep, text: Keep orders in etcd, box: api-server, why: "**Only the API server talks to etcd.** A controller reads and writes through it, as you do."}
        - {id: password, text: Make up a password, box: controller, why: "**That takes code,** and a CRD has none. The controller put the password in a Secret."}
    done: >-
      **The API server checks, stores and answers. The controller acts and reports.**
      So "created" tells you only that the first half went well.
    hints:
      - Which of these worked before you installed the operator?
      - Anything written in the schema is the API server's job.
      - Refusing, filling in, keeping and answering need no controller.

  - id: four-words
    phase: try
    title: Four words that get mixed up
    text: Your colleague called a CRD "the operator", and it cost you a database. Match each word to the thing that you met.
    pairs:
      - id: crd
        prompt: CRD
        match: databases.example.com, the blank form
        why: "**The CRD** defines the kind, once for the whole cluster. It holds no code."
      - id: object
        prompt: Custom resource
        match: orders, one form filled in
        why: "**A custom resource** is one wish. It is data, whether or not anything acts on it."
      - id: controller
        prompt: Controller
        match: The loop that reads forms and acts
        why: "**The controller** is the running program. Of the parts here, only it does any work."
      - id: operator
        prompt: Operator
        match: The blank form and its loop, together
        why: "**An operator** is the package: a CRD, and a controller that knows how to run that application."
    done: >-
      **Two are data, one is a program, and one is the package.** People also say "the operator" for just the controller's pod.
      If there is no such pod, there is no operator.
    hints:
      - Two of the four are stored objects. Which is the definition?
      - A ReplicaSet has a controller, but nobody calls it an operator.
      - The operator is the one made of two parts.

  - id: recap
    phase: recap
    title: Three questions
    text: |
      When a custom resource does nothing, ask:

      1. Is the kind known? That is the [[CRD]].
      2. Is the object stored? That is the [[custom resource]].
      3. Is a pod acting on it? That is the [[controller]].

      kubectl reports an error for the first two, and none for the third. Switch the controller off, and see how little changes.
    board: {only: [Database]}
    switches:
      - id: controller
        label: The controller runs
        isOn: get('deployment/database-operator', 'database-system').spec.replicas > 0
        turnOn: kubectl scale deployment database-operator -n database-system --replicas=1
        turnOff: kubectl scale deployment database-operator -n database-system --replicas=0
    buttons:
      - id: list
        label: List the Databases
        run: kubectl get databases
        optional: true
    remember:
      - {run: kubectl create -f database-operator.yaml --dry-run=client -o name, does: List the objects in a file before installing}
    deeper: |
      Many projects ship their CRDs in a file of their own, so it is easy to install only that half.
      Kubernetes' own pages cover
      [custom controllers](https://kubernetes.io/docs/concepts/extend-kubernetes/api-extension/custom-resources/#custom-controllers) and
      [the operator pattern](https://kubernetes.io/docs/concepts/extend-kubernetes/operator/).

      The Database operator exists only here. On a real [kind](https://kind.sigs.k8s.io/) cluster, cert-manager shows the same two halves:

      ```
      kind create cluster
      from=https://github.com/cert-manager/cert-manager/releases/latest/download
      kubectl apply -f $from/cert-manager.crds.yaml
      kubectl wait --for=condition=Established crd --all
      echo '{"apiVersion":"cert-manager.io/v1","kind":"Issuer","metadata":{"name":"mine"},"spec":{"selfSigned":{}}}' | kubectl apply -f -
      kubectl get issuer mine
      kubectl apply -f $from/cert-manager.yaml
      kubectl get issuer mine --watch
      ```

      READY is blank until the controller runs.

review:
  - id: created
    step: no-errors
    ask: You apply a custom resource, and kubectl says "created". What does that prove?
    right: The API server accepted it and stored it
    wrong: [An operator has accepted it, What it asks for is being started]
    why: kubectl talks only to the API server, which says the same whether or not a controller exists.
  - id: status
    step: say-it-is-ready
    ask: A custom resource's status says Ready. Who has checked that this is true?
    right: Only whoever wrote the status
    wrong: [The API server when it stored the status, A built-in controller that checks every kind]
    why: A status is stored data. The API server checks its shape, and not its truth.
  - id: real-operator
    step: look-inside
    ask: A file is called `operator.yaml`. What do you look for in it, to know that it installs more than a kind?
    right: Something that runs a pod, usually a Deployment. CRDs alone run nothing.
