title: The tour
summary: Teach a cluster a new kind, try to get rid of a pod, and set up a database that repairs itself.
minutes: 10
learn:
  - what a CRD adds, and what it does not
  - how a controller heals a gap
  - why an operator is both
setup: kubectl create namespace argocd

steps:
  - id: unknown-kind
    phase: problem
    title: Ask for something new
    text: >-
      A colleague hands you this file for Argo CD, a deployment tool.
      Send it to the [[API server]] of a brand-new cluster.
    show: {file: guestbook.yaml, mark: ["kind:"]}
    buttons:
      - id: application
        label: Apply the file
        run: kubectl apply -f guestbook.yaml
        fails: true
    done: >-
      **The file is fine.** This cluster has never heard of the [[kind]] Application,
      so it has nowhere to keep one.

  - id: teach-a-kind
    phase: watch
    title: Teach the cluster a kind
    text: >-
      The API server keeps a shelf of the kinds it knows. A CustomResourceDefinition, or [[CRD]], adds one.
      Apply Argo CD's, watch the shelf, then try the file again.
    board: {only: [Application]}
    buttons:
      - id: crd
        label: Apply the CRD
        run: kubectl apply -f https://oplab.example/argo-cd/application-crd.yaml
      - id: application
        label: Apply the file again
        run: |
          kubectl apply -f guestbook.yaml
          kubectl get applications -n argocd
    goals:
      - say: The cluster knows the kind Application
        check: learned('Application')
      - say: guestbook is stored
        check: found('application/guestbook', 'argocd')
    notes:
      - when: failed == 'application' && !serves('Application')
        say: "**The same refusal.** The shelf has no tab for Application yet. The CRD has to come first."
    done: >-
      **Stored, and that is all.** guestbook is now a [[custom resource]]. Its status columns are blank
      and no pod has started, because nothing here watches that kind.
    hints:
      - An object can be stored only under a tab that is on the shelf.
      - The CRD is what adds the tab.
      - Press **Apply the CRD**, then **Apply the file again**.
    alternatives:
      - kubectl apply --server-side -f https://oplab.example/argo-cd/crds.yaml && kubectl create -f guestbook.yaml
    mistakes:
      - kubectl apply -f guestbook.yaml
      - kubectl apply -f https://oplab.example/argo-cd/application-crd.yaml

  - id: sort-kinds
    phase: watch
    title: Built in, or taught?
    text: Every new cluster knows some kinds. The rest arrive with a [[CRD]].
    sort:
      boxes:
        - {id: built-in, title: Built in, emblem: built-in, holds: serves(card) && !learned(card)}
        - {id: taught, title: Taught by a CRD, emblem: crd, holds: learned(card) || !serves(card)}
      cards:
        - {id: pod, text: Pod, box: built-in, why: "**Pod** is in every cluster. It is the thing that runs containers."}
        - {id: application, text: Application, box: taught, why: "**Application** is Argo CD's. The cluster refused it until you applied the CRD."}
        - {id: certificate, text: Certificate, box: taught, why: "**Certificate** comes with cert-manager. Kubernetes itself keeps certificates in Secrets."}
        - {id: deployment, text: Deployment, box: built-in, why: "**Deployment** is in every cluster, and so is the controller that acts on it."}
        - {id: cluster, text: Cluster, box: taught, why: "**Cluster** sounds built in, but is not. CloudNativePG uses it for a PostgreSQL database."}
        - {id: service, text: Service, box: built-in, why: "**Service** is in every cluster. It gives a set of pods one steady address."}
        - {id: prometheus, text: Prometheus, box: taught, why: "**Prometheus** comes with the Prometheus Operator. Each one asks for a monitoring server."}
        - {id: lease, text: Lease, box: built-in, why: "**Lease** is little known, but in every cluster. Programs hold one to say who is in charge."}
    done: >-
      **You cannot tell by the name.** Once taught, a kind works with kubectl like any other.
      `kubectl get crds` lists the taught ones.
    hints:
      - Half of the cards are built in.
      - A kind that belongs to one product is always taught.
      - Lease is built in, and Cluster is not.

  - id: self-heal
    phase: try
    title: Try to get rid of a pod
    text: >-
      The Deployment `shop` asks for three pods, and a [[controller]] counts them.
      Delete one, and watch the dial.
    setup: kubectl create deployment shop --image=nginx:1.29 --replicas=3
    board: {only: [Deployment/shop], nodes: true}
    goals:
      - say: Delete a pod, and see it replaced
        check: >-
          objects('pods', 'app=shop').filter(p, ready(p)).size() == 3 &&
          objects('pods', 'app=shop').filter(p, ready(p) && isNew(p)).size() > 0
        sees: string(objects('pods', 'app=shop').filter(p, ready(p)).size()) + ' of 3 pods are running'
        once: true
    notes:
      - when: objects('nodes').filter(n, has(n.spec.unschedulable)).size() == 2
        say: >-
          **Nowhere to run.** The controller still makes three pods, but no node can take them, so they stay Pending.
          Reopen a worker.
      - when: objects('nodes').exists(n, has(n.spec.unschedulable))
        say: >-
          **Evicted pods are replaced like deleted ones.** Now reopen the worker, or close the other one too.
      - when: >-
          done && objects('pods', 'app=shop').size() == 3 &&
          objects('pods', 'app=shop').all(p, p.spec.nodeName == objects('pods', 'app=shop')[0].spec.nodeName)
        say: >-
          **No pod moves back.** The controller wants three and sees three, so there is no gap.
          Only a new pod would be given the empty worker.
    done: >-
      **That is a new pod, with a new name.** The controller compared Want with See and closed the gap.
      For more, **Close** a worker, which [[drains|drain]] it.
    hints:
      - The pods are the tiles on the two workers.
      - Each running pod has a bin.
      - Press one bin, and wait until three pods are running again.
    solution: kubectl delete pod $(kubectl get pods -l app=shop -o jsonpath='{.items[0].metadata.name}')
    alternatives:
      - kubectl delete pods -l app=shop
    mistakes:
      - kubectl scale deployment shop --replicas=2
      - kubectl cordon dev-worker

  - id: meet-an-operator
    phase: try
    title: Who makes these pods?
    text: >-
      To CloudNativePG, a Cluster is a PostgreSQL database. This one has three instances.
      You apply its CRD, then this file. Who makes the three pods?
    show: {file: ledger.yaml, mark: ["instances:", "size:"]}
    fresh: true
    board: {only: [Cluster]}
    predict:
      run: |
        kubectl apply --server-side -f https://oplab.example/cloudnative-pg/cluster-crd.yaml
        kubectl apply -f ledger.yaml
        sleep 60
        kubectl get pods -l cnpg.io/cluster=ledger
      options:
        - id: api-server
          say: The API server, following the CRD
          check: objects('pods').exists(p, isNew(p))
          feedback: >-
            **A minute passed, and no pod came.** A CRD lists fields. It does not say what to do with them, and the API server only stores.
            The missing piece is a controller for this kind: an [[operator]].
        - id: built-in
          say: The controller that healed `shop`
          check: objects('replicasets').exists(r, isNew(r))
          feedback: >-
            **A minute passed, and no pod came.** That controller knows only ReplicaSets and their pods.
            A new kind needs a controller of its own: an [[operator]].
        - id: nobody
          say: Nobody, until I install something more
          right: true
          check: found('cluster/ledger') && !objects('pods').exists(p, isNew(p))
          feedback: >-
            **A minute passed, and no pod came.** ledger is stored, like guestbook was.
            It needs a controller that knows PostgreSQL: an [[operator]].
    hints:
      - Think back to guestbook. What happened after it was stored?
      - Each controller watches only the kinds that it was written for.
      - This cluster has no controller for Cluster.

  - id: install-order
    phase: try
    title: What has to exist before a database can?
    text: Arrange the steps, then run them. The cluster starts clean and follows your order, right or wrong.
    from: meet-an-operator
    board: {only: [Cluster]}
    order:
      start: [operator, database, crd, build]
      cards:
        - id: crd
          text: Apply the CRDs
          run: kubectl apply --server-side -f https://oplab.example/cloudnative-pg/crds.yaml
        - id: operator
          text: Start the operator
          run: |
            kubectl apply --server-side -f https://oplab.example/cloudnative-pg/operator.yaml > /dev/null
            kubectl rollout status deployment/cnpg-controller-manager -n cnpg-system --timeout=10s
          warning: Started, then crashed
        - id: database
          text: Apply the ledger Cluster
          run: kubectl apply -f ledger.yaml
        - id: build
          text: Let the operator build it
          run: kubectl wait --for=condition=Ready cluster/ledger --timeout=2m
    goals:
      - say: ledger has three ready instances
        check: objects('pods', 'cnpg.io/podRole=instance').filter(p, ready(p)).size() == 3
    notes:
      - when: failed == 'database' && !serves('Cluster')
        say: "**Look at the shelf.** The slot for Cluster is empty, so ledger could not be stored. Which step fills that slot?"
      - when: failed == 'database'
        say: >-
          **The operator was still down** when the API server asked its [[webhook]] about ledger. It had crashed without its CRD.
          It recovers at a later restart, but ledger was already refused. What order spares it the crash?
      - when: failed == 'build' && !serves('Cluster')
        say: "**There is nothing to wait for.** The cluster does not even know the kind Cluster yet."
      - when: failed == 'build' && !found('cluster/ledger')
        say: "**There is nothing to build.** An operator acts on objects, and ledger has not been applied yet."
      - when: failed == 'build'
        say: "**Two minutes passed, and nothing happened.** ledger is stored, but no operator is running to act on it."
      - when: done && get('cluster/ledger').status.currentPrimary != 'ledger-1'
        say: >-
          **That was a failover.** With the primary gone, the operator promoted a [[replica]] to take the writes.
          No built-in controller knows how to do that.
      - when: done && order[1] == 'database'
        say: >-
          **That works too.** An operator looks at what exists, so it found ledger waiting.
          Operator first is safer: its [[webhook]] then checks the object before it is stored.
    done: >-
      **Kind, controller, object.** The operator built one instance at a time, in the order PostgreSQL needs.
      Delete any pod to see it heal, even the primary.
    hints:
      - Run it as it is. The error says what was missing.
      - Both the operator and ledger need the kind Cluster to exist.
      - The CRD comes first, and the waiting comes last.

  - id: operator-gone
    phase: predict
    title: Now take the operator away
    text: >-
      We deleted the operator's Deployment. The database is still up.
      Next, its [[replica]] `ledger-3` is deleted. What happens?
    fresh: true
    setup: kubectl delete deployment cnpg-controller-manager -n cnpg-system
    board: {only: [Cluster]}
    predict:
      run: |
        kubectl delete pod ledger-3
        sleep 60
        kubectl get cluster ledger -o custom-columns=READY:.status.readyInstances,STATUS:.status.phase
      options:
        - id: replaced
          say: Kubernetes replaces it, like a `shop` pod
          check: found('pod/ledger-3')
          feedback: >-
            **It stayed gone.** `shop` has a [[ReplicaSet]] to count its pods. These belong to ledger, and only the operator counts them.
            Note that ledger's [[status]] still says healthy.
        - id: stops
          say: The whole database stops
          check: objects('pods', 'cnpg.io/podRole=instance').filter(p, ready(p)).size() == 0
          feedback: >-
            **The other two keep serving.** The operator manages the pods, but no query passes through it.
            ledger-3 stays gone, and ledger's [[status]] still says healthy.
        - id: reported
          say: It stays gone, and ledger reports a problem
          check: "!ready(get('cluster/ledger'))"
          feedback: >-
            **It stayed gone, but ledger still says healthy, with 3 ready.** The operator writes the [[status]],
            so with the operator gone, nobody corrects it.
        - id: unnoticed
          say: It stays gone, and ledger still says healthy
          right: true
          check: >-
            !found('pod/ledger-3') && get('cluster/ledger').status.phase == 'Cluster in healthy state' &&
            objects('pods', 'cnpg.io/podRole=instance').filter(p, ready(p)).size() == 2
          feedback: >-
            **Two pods serve, and ledger still claims three.** The operator both replaces pods and writes the [[status]].
            With it gone, neither happens.
    buttons:
      - id: restore
        label: Bring the operator back
        run: kubectl apply --server-side -f https://oplab.example/cloudnative-pg/operator.yaml > /dev/null
    goals:
      - say: ledger has three ready instances again
        check: objects('pods', 'cnpg.io/podRole=instance').filter(p, ready(p)).size() == 3 && isNew(get('pod/ledger-3'))
        sees: string(objects('pods', 'cnpg.io/podRole=instance').filter(p, ready(p)).size()) + ' of 3 are ready'
    notes:
      - when: "!done && found('deployment/cnpg-controller-manager', 'cnpg-system')"
        say: "**The operator is coming back.** Nobody tells it what it missed. Watch what it sees."
      - when: "!done && objects('pods', 'cnpg.io/podRole=instance').filter(p, ready(p)).size() < 2"
        say: "**Nobody replaces that one either,** and ledger still says healthy. Bring the operator back."
    done: >-
      **It caught up without being told.** The operator missed the deletion, and that did not matter.
      It looked, wanted three, and saw two.
    hints:
      - Follow the line from the pods up to their owner.
      - Who would make a new pod? Who would update the status?
      - Both jobs are the operator's.
    alternatives:
      - kubectl apply --server-side -f https://oplab.example/cloudnative-pg/operator.yaml && kubectl wait --for=create pod/ledger-3 --timeout=1m
    mistakes:
      - kubectl scale cluster ledger --replicas=4

  - id: recap
    phase: recap
    title: It was one loop, twice
    text: |
      - A [[CRD]] adds a kind. It runs nothing.
      - A [[controller]] compares Want with See, and closes the gap.
      - An [[operator]] is both: a CRD, and that loop for its kind, running as a pod.

      Delete a pod of `shop` and one of ledger. Their dials do the same thing.
    board: {only: [Deployment/shop, Cluster]}
    buttons:
      - id: crds
        label: List the taught kinds
        run: kubectl get crds
        optional: true
      - id: explain
        label: Ask what a field means
        run: kubectl explain cluster.spec.instances
        optional: true
    remember:
      - {run: kubectl get crds, does: List the kinds that the cluster has been taught}
    deeper: |
      Operators that you are likely to meet: cert-manager, Argo CD, CloudNativePG and the Prometheus Operator.
      Kubernetes' own pages cover
      [custom resources](https://kubernetes.io/docs/concepts/extend-kubernetes/api-extension/custom-resources/) and
      [the operator pattern](https://kubernetes.io/docs/concepts/extend-kubernetes/operator/).

      To see Argo CD's kinds arrive on a real cluster, install [the tool called kind](https://kind.sigs.k8s.io/) and run:

      ```
      kind create cluster
      kubectl create namespace argocd
      kubectl apply -n argocd --server-side --force-conflicts -f https://raw.githubusercontent.com/argoproj/argo-cd/stable/manifests/install.yaml
      kubectl get crds
      kubectl explain application.spec
      ```

review:
  - id: crd-alone
    step: meet-an-operator
    ask: You apply a database's CRD, and then an object of that kind. Nothing else is installed. What happens?
    right: The object is stored, and nothing starts
    wrong: [The API server starts the pods, The object is refused until an operator runs]
    why: A CRD lets the API server store a kind. Acting on it takes a controller.
  - id: operator-gone
    step: operator-gone
    ask: A database's operator is deleted. What becomes of the database?
    right: It keeps serving, but nothing repairs it or updates its status
    wrong: [Its pods are deleted with the operator, Kubernetes takes over and replaces lost pods]
    why: No query passes through the operator. It only makes changes, so without it nothing changes.
  - id: two-halves
    step: recap
    ask: What are the two halves of an operator?
    right: A CRD, which adds a kind, and a controller for that kind, which runs as a pod.
