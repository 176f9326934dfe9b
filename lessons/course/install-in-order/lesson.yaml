title: Install in order
summary: Put an operator together from its parts, and prove that it works before you rely on it.
minutes: 9
learn:
  - which parts must come first, and which can wait
  - why one file is not one step
  - how to check an install

steps:
  - id: apply-the-folder
    phase: problem
    title: Six files, no instructions
    text: |
      In the tour, the operator was one card. In fact it is several objects. This folder, `install`, has them all, with the CRD and a Database:

      ```
      account.yaml     namespace.yaml
      crd.yaml         orders.yaml
      deployment.yaml  role.yaml
      ```

      Every file is correct. Apply them all to a new cluster.
    board: {only: [Database]}
    buttons:
      - id: folder
        label: Apply the folder
        run: kubectl apply -f install/
        fails: true
    done: >-
      **Half an operator.** kubectl takes a folder in alphabetical order, and undoes nothing when a file is refused.
      Three files needed something that was not there yet.

  - id: no-account
    phase: watch
    title: A part that comes late
    text: >-
      Start again, with just the CRD and the namespace. The operator's Deployment names a [[ServiceAccount]] that does not exist yet.
      You apply the Deployment anyway. What happens?
    from: apply-the-folder
    setup: kubectl apply -f install/crd.yaml -f install/namespace.yaml
    board: {only: [Database]}
    predict:
      run: |
        kubectl apply -f install/deployment.yaml
        sleep 10
        kubectl get pods -n database-system
        kubectl events -n database-system --types=Warning -o jsonpath='{.items[0].message}'
      options:
        - id: refused
          say: The apply is refused
          check: "!found('deployment/database-operator', 'database-system')"
          feedback: >-
            **It was stored, and no pod came.** The API server looks for the account only when a pod is created.
            So the refusal went to the ReplicaSet's controller, which left an [[event]]. Now add the account.
        - id: no-pod
          say: It is stored, and no pod appears
          right: true
          check: found('deployment/database-operator', 'database-system') && objects('pods', '', 'database-system').size() == 0
          feedback: >-
            **kubectl said “created”, and there is no pod.** The refusal went to the ReplicaSet's controller,
            which left an [[event]]. Now add the account.
        - id: crashes
          say: Its pod starts, and then crashes
          check: objects('pods', '', 'database-system').exists(p, p.status.containerStatuses[0].restartCount > 0)
          feedback: >-
            **There is no pod to crash, and so no log.** The API server refuses a pod whose account is missing.
            The clue is an [[event]] on the ReplicaSet. Now add the account.
        - id: default
          say: Its pod runs with the `default` account
          check: objects('pods', '', 'database-system').exists(p, p.spec.serviceAccountName == 'default')
          feedback: >-
            **No pod came at all.** `default` is for a pod that names no account. This one names a missing account,
            so it is refused, and the ReplicaSet gets an [[event]]. Now add the account.
    buttons:
      - id: account
        label: Apply the ServiceAccount
        run: |
          kubectl apply -f install/account.yaml
          kubectl rollout status deployment/database-operator -n database-system --timeout=20m
    goals:
      - say: The operator's pod runs as `database-operator`
        check: objects('pods', 'app=database-operator', 'database-system').exists(p, ready(p) && p.spec.serviceAccountName == 'database-operator')
    done: >-
      **Nobody applied the Deployment again.** A controller keeps trying, so a late part costs only time.
      Your own `kubectl apply` tries once, so anything that it could not store stays missing.
    hints:
      - A Deployment is only a wish for pods. Who creates them?
      - The account is looked up when a pod is created, and not before.
      - After your prediction, press **Apply the ServiceAccount**.
    alternatives:
      - kubectl create serviceaccount database-operator -n database-system
    mistakes:
      - kubectl create serviceaccount database-operator

  - id: order
    phase: try
    title: Write the instructions
    text: >-
      Arrange the cards so that a new cluster ends with a working `orders`, then run them.
      Two cards have no place in a good install. Leave those out.
    from: apply-the-folder
    board: {only: [Database], children: true}
    order:
      start: [crd, account, admin, namespace, deployment, by-hand, log, verify, orders]
      cards:
        - id: crd
          text: Apply the CRD
          run: kubectl apply -f install/crd.yaml
        - id: namespace
          text: Create the operator's namespace
          run: kubectl apply -f install/namespace.yaml
        - id: account
          text: Add the ServiceAccount, role and binding
          run: kubectl apply -f install/account.yaml -f install/role.yaml
        - id: deployment
          text: Apply the operator's Deployment
          run: kubectl apply -f install/deployment.yaml
        - id: verify
          text: Wait for the operator's pod
          run: kubectl rollout status deployment/database-operator -n database-system --timeout=30s
        - id: orders
          text: Apply the Database orders
          run: kubectl apply -f install/orders.yaml
        - id: log
          text: Read the operator's log
          run: |
            sleep 5
            kubectl logs deployment/database-operator -n database-system --tail=1
        - id: admin
          text: Make the operator a cluster admin
          decoy: true
          run: kubectl create clusterrolebinding operator-admin --clusterrole=cluster-admin --serviceaccount=database-system:database-operator
        - id: by-hand
          text: Create a Deployment for orders
          decoy: true
          run: kubectl create deployment orders --image=postgres:18 --replicas=2
      works:
        - [namespace, account, crd, deployment, verify, orders, log]
        - [crd, orders, namespace, account, deployment, verify, log]
        - [crd, namespace, deployment, account, verify, orders, log]
        - [namespace, account, deployment, verify, crd, orders, log]
        - [crd, namespace, account, deployment, orders]
      fails:
        - [crd, account, namespace, deployment, verify, orders, log]
        - [namespace, account, deployment, verify, orders, crd, log]
        - [crd, namespace, deployment, verify, account, orders, log]
        - [crd, namespace, account, log, deployment, verify, orders]
        - [crd, namespace, deployment, orders]
        - [crd, namespace, account, deployment, verify, log]
        - [crd, namespace, account, admin, deployment, verify, orders, log]
        - [crd, namespace, account, deployment, verify, by-hand, orders, log]
        - [crd, namespace, account, deployment, verify, orders, log, by-hand]
    goals:
      - say: orders is Ready, with children that the operator made
        check: ready(get('database/orders')) && get('deployment/orders').metadata.ownerReferences[0].kind == 'Database'
      - say: The operator has its own role, and no other
        check: found('clusterrolebinding/database-operator') && !found('clusterrolebinding/operator-admin')
    notes:
      - when: failed in ['account', 'deployment']
        say: "**Its namespace does not exist yet.** The API server refuses an object that has nowhere to go, and kubectl does not try again."
      - when: failed == 'orders'
        say: "**The cluster does not know the kind yet.** A Database cannot be stored before its CRD."
      - when: failed in ['verify', 'log'] && !found('deployment/database-operator', 'database-system')
        say: "**There is no operator to check yet.** Its Deployment has to come before this card."
      - when: failed in ['verify', 'log'] && !found('serviceaccount/database-operator', 'database-system')
        say: "**The check did its job.** The Deployment is stored, but it gets no pod until its ServiceAccount exists."
      - when: failed == 'by-hand' || found('deployment/orders') && !has(get('deployment/orders').metadata.ownerReferences)
        say: "**That Deployment is the operator's to make.** Yours competes with it for the name. You supply only the Database."
      - when: found('clusterrolebinding/operator-admin')
        say: >-
          **Far too much.** With `cluster-admin`, whoever takes over that pod can do anything to the cluster.
          The operator's own role has all that it needs.
      - when: "!done && failed == '' && output != '' && !found('database/orders')"
        say: "**Nothing asks for a database.** Installing an operator builds nothing until you apply an object."
      - when: "!done && failed == '' && output != '' && !found('deployment/database-operator', 'database-system')"
        say: "**orders is stored, and no controller runs.** The operator's Deployment is one of the cards that you need."
      - when: "!done && failed == '' && output != '' && !found('serviceaccount/database-operator', 'database-system')"
        say: "**Every card passed, and the operator has no pod.** Its ServiceAccount is one of the cards that you need."
      - when: done && order.filter(c, c in ['crd', 'deployment'])[0] == 'deployment'
        say: >-
          **That works, because this operator waits a while for its kind.** Many crash instead, and are restarted more and more slowly.
          With the CRD first, you need not know which sort you have.
      - when: done && order.filter(c, c in ['account', 'deployment'])[0] == 'deployment'
        say: >-
          **That works, after some refused tries.** The pod came once its ServiceAccount did.
          With the account first, there are no stray warnings, so any that you see is real.
      - when: done && order.filter(c, c in ['verify', 'orders'])[0] == 'orders'
        say: >-
          **That works: the operator found orders waiting.** Checking its pod first is safer.
          If nothing gets built, you then know that the pod is not the reason.
    done: >-
      **Here, just two things must come first:** a namespace before what goes in it, and a CRD before its objects.
      The rest is for your sake. Check the operator before you use it, and each fault shows at the step that caused it.
    hints:
      - Run it as it is. The first error says what was missing.
      - The operator makes the database's Deployment, and it brings its own role.
      - CRD, namespace, ServiceAccount, Deployment, wait, orders, log.

  - id: check-an-install
    phase: try
    title: Check someone else's install
    text: |
      A colleague installed the operator in the namespace `platform`, with no errors. Yet `orders` is not built. Check the kind, the pod and the log.

      ```sh
      kubectl get crd databases.example.com
      ```

      ```sh
      kubectl get pods -n platform
      ```

      ```sh
      kubectl logs -n platform --tail=1 deployment/database-operator
      ```
    from: apply-the-folder
    setup: |
      kubectl create namespace platform
      kubectl apply -f install/crd.yaml -f operator.yaml
      kubectl apply -f install/orders.yaml
    lab: {}
    board: {only: [Database]}
    goals:
      - id: user
        say: Which user is being refused?
        answer: "['system:serviceaccount:platform:database-operator', 'platform:database-operator']"
        lookup: kubectl logs -n platform --tail=1 deployment/database-operator
    notes:
      - when: "!done && reply == 'database-operator'"
        say: "**That is the end of its name.** Give all of it, as the log does. The part before matters."
    done: >-
      **Two checks passed, and the third found it.** A Running pod proves only that the program started.
      This one is refused at its first request. Note the namespace inside that user's name.
    hints:
      - Click each command in turn. One of them shows an error.
      - A `forbidden` error names who asked, after the word `User`.
      - Copy the name that starts with `system:serviceaccount:`, without the backslashes.

  - id: repair-it
    phase: try
    title: Finish the move
    text: >-
      `operator.yaml` is what your colleague applied. It was written for `database-system`, and they changed it by hand to `platform`.
      Find what they missed, and get `orders` built. The operator should have its own ClusterRole, `database-operator`, and nothing more.
    lab: {files: [operator.yaml]}
    board: {only: [Database], children: true}
    goals:
      - say: The role is bound to the account that the pod uses
        check: >-
          objects('clusterrolebindings').exists(b, b.roleRef.name == 'database-operator' &&
          b.?subjects.orValue([]).exists(s, s.name == 'system:serviceaccount:platform:database-operator' ||
          s.kind == 'ServiceAccount' && s.name == 'database-operator' && s.?namespace.orValue('') == 'platform'))
        sees: >-
          objects('rolebindings', '', '').exists(b, b.roleRef.name == 'database-operator') ?
          'A RoleBinding covers one namespace, and this operator watches them all' : ''
      - say: orders is Ready
        check: ready(get('database/orders'))
      - say: The operator is not a cluster admin
        check: >-
          !objects('clusterrolebindings').exists(b, b.roleRef.name == 'cluster-admin' &&
          b.?subjects.orValue([]).exists(s, s.name.endsWith('database-operator')))
    done: >-
      **A binding names an account by namespace and name,** and nothing checks that the account exists.
      That is why the install showed no error. The proof of an install is one object that gets built.
    hints:
      - Search the file for `database-system`.
      - The ClusterRoleBinding lives in no namespace, but the account under `subjects` does.
      - "Under `subjects`, set `namespace: platform`. Save, run `kubectl apply -f operator.yaml`, and allow half a minute."
    solution: |
      sed -i 's/namespace: database-system/namespace: platform/' operator.yaml
      kubectl apply -f operator.yaml
      kubectl wait --for=condition=Ready database/orders --timeout=2m
    alternatives:
      - kubectl create clusterrolebinding database-operator-platform --clusterrole=database-operator --serviceaccount=platform:database-operator
    mistakes:
      - kubectl create clusterrolebinding operator-admin --clusterrole=cluster-admin --serviceaccount=platform:database-operator
      - kubectl create rolebinding database-operator -n platform --clusterrole=database-operator --serviceaccount=platform:database-operator
      - kubectl rollout restart deployment/database-operator -n platform

  - id: one-file
    phase: predict
    title: Why not one file?
    text: >-
      To save steps, you join the six parts into one file, in the order that worked: the CRD at the top, `orders` at the bottom.
      You apply it once, to a new cluster. What happens?
    from: apply-the-folder
    setup: |
      for part in crd namespace account role deployment orders; do
        echo ---; cat install/$part.yaml
      done > all.yaml
    board: {only: [Database]}
    predict:
      run: kubectl apply -f all.yaml
      fails: true
      options:
        - id: all
          say: It all goes in, since the order is right
          check: found('database/orders')
          feedback: >-
            **All but orders.** kubectl looks up every kind in the file before it sends the first object.
            At that moment, the cluster had no Database kind.
        - id: none
          say: There is an error, and nothing is stored
          check: "!learned('Database')"
          feedback: >-
            **There is an error, but the rest went in.** An apply is one request for each object, with no undo.
            orders failed because kubectl looks up every kind before it sends the first object.
        - id: partly
          say: The operator goes in, and `orders` does not
          right: true
          check: learned('Database') && found('deployment/database-operator', 'database-system') && !found('database/orders')
          feedback: >-
            **The order in the file was not enough.** kubectl looks up every kind before it sends the first object.
            At that moment, the cluster had no Database kind.
    buttons:
      - {id: again, label: Apply the same file again, run: kubectl apply -f all.yaml}
    goals:
      - say: orders is Ready
        check: ready(get('database/orders'))
    done: >-
      **This time the kind was there.** That is why projects ship the operator in one file and their examples in another.
      In a script, apply the CRDs, wait until they are `Established`, and then apply your objects.
    hints:
      - In the first step, `crd.yaml` came before `orders.yaml` too.
      - kubectl must know a kind's address before it can send one. When does it find out?
      - After your prediction, press **Apply the same file again**.
    alternatives:
      - kubectl wait --for=condition=Established crd/databases.example.com && kubectl apply -f install/orders.yaml
    mistakes:
      - kubectl rollout restart deployment/database-operator -n database-system
    remember:
      - {run: kubectl wait --for=condition=Established crd/databases.example.com, does: Wait until a new kind can be used}

  - id: recap
    phase: recap
    title: Five steps for any operator
    text: |
      1. Apply the **CRDs**.
      2. Add the **namespace, ServiceAccount and roles**, then the **Deployment**.
      3. **Check** that the kinds are known and the pod is ready.
      4. Apply one **object**, with a separate command.
      5. Read the **log**, and see the object get built.

      “Created” means stored. Only the last step shows that it works.
    board: {only: [Database], children: true}
    buttons:
      - id: log
        label: Read a healthy log
        run: kubectl logs deployment/database-operator -n database-system | jq -r .msg | uniq
        optional: true
    deeper: |
      Kubernetes' own pages cover
      [creating a CRD](https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/),
      [a pod's service account](https://kubernetes.io/docs/tasks/configure-pod-container/configure-service-account/) and
      [good practice for RBAC](https://kubernetes.io/docs/concepts/security/rbac-good-practices/).

      The Database operator exists only here. CloudNativePG's one file holds the same parts. List them, then follow the five steps on a
      [kind](https://kind.sigs.k8s.io/) cluster:

      ```
      kind create cluster
      FILE=https://raw.githubusercontent.com/cloudnative-pg/cloudnative-pg/release-1.30/releases/cnpg-1.30.0.yaml
      curl -sL $FILE | grep '^kind:' | uniq -c
      kubectl apply --server-side -f $FILE
      kubectl wait --for=condition=Established crd/clusters.postgresql.cnpg.io
      kubectl rollout status deployment/cnpg-controller-manager -n cnpg-system
      kubectl apply -f - <<END
      apiVersion: postgresql.cnpg.io/v1
      kind: Cluster
      metadata: {name: orders}
      spec: {instances: 1, storage: {size: 1Gi}}
      END
      kubectl logs deployment/cnpg-controller-manager -n cnpg-system --follow
      ```

review:
  - id: no-account
    step: no-account
    ask: An operator's Deployment names a ServiceAccount that does not exist. What do you see?
    right: A Deployment with no pod, and a warning event on its ReplicaSet
    wrong: [An error from kubectl apply, A pod that keeps crashing, A pod that runs with the default account]
    why: The account is looked up when a pod is created, so the refusal goes to the ReplicaSet's controller.
  - id: one-file
    step: one-file
    ask: One file holds a new CRD and, below it, an object of that kind. You apply it once with kubectl. What is stored?
    right: The CRD, but not the object
    wrong: [Both of them, Neither of them]
    why: kubectl looks up every kind before it sends anything. A second apply succeeds.
  - id: two-rules
    step: order
    ask: In an operator's install, which two things must exist before the objects that depend on them, or the apply fails?
    right: A namespace, before anything in it, and a CRD, before any object of its kind.
    why: A late ServiceAccount or role only delays things, because controllers try again. An operator's webhook, if it has one, must also be up before your objects.
  - id: moved
    step: repair-it
    ask: You move an operator's Deployment and ServiceAccount to another namespace. Its log now says `forbidden`. What did you miss?
    right: The account's namespace, under `subjects` in the binding
    wrong: [The namespace of the CRD, The namespace of the ClusterRole]
    why: A binding names an account by namespace and name. CRDs and ClusterRoles have no namespace.
