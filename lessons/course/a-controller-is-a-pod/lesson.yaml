title: A controller is a pod
summary: Find the program behind a Database, then take away its pod, its permissions and its CRD.
minutes: 10
learn:
  - what an operator repairs, and what it cannot
  - how a ServiceAccount and RBAC let it act
  - the symptom of each missing part
setup: |
  kubectl apply -f https://oplab.example/database/crds.yaml -f https://oplab.example/database/operator.yaml
  kubectl apply -f orders.yaml
terms:
  - term: child
    means: An object that a controller made for another one. Its owner reference names that parent.

steps:
  - id: find-it
    phase: problem
    title: Who made all this?
    text: |
      A colleague applied one small Database, `orders`. Now there is a Deployment, a Service, a Secret and a ConfigMap that nobody typed.

      Some program made these [[children|child]], and when it stops, you will have to fix it. Find where it runs.

      ```sh
      kubectl get pods -A
      ```
    lab: {}
    board: {only: [Database], children: true}
    goals:
      - id: namespace
        say: Which namespace is its pod in?
        answer: "'database-system'"
        lookup: kubectl get pods -A
    notes:
      - when: "!done && reply == 'default'"
        say: "**Those two pods are the database itself.** Look for the program that looks after them."
      - when: "!done && reply == 'kube-system'"
        say: "**Those pods are the control plane of Kubernetes.** They know nothing about Databases. Look for a pod that someone added."
    done: >-
      **The [[controller]] is an ordinary pod,** from an ordinary Deployment. It is no part of Kubernetes.
      It lives in its own [[namespace]], and watches Databases in all of them.
    hints:
      - "`-A` lists the pods of every namespace."
      - The pods in `default` run PostgreSQL, and the pods in `kube-system` are Kubernetes itself. One pod is left.
      - Read the first column, beside `database-operator`.

  - id: delete-the-children
    phase: watch
    title: Delete what it made
    text: >-
      The controller watches the children as well as the Database. Delete all four, one at a time, and watch the dial.
      Use the buttons or the terminal.
    lab: {}
    fresh: true
    board: {only: [Database], children: true}
    buttons:
      - {id: service, label: Delete the Service, run: kubectl delete service orders}
      - {id: configmap, label: Delete the ConfigMap, run: kubectl delete configmap orders-config}
      - {id: secret, label: Delete the Secret, run: kubectl delete secret orders-credentials}
      - {id: deployment, label: Delete the Deployment, run: kubectl delete deployment orders}
    goals:
      - {say: The Service `orders` is made again, check: "isNew(get('service/orders'))", once: true}
      - {say: So is the ConfigMap `orders-config`, check: "isNew(get('configmap/orders-config'))", once: true}
      - {say: So is the Secret `orders-credentials`, check: "isNew(get('secret/orders-credentials'))", once: true}
      - {say: So is the Deployment `orders`, check: "isNew(get('deployment/orders'))", once: true}
    notes:
      - when: "!found('database/orders')"
        say: "**That was the Database itself.** Nothing asks for the children now, so nothing makes them again. Press Reset."
    done: >-
      **Rebuilt, not restored.** The controller keeps no copies. It works out each child from the Database's [[spec]].
      The password is not in the spec, so the new Secret has a different one.
    hints:
      - The board names the four children under `orders`.
      - Delete the children, and leave the Database alone.
      - Press each of the four buttons.
    alternatives:
      - kubectl delete deployments,services,secrets,configmaps -l app.kubernetes.io/instance=orders
    mistakes:
      - kubectl delete pods -l app.kubernetes.io/instance=orders
      - kubectl delete database orders

  - id: edit-a-child
    phase: try
    title: Make a change that lasts
    text: |
      `orders` needs a third pod. Try the way that you know:

      ```sh
      kubectl scale deployment orders --replicas=3
      kubectl get deployment orders
      ```

      Then get three pods that stay, with the controller still running. `orders.yaml` is the file that your colleague applied.
    lab: {files: [orders.yaml]}
    fresh: true
    board: {only: [Database], children: true}
    goals:
      - say: Scale the Deployment by hand, and see what follows
        check: get('deployment/orders').metadata.generation > get('database/orders').metadata.generation
        sees: "get('database/orders').spec.replicas == 3 ? 'It has three already, so scale it to another number' : ''"
        once: true
      - say: The Database `orders` has three ready pods
        check: >-
          get('database/orders').spec.replicas == 3 && get('database/orders').status.readyReplicas == 3
        sees: "'The Database asks for ' + string(get('database/orders').spec.replicas)"
        then: true
    notes:
      - when: "!done && get('database/orders').spec.replicas == 2 && get('deployment/orders').metadata.generation > 2"
        say: "**kubectl said “scaled”, and it was, for a moment.** Then the controller put it back to two. Where did it read that number?"
    done: >-
      **Change the parent, not the child.** To the controller, your edit of the Deployment was one more gap to close.
      It would undo a new port in the Service or the ConfigMap in the same way.
    hints:
      - The controller makes the Deployment match something else.
      - The number that counts is `spec.replicas` in the Database.
      - "Run the command above. Then set `replicas: 3` in `orders.yaml`, save, and run `kubectl apply -f orders.yaml`."
    solution: |
      kubectl scale deployment orders --replicas=3
      kubectl get deployment orders
      sed -i 's/replicas: 2/replicas: 3/' orders.yaml
      kubectl apply -f orders.yaml
    alternatives:
      - |
        kubectl patch deployment orders -p '{"spec":{"replicas":3}}'
        kubectl patch database orders --type=merge -p '{"spec":{"replicas":3}}'
    mistakes:
      - kubectl scale deployment orders --replicas=3
      - |
        kubectl scale deployment database-operator -n database-system --replicas=0
        sleep 10
        kubectl scale deployment orders --replicas=3

  - id: no-pod
    phase: try
    title: Switch off its pod
    text: >-
      We scale the controller's Deployment to zero. Then we delete two things: one of the database's three pods, and its Service.
      What is back a minute later?
    fresh: true
    board: {only: [Database], children: true}
    predict:
      run: |
        kubectl scale deployment database-operator -n database-system --replicas=0
        sleep 5
        kubectl delete $(kubectl get pods -o name | head -1) service/orders
        sleep 60
        kubectl get pods,services -o name
      options:
        - id: neither
          say: Neither, since the operator does the repairs
          check: "!objects('pods').exists(p, isNew(p)) && !found('service/orders')"
          feedback: >-
            **The pod came back, and the Service did not.** In the tour, CloudNativePG made its pods itself.
            This operator makes a Deployment, and the built-in controllers look after that one's pods. Now switch it on.
        - id: pod
          say: Only the pod
          right: true
          check: objects('pods').exists(p, isNew(p) && ready(p)) && !found('service/orders')
          feedback: >-
            **Each object is repaired by its owner's controller.** The pod belongs to a [[ReplicaSet]], whose controller is built in.
            The Service belongs to the Database, whose controller is off. Now switch it on.
        - id: both
          say: Both, since Kubernetes heals its built-in kinds
          check: objects('pods').exists(p, isNew(p)) && found('service/orders')
          feedback: >-
            **The pod came back, and the Service did not.** What counts is the owner, not the kind.
            A [[ReplicaSet]] wants that pod. Only the Database wants that Service, and its controller is off. Now switch it on.
    switches:
      - &pod
        id: pod
        label: The controller's pod
        isOn: get('deployment/database-operator', 'database-system').spec.replicas > 0
        turnOn: kubectl scale deployment database-operator -n database-system --replicas=1
        turnOff: kubectl scale deployment database-operator -n database-system --replicas=0
    goals:
      - say: The controller makes the Service again
        check: isNew(get('service/orders')) && get('service/orders').metadata.ownerReferences[0].kind == 'Database'
    done: >-
      **It started, looked, and saw three children of four.** While it was off, there was no error anywhere.
      The only symptom was that nothing happened.
    hints:
      - Who owns the pod? Who owns the Service?
      - Only the Database's controller is off. The built-in ones still run.
      - After your prediction, turn on **The controller's pod**.
    solution: kubectl scale deployment database-operator -n database-system --replicas=1
    alternatives:
      - kubectl apply -f https://oplab.example/database/operator.yaml
    mistakes:
      - kubectl create service clusterip orders --tcp=5432

  - id: its-own-name
    phase: try
    title: What is it allowed to do?
    text: |
      The controller calls the API server as you do, but shows its own badge: a [[ServiceAccount]].
      A *role* lists what may be done, and a *binding* gives that role to the badge. That is [[RBAC]].

      This asks whether it may create Services. Run it, then ask the same about `pods`.

      ```sh
      kubectl auth can-i create services --as=system:serviceaccount:database-system:database-operator
      ```
    lab: {}
    board: {only: [Database], children: true}
    goals:
      - id: pods
        say: May the controller create pods?
        answer: "['no', 'n']"
        lookup: kubectl auth can-i create pods --as=system:serviceaccount:database-system:database-operator || true
    notes:
      - when: "!done && reply == 'yes'"
        say: "**Check what you asked.** It should say `create pods`, and without `--as` you are asking about yourself."
    done: >-
      **No, and it never needs to.** It writes a Deployment, and others make the pods. Whatever no role allows is refused.
      `kubectl describe clusterrole database-operator` shows its whole list. A ClusterRole can apply in every namespace.
    hints:
      - "`--as` asks the question in someone else's name."
      - Run the command as it is, then change the kind in it.
      - Put `pods` in the place of `services`, and type the answer that it prints.
    remember:
      - {run: "kubectl auth can-i --list --as=system:serviceaccount:default:default", does: List what a ServiceAccount (namespace:name) may do}

  - id: no-permission
    phase: predict
    title: Switch off its permissions
    text: >-
      We delete the binding that gives the controller its role, and then the Service again.
      The Service stays gone. Where does the trouble show?
    fresh: true
    board: {only: [Database], children: true}
    predict:
      run: |
        kubectl delete clusterrolebinding database-operator
        kubectl delete service orders
        sleep 20
        kubectl get database orders
        kubectl logs deployment/database-operator -n database-system --tail=1 | jq -r .error
      options:
        - id: status
          say: "On the Database: Ready turns False"
          check: "!ready(get('database/orders'))"
          feedback: >-
            **orders still says Ready.** Writing a [[status]] takes permission too, so the controller cannot even report its trouble.
            Only its log says `forbidden`. Now switch the permissions on.
        - id: pod
          say: "On its pod: Kubernetes shuts it down"
          check: "!objects('pods', 'app=database-operator', 'database-system').exists(p, p.status.phase == 'Running')"
          feedback: >-
            **The pod is still Running.** RBAC judges each request, and has no say in whether a pod runs.
            The refusals are in its log. Now switch the permissions on.
        - id: log
          say: In the controller's log
          right: true
          check: >-
            output.contains('forbidden') && ready(get('database/orders')) && !found('service/orders') &&
            objects('pods', 'app=database-operator', 'database-system').exists(p, p.status.phase == 'Running')
          feedback: >-
            **Running, Ready, and doing nothing.** Each request is refused, and only the log says so.
            The line names who asked, the verb and the kind. Now switch the permissions on.
        - id: event
          say: In a warning event on the Database
          check: objects('events').exists(e, e.type == 'Warning' && e.involvedObject.kind == 'Database')
          feedback: >-
            **There is no warning.** An [[event]] is an object, and the controller may no longer create one.
            Only its log says `forbidden`. Now switch the permissions on.
    switches:
      - &permissions
        id: permissions
        label: Its permissions
        isOn: found('clusterrolebinding/database-operator')
        turnOn: kubectl create clusterrolebinding database-operator --clusterrole=database-operator --serviceaccount=database-system:database-operator
        turnOff: kubectl delete clusterrolebinding database-operator
    goals:
      - say: The role is bound to its ServiceAccount again
        check: >-
          objects('clusterrolebindings').exists(b, b.roleRef.name == 'database-operator' &&
          b.?subjects.orValue([]).exists(s, s.name == 'database-operator' && s.?namespace.orValue('') == 'database-system'))
      - say: The controller tries again, and makes the Service
        check: isNew(get('service/orders'))
        then: true
    notes:
      - when: "!done && isNew(get('clusterrolebinding/database-operator')) && get('clusterrolebinding/database-operator').subjects[0].namespace == 'database-system'"
        say: >-
          **Allowed again, but nobody tells it so.** After each failure it waits twice as long before the next try.
          Wait, or delete its pod: a new one tries at once.
    done: >-
      **Its next try went through.** The API server checks each request afresh, so a change to RBAC counts at once.
      When a Running controller does nothing, read its log.
    hints:
      - The controller can no longer write anything to the API server.
      - Which of these places can it write to without asking?
      - After your prediction, turn on **Its permissions**.
    solution: kubectl create clusterrolebinding database-operator --clusterrole=database-operator --serviceaccount=database-system:database-operator
    alternatives:
      - kubectl apply -f https://oplab.example/database/operator.yaml
    mistakes:
      - kubectl rollout restart deployment/database-operator -n database-system
      - kubectl create clusterrolebinding database-operator --clusterrole=database-operator --serviceaccount=default:database-operator

  - id: no-crd
    phase: predict
    title: Switch the CRD off and on
    text: >-
      Both switches so far could be undone. Now we delete the Database [[CRD]], wait half a minute, and apply the same CRD again.
      The controller runs all the while. What is left?
    fresh: true
    board: {only: [Database], children: true}
    predict:
      run: |
        kubectl delete crd databases.example.com
        sleep 30
        kubectl apply -f https://oplab.example/database/crds.yaml
        sleep 30
        kubectl get databases,pods,secrets
      options:
        - id: hidden
          say: "Everything: `orders` shows up again"
          check: found('database/orders')
          feedback: >-
            **Nothing is left.** Deleting a CRD deletes every object of its kind, and does not just hide them.
            The [[garbage collector]] then took the children. The controller has no copy to bring back.
        - id: children
          say: The pods and the Secret, but not `orders`
          check: "!found('database/orders') && found('secret/orders-credentials')"
          feedback: >-
            **The children went too.** `orders` was deleted with its CRD, and it was their owner,
            so the [[garbage collector]] took them.
        - id: nothing
          say: No `orders`, no pods and no Secret
          right: true
          check: "learned('Database') && !found('database/orders') && objects('pods').size() == 0 && !found('secret/orders-credentials')"
          feedback: >-
            **This switch does not go back.** The CRD took every Database with it, and the [[garbage collector]] took their children.
            The kind has returned, empty.
    buttons:
      - {id: orders, label: Apply orders.yaml again, run: kubectl apply -f orders.yaml}
    goals:
      - say: A Database named `orders` is ready
        check: ready(get('database/orders'))
    done: >-
      **The same name, but a new database,** with new pods and a new password.
      Never delete a CRD as a way to restart or reinstall an operator.
    hints:
      - Where would a Database be stored while its kind does not exist?
      - What happens to an object when its owner is deleted?
      - After your prediction, press **Apply orders.yaml again**.
    alternatives:
      - kubectl create -f https://oplab.example/database/sample.yaml
    mistakes:
      - kubectl rollout restart deployment/database-operator -n database-system

  - id: recap
    phase: recap
    title: Three parts, three symptoms
    text: |
      - **No pod:** the children keep running, but the operator repairs nothing.
      - **No permissions:** the same, with a Running pod and `forbidden` in its log.
      - **No [[CRD]]:** every object of the kind is deleted, and its children too.

      Turn a switch off, and find its symptom in the terminal. Press `orders` to check yourself. The time bar undoes it.
    lab: {}
    board: {only: [Database], children: true}
    switches:
      - *pod
      - *permissions
      - id: crd
        label: Its CRD
        isOn: learned('Database')
        turnOn: kubectl apply -f https://oplab.example/database/crds.yaml
        turnOff: kubectl delete crd databases.example.com
    buttons:
      - {id: service, label: Delete the Service, run: kubectl delete service orders, optional: true}
      - {id: orders, label: Apply the Database, run: kubectl apply -f orders.yaml, optional: true}
    deeper: |
      Kubernetes' own pages cover [controllers](https://kubernetes.io/docs/concepts/architecture/controller/),
      [service accounts](https://kubernetes.io/docs/concepts/security/service-accounts/) and
      [RBAC](https://kubernetes.io/docs/reference/access-authn-authz/rbac/).

      Many real controllers also hold a Lease, to show which copy is in charge. One that loses all its permissions cannot renew that,
      so it exits and is restarted. The reason is still in its log.

      The Database operator exists only here. The Grafana operator makes the same four kinds of child, so try it on a
      [kind](https://kind.sigs.k8s.io/) cluster:

      ```
      kind create cluster
      helm upgrade -i grafana-operator oci://ghcr.io/grafana/helm-charts/grafana-operator --version 5.24.0 --wait
      kubectl apply -f - <<END
      apiVersion: grafana.integreatly.org/v1beta1
      kind: Grafana
      metadata: {name: demo}
      spec: {}
      END
      kubectl get deployments,services,secrets,configmaps
      kubectl scale deployment grafana-operator --replicas=0
      kubectl wait --for=delete pod -l app.kubernetes.io/name=grafana-operator
      kubectl delete service demo-service
      kubectl scale deployment grafana-operator --replicas=1
      kubectl get services --watch
      ```

review:
  - id: edit-a-child
    step: edit-a-child
    ask: You scale a Deployment that an operator made, and it goes straight back. What should you change?
    right: The custom resource that owns the Deployment
    wrong: [The Deployment's ReplicaSet, The CRD, The operator's own Deployment]
    why: The controller makes each child match the parent's spec, so it undoes an edit to the child.
  - id: operator-off
    step: no-pod
    ask: An operator made a Deployment and a Service, and is now stopped. You delete the Service and one of the Deployment's pods. What comes back?
    right: Only the pod
    wrong: [Both of them, Neither of them]
    why: The pod's owner is a ReplicaSet, whose controller is built in. The Service's owner is the custom resource.
  - id: running-but-idle
    step: no-permission
    ask: An operator has lost its role binding. Its pod is Running, and its objects still say Ready. Where is the evidence?
    right: In the pod's log, as `forbidden` errors. `kubectl auth can-i` with `--as` confirms it.
    why: A status and an event are both writes to the API server, and those are refused too.
  - id: crd-off-and-on
    step: no-crd
    ask: You delete a CRD and then apply it again. What has become of the objects of that kind?
    right: They are gone for good, and so is what they owned
    wrong: [They show up again with the CRD, The operator makes them again, "They are gone, but their pods keep running"]
    why: Deleting a CRD deletes its objects, and the garbage collector then deletes their children.
