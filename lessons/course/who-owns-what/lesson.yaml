title: Who owns what
summary: Find out what a deletion takes with it, keep pods alive without their Deployment, and take one out of the count.
minutes: 8
learn:
  - what decides which objects a deletion takes
  - how to delete an owner and keep its pods
  - how a label gets a pod adopted or released
setup: kubectl apply -f shop.yaml
terms:
  - term: orphan
    means: An object whose owner reference has been taken off. It carries on as before, and no other object's deletion will remove it.
  - term: selector
    means: A list of labels that picks out objects. A ReplicaSet counts the pods that have every label in its selector.

steps:
  - id: one-delete
    phase: problem
    title: Name one, lose five
    text: >-
      `shop` is five objects: a Deployment, the [[ReplicaSet]] that it made, and three pods.
      Delete only the Deployment.
    board: {only: [Deployment, ReplicaSet, Pod]}
    buttons:
      - id: delete
        label: Delete the Deployment
        run: |
          kubectl delete deployment shop
          sleep 5
          kubectl get replicasets,pods
    done: >-
      **Four objects went that you never named.** Here that is handy. When the object is a database,
      you will want to know beforehand what goes with it. To see the order in which they went, pause and drag the time bar back.

  - id: two-threads
    phase: watch
    title: Two threads
    text: >-
      `shop` is back. Two things tie its parts together. A [[label]] is a tag that any object can wear.
      An [[owner reference]] is a note on one object that names another: "I belong to that." Look at both.
    from: one-delete
    board: {only: [Deployment, ReplicaSet, Pod]}
    buttons:
      - id: labels
        label: Show the labels
        run: kubectl get deploy,rs,pods -o custom-columns=KIND:.kind,APP:.metadata.labels.app
      - id: owners
        label: Show the owners
        run: kubectl get deploy,rs,pods -o custom-columns=KIND:.kind,OWNER:.metadata.ownerReferences[0].kind
    done: >-
      **All five share a label, and the owners form a chain.** Each pod names the ReplicaSet, which names the Deployment.
      The note is always on the child. An owner keeps no list.

  - id: cut-the-middle
    phase: watch
    title: Cut the chain in the middle
    text: Delete the ReplicaSet. Watch what becomes of its owner, the Deployment, and note the names of its pods.
    board: {only: [Deployment, ReplicaSet, Pod]}
    buttons:
      - id: delete
        label: Delete the ReplicaSet
        run: kubectl delete replicaset -l app=shop
    goals:
      - say: The Deployment is the same one, with a new ReplicaSet
        check: "!isNew(get('deployment/shop')) && objects('replicasets', 'app=shop').exists(r, isNew(r))"
      - say: Three new pods are running
        then: true
        check: objects('pods', 'app=shop').size() == 3 && objects('pods', 'app=shop').all(p, isNew(p) && ready(p))
    done: >-
      **Deletion runs from owner to child, never back.** The pods went with their ReplicaSet.
      The Deployment stayed, so its controller saw a gap and made another, with the same name. Press a new pod to follow its causes back to your command.
    hints:
      - The ReplicaSet is the middle link, between the Deployment and the pods.
      - A bin deletes only a pod, which is the bottom link.
      - Press **Delete the ReplicaSet**, and wait for three pods to run.
    alternatives:
      - kubectl delete $(kubectl get replicasets -o name) --cascade=foreground
    mistakes:
      - kubectl delete pods -l app=shop
      - kubectl delete deployment shop && kubectl apply -f shop.yaml

  - id: label-or-owner
    phase: predict
    title: Which thread pulls?
    text: |
      We made two ConfigMaps by hand. No pod uses either.

      - `menu` has the label `app=shop`, like the pods, and no owner.
      - `prices` has no label, and an owner reference to the Deployment.

      The Deployment is deleted. Which of them go with it?
    fresh: true
    setup: sed "s/OWNER/$(kubectl get deployment shop -o jsonpath='{.metadata.uid}')/" configmaps.yaml | kubectl apply -f -
    board: {only: [Deployment, ConfigMap/menu, ConfigMap/prices], fields: [metadata.labels.app]}
    predict:
      run: |
        kubectl delete deployment shop
        sleep 5
        kubectl get configmap menu prices --ignore-not-found
      options:
        - id: label
          say: Only `menu`
          check: "!found('configmap/menu') && found('configmap/prices')"
          feedback: >-
            **`menu` stayed, and `prices` went.** A shared label plays no part in this. The [[garbage collector]], a built-in controller,
            deletes an object once the owners that it names are gone.
        - id: owner
          say: Only `prices`
          right: true
          check: found('configmap/menu') && !found('configmap/prices')
          feedback: >-
            **Only the owner reference counts.** The [[garbage collector]], a built-in controller,
            deletes an object once the owners that it names are gone. It does so for any kind, whoever made it.
        - id: both
          say: Both
          check: "!found('configmap/menu') && !found('configmap/prices')"
          feedback: >-
            **`menu` stayed.** Its label matches, but the [[garbage collector]], the built-in controller that does this deleting,
            reads only owner references.
        - id: neither
          say: Neither, since the Deployment did not make them
          check: found('configmap/menu') && found('configmap/prices')
          feedback: >-
            **`prices` went.** The Deployment does not clean up after itself. A separate controller, the [[garbage collector]],
            deletes any object whose owners are gone, whoever made it.
    hints:
      - The Deployment is gone before the clean-up starts. What is left to go by?
      - Many unrelated objects can wear one label.
      - Only one of the two says whom it belongs to.

  - id: orphan
    phase: try
    title: Swap the Deployment, keep the pods
    text: >-
      You need to delete the Deployment and create it again, while the same three pods keep serving.
      `--cascade=orphan` removes the owner reference from its children first, which leaves each an [[orphan]].
    from: two-threads
    board: {only: [Deployment, ReplicaSet, Pod]}
    buttons:
      - id: orphan
        label: Delete it, and leave orphans
        run: |
          kubectl delete deployment shop --cascade=orphan
          sleep 3
      - id: create
        label: Create it again
        run: kubectl apply -f shop.yaml
    goals:
      - say: The Deployment is gone, and its ReplicaSet has no owner
        check: "!found('deployment/shop') && objects('replicasets', 'app=shop').exists(r, !has(r.metadata.ownerReferences))"
        once: true
      - say: A new Deployment owns the old ReplicaSet
        then: true
        check: >-
          objects('replicasets', 'app=shop').exists(r, !isNew(r) && r.metadata.ownerReferences[0].uid == get('deployment/shop').metadata.uid)
    notes:
      - when: "!found('deployment/shop') && objects('replicasets', 'app=shop').exists(r, !has(r.metadata.ownerReferences))"
        say: >-
          **The ReplicaSet is now the top of the chain.** Its pods still belong to it, and it still counts them.
          Now create the Deployment again.
    done: >-
      **The new Deployment adopted the old ReplicaSet.** It found an orphan whose labels fit its [[selector]],
      and wrote itself in as the owner. The pods carried on throughout.
    hints:
      - With no owner reference, the garbage collector has no reason to act.
      - The Deployment has to go before a new one can take its name.
      - Press **Delete it, and leave orphans**, then **Create it again**.
    alternatives:
      - kubectl delete -f shop.yaml --cascade=orphan && sleep 2 && kubectl create -f shop.yaml
    mistakes:
      - kubectl delete deployment shop && sleep 2 && kubectl apply -f shop.yaml
      - kubectl delete deployment shop --cascade=orphan

  - id: relabel
    phase: predict
    title: Change a pod's label
    text: >-
      The ReplicaSet wants three pods, and its [[selector]] asks for `app=shop`. It owns all three.
      You change the label of one to `app=debug`. What happens to that pod?
    fresh: true
    board: {only: [Deployment, ReplicaSet, Pod], fields: [metadata.labels.app]}
    predict:
      run: |
        kubectl label $(kubectl get pods -o name | head -1) app=debug --overwrite
        sleep 5
        kubectl get pods -o custom-columns=APP:.metadata.labels.app,OWNER:.metadata.ownerReferences[0].kind
      options:
        - id: counted
          say: It is still owned, so it still counts
          check: objects('pods', 'app=debug').exists(p, has(p.metadata.ownerReferences))
          feedback: >-
            **It was released, and there are four pods.** A ReplicaSet keeps only the pods that fit its selector.
            It took its owner reference off this one, saw two, and made another.
        - id: deleted
          say: It is deleted and replaced
          check: objects('pods').size() == 3 && objects('pods').exists(p, isNew(p))
          feedback: >-
            **It was replaced, but it still runs.** The ReplicaSet took its owner reference off, saw two, and made another.
            The pod is no longer its to delete.
        - id: released
          say: It runs on, beside a new pod
          right: true
          check: objects('pods', 'app=shop').size() == 3 && objects('pods', 'app=debug').exists(p, ready(p) && !has(p.metadata.ownerReferences))
          feedback: >-
            **It was released.** The ReplicaSet took its owner reference off, saw two, and made another.
            This is how you set a faulty pod aside to study it. Deleting `shop` would now leave it behind.
        - id: restored
          say: Its label is put back
          check: objects('pods', 'app=debug').size() == 0 && !objects('pods').exists(p, isNew(p))
          feedback: >-
            **The label stayed, and there are four pods.** A ReplicaSet does not repair labels.
            It took its owner reference off this pod, saw two, and made another.
    hints:
      - How did the new Deployment choose what to adopt?
      - The same test works the other way, on what no longer fits.
      - The ReplicaSet lets go of the pod, and then counts.

  - id: adopt
    phase: try
    title: Give the label back
    text: >-
      Four pods are running, and one belongs to nobody. Label it `app=shop` again, and watch the dial.
    fresh: true
    board: {only: [Deployment, ReplicaSet, Pod], fields: [metadata.labels.app]}
    buttons:
      - id: label
        label: Give the label back
        run: kubectl label pods -l app=debug app=shop --overwrite
    goals:
      - say: The ReplicaSet takes the pod back, and gets to three again
        check: >-
          decisions('replicaset') > 0 && objects('pods', 'app=debug').size() == 0 &&
          objects('pods', 'pod-template-hash').size() == 3 && objects('pods', 'app=shop').all(p, has(p.metadata.ownerReferences))
        sees: string(objects('pods').size()) + ' pods'
    notes:
      - when: "!done && objects('pods').size() == 3 && decisions('replicaset') == 0"
        say: "**Nobody replaced that pod, because nobody owned it.** Press Reset to get it back."
    done: >-
      **Adopted, and then there was one too many.** The ReplicaSet saw four, so it deleted one.
      It does this to any pod that fits its selector and has no controller, even one that you made by hand.
    hints:
      - A ReplicaSet adopts an orphan that fits its selector.
      - Only the `app` label keeps this pod out.
      - Press **Give the label back**, and wait until three pods are left.
    alternatives:
      - kubectl patch $(kubectl get pods -l app=debug -o name) -p '{"metadata":{"labels":{"app":"shop"}}}'
    mistakes:
      - kubectl delete pods -l app=debug
      - kubectl label pods -l app=debug app-

  - id: recap
    phase: recap
    title: Labels find, owners delete
    text: |
      - A [[selector]] decides what a ReplicaSet adopts and releases.
      - An [[owner reference]] decides what a deletion takes. It runs from owner to child, unless you orphan.

      Operators use the same chain. In "The tour", the pods belonged to ledger, not to the operator. That is why they outlived it.
    board: {only: [Deployment, ReplicaSet, Pod]}
    buttons:
      - id: reference
        label: Read a whole owner reference
        run: kubectl get rs -o yaml | yq '.items[0].metadata.ownerReferences'
        optional: true
    remember:
      - {run: "kubectl get rs -o jsonpath='{.items[*].metadata.ownerReferences}'", does: See what each object belongs to}
      - {run: kubectl delete deployment shop --cascade=orphan, does: Delete an owner and keep its children}
    deeper: |
      An owner reference holds the owner's `uid` as well as its name, so a new object with the old name does not count as the owner.
      An object may have several owners, and is deleted when the last has gone. At most one is marked `controller: true`.

      Kubernetes' own pages cover
      [owners and dependents](https://kubernetes.io/docs/concepts/overview/working-with-objects/owners-dependents/),
      [garbage collection](https://kubernetes.io/docs/concepts/architecture/garbage-collection/) and
      [cascading deletion](https://kubernetes.io/docs/tasks/administer-cluster/use-cascading-deletion/).

      On a real [kind](https://kind.sigs.k8s.io/) cluster:

      ```
      kind create cluster
      kubectl create deployment shop --image=nginx:1.29 --replicas=3
      kubectl rollout status deployment shop
      kubectl label $(kubectl get pods -o name | head -1) app=debug --overwrite
      kubectl get pods --show-labels
      kubectl delete deployment shop
      kubectl get pods
      ```

      The pod that you relabelled is the one that stays.

review:
  - id: label-or-owner
    step: label-or-owner
    ask: A Service that you made by hand has the same labels as a Deployment. You delete the Deployment. What becomes of the Service?
    right: It stays, because it has no owner reference
    wrong: [It is deleted because its labels match, It is deleted when its last pod has gone]
    why: The garbage collector reads owner references, and never labels.
  - id: relabel
    step: relabel
    ask: A ReplicaSet has three pods. You change one pod's label so that it no longer fits the selector. How many pods run afterwards?
    right: Four, of which one has no owner
    wrong: ["Three, of which one is new", The same three as before]
    why: The ReplicaSet releases the pod without deleting it, and then makes up its count.
  - id: orphan
    step: orphan
    ask: How do you delete a Deployment and leave its pods running?
    right: Add `--cascade=orphan`. The ReplicaSet loses its owner reference, so it and its pods stay.
  - id: which-way
    step: two-threads
    ask: Which object holds an owner reference, the owner or the child?
    right: The child. It names its owner, and the owner keeps no list.
