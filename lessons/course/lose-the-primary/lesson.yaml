title: Lose the primary
summary: Break, grow and upgrade a PostgreSQL database, and see what its operator knows that a Deployment does not.
minutes: 10
learn:
  - how a failover moves the writes
  - why the order of an upgrade matters
  - when an application needs an operator
setup: |
  kubectl apply --server-side -f https://oplab.example/cloudnative-pg/crds.yaml -f https://oplab.example/cloudnative-pg/operator.yaml
  kubectl rollout status deployment/cnpg-controller-manager -n cnpg-system
  kubectl apply -f ledger.yaml
  kubectl wait --for=condition=Ready cluster/ledger --timeout=5m
terms:
  - term: failover
    means: Making a replica the primary, because the primary has been lost. The same swap, done on purpose, is a switchover.
  - term: Job
    means: A built-in kind that runs a pod until its task is finished, and does not keep it running afterwards.

steps:
  - id: not-alike
    phase: problem
    title: These pods are not alike
    text: |
      To a Deployment, any pod is as good as another. In the database `ledger`, only the [[primary]] takes writes. Each [[replica]] copies it.

      Applications write through the Service `ledger-rw`. Send it to the wrong pod, and every write fails. How does it choose?

      ```sh
      kubectl describe service ledger-rw | grep Selector
      ```
    lab: {}
    board: {only: [Service/ledger-rw, Cluster]}
    goals:
      - id: label
        say: Which value must the label `cnpg.io/instanceRole` have?
        answer: "['primary', 'cnpg.io/instanceRole=primary']"
        lookup: kubectl describe service ledger-rw | grep Selector
    done: >-
      **The Service names no pod.** It sends writes to whichever one has that [[label]].
      So something has to keep the label on the right pod, whatever happens. Here that is the operator, CloudNativePG.
    hints:
      - A Service picks its pods with a selector.
      - This selector has two labels. One names the database, and one names a role.
      - Type the word after `cnpg.io/instanceRole=`.

  - id: delete-the-primary
    phase: watch
    title: Delete the primary
    text: >-
      `ledger-1` is the primary. We delete its pod, and leave its disk alone. Which pod takes the writes a minute later?
    fresh: true
    board: {only: [Service/ledger-rw, Cluster]}
    predict:
      run: |
        kubectl delete pod ledger-1
        sleep 60
        kubectl get pods -o custom-columns=POD:.metadata.name,ROLE:.metadata.labels.role
      options:
        - id: same
          say: "`ledger-1`: writes wait until it is back"
          check: get('cluster/ledger').status.currentPrimary == 'ledger-1' && get('cluster/ledger').status.timelineID == 1
          feedback: >-
            **The operator did not wait.** It cannot know how long a pod will be away, so it promoted the replica with the newest data.
            That is a [[failover]]. `ledger-1` came back on its old disk, as a replica.
        - id: replica
          say: A former replica, from now on
          right: true
          check: get('cluster/ledger').status.currentPrimary != 'ledger-1' && get('pod/ledger-1').metadata.labels.role == 'replica'
          feedback: >-
            **That was a [[failover]].** The operator promoted the replica with the newest data.
            `ledger-1` came back on its old disk, as a replica. Swapping back would only interrupt the writes again.
        - id: hands-back
          say: "`ledger-1`: a replica stands in, then hands back"
          check: get('cluster/ledger').status.currentPrimary == 'ledger-1' && get('cluster/ledger').status.timelineID > 1
          feedback: >-
            **A replica took over, and it keeps the job.** That is a [[failover]]. You asked for three instances, and not for a particular primary,
            so there is no gap. `ledger-1` came back as a replica.
        - id: nobody
          say: None, until a person picks one
          check: "!objects('pods', 'cnpg.io/instanceRole=primary').exists(p, ready(p))"
          feedback: >-
            **The operator picked one.** It did what a person on call would do: find the replica with the newest data, and promote it.
            That is a [[failover]]. `ledger-1` came back as a replica.
    hints:
      - Two other pods already hold a copy of the data.
      - The Cluster's spec asks for three instances. It does not say which is the primary.
      - Each change of primary interrupts the writes, so the operator makes as few as it can.

  - id: follow-the-service
    phase: try
    title: Follow the writes
    text: |
      Now see it as an application does. `ledger` is back as it began.

      These commands print the address of `ledger-rw`, and the pod behind it. Run them, delete that pod, and run them again.

      ```sh
      kubectl get service ledger-rw
      kubectl get pods -l cnpg.io/instanceRole=primary
      ```
    lab: {}
    from: delete-the-primary
    board: {only: [Service/ledger-rw, Cluster]}
    buttons:
      - id: delete
        label: Delete the primary's pod
        run: kubectl delete pod -l cnpg.io/cluster=ledger,cnpg.io/instanceRole=primary
    goals:
      - say: Another pod takes over from `ledger-1`
        check: objects('pods', 'cnpg.io/cluster=ledger,cnpg.io/instanceRole=primary').exists(p, ready(p) && p.metadata.name != 'ledger-1')
        once: true
      - id: pod
        say: Which pod does `ledger-rw` reach now?
        answer: get('cluster/ledger').status.currentPrimary
        lookup: kubectl wait --for=condition=Ready cluster/ledger && kubectl get pods -l cnpg.io/instanceRole=primary
        then: true
    done: >-
      **The label moved, and the Service did not change.** Applications lose their connection, and reconnect to the same address.
      They never need to know which pod is the primary.
    hints:
      - The second command lists the pod that the Service selects.
      - Delete that pod, and wait until another has the label.
      - Press **Delete the primary's pod**. Then run the commands again, and type the pod's name.
    alternatives:
      - kubectl delete pod ledger-1
    mistakes:
      - kubectl delete pod ledger-3
      - kubectl delete service ledger-rw

  - id: add-a-replica
    phase: try
    title: A new pod is not yet a copy
    text: |
      A Deployment would start a fourth pod with an empty disk. Ask for four instances in `ledger.yaml`, apply it, and watch what comes before the new pod.

      ```sh
      kubectl get pods
      ```
    lab: {files: [ledger.yaml]}
    board: {only: [Cluster]}
    goals:
      - say: ledger has four ready instances
        check: get('cluster/ledger').spec.instances == 4 && get('cluster/ledger').status.readyInstances == 4
        sees: "'It asks for ' + string(get('cluster/ledger').spec.instances) + ', and has ' + string(get('cluster/ledger').status.readyInstances)"
    done: >-
      **Copy first, serve second.** The operator ran a [[Job]], `ledger-4-join`, to copy the primary's data to a new disk.
      Only then did it start `ledger-4` on that disk. You changed one number.
    hints:
      - There is no Deployment to scale. Change the Cluster.
      - The field is `spec.instances`.
      - "Set `instances: 4`, save, and run `kubectl apply -f ledger.yaml`."
    solution: |
      sed -i 's/instances: 3/instances: 4/' ledger.yaml
      kubectl apply -f ledger.yaml
      kubectl get pods
    alternatives:
      - kubectl scale cluster ledger --replicas=4
    mistakes:
      - kubectl run ledger-4 --image=ghcr.io/cloudnative-pg/postgresql:17.5 --labels=cnpg.io/cluster=ledger
      - kubectl patch cluster ledger --type=merge -p '{"spec":{"replicas":4}}'

  - id: upgrade
    phase: try
    title: Upgrade it while it runs
    text: |
      PostgreSQL 17.6 has a fix that you need. Change the tag of `imageName` in `ledger.yaml` to `17.6`, and apply it.
      Every pod has to restart. Watch the order, or read it afterwards:

      ```sh
      kubectl events --for cluster/ledger | grep Upgrading
      ```
    lab: {files: [ledger.yaml]}
    board: {only: [Cluster]}
    goals:
      - say: Every instance runs 17.6
        check: >-
          get('cluster/ledger').spec.imageName.matches(':17[.]6($|-)') && ready(get('cluster/ledger')) &&
          objects('pods', 'cnpg.io/cluster=ledger,cnpg.io/podRole=instance').all(p, ready(p) && p.spec.containers[0].image.matches(':17[.]6($|-)'))
        sees: >-
          'The Cluster asks for ' + get('cluster/ledger').spec.imageName.split(':')[1] + '. Pods on 17.6: ' +
          string(objects('pods', 'cnpg.io/cluster=ledger,cnpg.io/podRole=instance').filter(p, p.spec.containers[0].image.matches(':17[.]6($|-)')).size())
        once: true
      - id: last
        say: Which pod was restarted last?
        answer: get('cluster/ledger').status.currentPrimary
        lookup: kubectl events --for cluster/ledger | grep -o 'Upgrading instance.*'
        then: true
    notes:
      - when: >-
          !done && objects('pods', 'cnpg.io/podRole=instance').exists(p, p.status.?containerStatuses.orValue([]).exists(c,
          c.state.?waiting.?reason.orValue('') in ['ErrImagePull', 'ImagePullBackOff']))
        say: >-
          **One pod cannot pull its image, so the upgrade has stopped.** Correct the tag in `ledger.yaml`, and apply it.
          Then find that pod with `kubectl get pods`, and delete it. The operator keeps waiting for the stuck pod, even after the tag is correct.
    done: >-
      **Replicas first, one at a time, and the primary last.** A bad image would have stopped at the first replica.
      Writes paused once, while the primary restarted. A Deployment's rollout knows no such order.
    hints:
      - Change the Cluster, and leave its pods to the operator.
      - The operator leaves an event for each pod that it upgrades.
      - Change `17.5` to `17.6`, save, and run `kubectl apply -f ledger.yaml`. Then read the last line of the events.
    solution: |
      sed -i 's/17.5/17.6/' ledger.yaml
      kubectl apply -f ledger.yaml
    alternatives:
      - kubectl patch cluster ledger --type=merge -p '{"spec":{"imageName":"ghcr.io/cloudnative-pg/postgresql:17.6"}}'
      - |
        sed s/17.5/17.66/ ledger.yaml | kubectl apply -f -
        sleep 60
        sed s/17.5/17.6/ ledger.yaml | kubectl apply -f -
        kubectl delete pod $(kubectl get pods | awk '/ImagePull/ {print $1}')
    mistakes:
      - sed s/17.5/17.66/ ledger.yaml | kubectl apply -f -
      - |
        sed s/17.5/17.66/ ledger.yaml | kubectl apply -f -
        sleep 60
        sed s/17.5/17.6/ ledger.yaml | kubectl apply -f -
      - kubectl set image pods -l cnpg.io/cluster=ledger postgres=ghcr.io/cloudnative-pg/postgresql:17.6
      - sed -i 's/17.5/latest/' ledger.yaml && kubectl apply -f ledger.yaml
    remember:
      - {run: kubectl get pods -L cnpg.io/instanceRole, does: Show a label as a column}

  - id: nobody-on-call
    phase: predict
    title: Lose both at once
    text: >-
      Here is `ledger` as it began, but the operator is switched off. We delete the primary, `ledger-1`, again.
      Two healthy replicas remain. Where does `ledger-rw` send writes a minute later?
    from: not-alike
    setup: kubectl scale deployment cnpg-controller-manager -n cnpg-system --replicas=0
    board: {only: [Service/ledger-rw, Cluster]}
    predict:
      run: |
        kubectl delete pod ledger-1
        sleep 60
        kubectl get pods -o custom-columns=POD:.metadata.name,ROLE:.metadata.labels.role
        kubectl describe service ledger-rw | grep Endpoints
      options:
        - id: elected
          say: To a replica, once the two have elected one
          check: objects('pods', 'cnpg.io/instanceRole=primary').exists(p, ready(p))
          feedback: >-
            **Nowhere: no pod has the label.** PostgreSQL holds no elections. A replica waits until it is told to take over,
            and only the operator tells it. Switch the operator on.
        - id: any
          say: To any pod that is still ready
          check: >-
            objects('endpointslices', 'kubernetes.io/service-name=ledger-rw').exists(s,
            has(s.endpoints) && s.endpoints != null && s.endpoints.size() > 0)
          feedback: >-
            **Nowhere: no pod has the label.** A Service has no second choice. It follows its selector,
            and only the operator moves that label. Switch the operator on.
        - id: nowhere
          say: Nowhere, so writes fail
          right: true
          check: objects('pods', 'cnpg.io/instanceRole=primary').size() == 0 && objects('pods', 'cnpg.io/instanceRole=replica').size() == 2
          feedback: >-
            **No operator, no failover.** The replicas can still answer reads, but nobody promotes one or moves the label.
            Switch the operator on.
    switches:
      - id: operator
        label: The operator
        isOn: get('deployment/cnpg-controller-manager', 'cnpg-system').spec.replicas > 0
        turnOn: kubectl scale deployment cnpg-controller-manager -n cnpg-system --replicas=1
        turnOff: kubectl scale deployment cnpg-controller-manager -n cnpg-system --replicas=0
    goals:
      - say: ledger has a new primary, and three ready instances
        check: >-
          get('cluster/ledger').status.currentPrimary != 'ledger-1' &&
          objects('pods', 'cnpg.io/podRole=instance').filter(p, ready(p)).size() == 3
    done: >-
      **The failover came late, but it came.** A database runs without its operator only until something goes wrong.
      So raise an alarm when an operator is down, even while all else looks well.
    hints:
      - Who moved the label in the earlier failovers?
      - The Service reaches only a pod with `cnpg.io/instanceRole=primary`.
      - After your prediction, turn on **The operator**.
    solution: kubectl scale deployment cnpg-controller-manager -n cnpg-system --replicas=1
    alternatives:
      - kubectl apply --server-side --force-conflicts -f https://oplab.example/cloudnative-pg/operator.yaml > /dev/null
    mistakes:
      - kubectl label pod ledger-2 cnpg.io/instanceRole=primary --overwrite

  - id: who-knows-how
    phase: recap
    title: Which jobs need an operator?
    text: Some of these jobs are the same for any program. The others take knowledge of PostgreSQL.
    sort:
      boxes:
        - {id: deployment, title: A Deployment can do it, emblem: built-in}
        - {id: operator, title: It takes an operator, emblem: operator}
      cards:
        - {id: promote, text: Promote the best replica, box: operator, why: "**Failover** means asking PostgreSQL which replica has the newest data."}
        - {id: replace, text: Replace a lost pod, box: deployment, why: "**Replacing a pod** takes only counting, which is the same for any program."}
        - {id: backup, text: Take a backup that can be restored, box: operator, why: "**A backup** of files that are still changing needs PostgreSQL's help. CloudNativePG has a Backup kind for it."}
        - {id: roll, text: Change the image a few pods at a time, box: deployment, why: "**A rolling update** is built in. Leaving the primary until last is not."}
        - {id: migrate, text: Convert the data from version 17 to 18, box: operator, why: "**A migration** is more than a new image, since 18 cannot read 17's files. The operator stops the pods and converts them."}
        - {id: count, text: Report how many pods are ready, box: deployment, why: "**Ready pods** are counted in every Deployment's status."}
        - {id: report, text: Report the primary and the replicas' lag, box: operator, why: "**Roles and lag** are PostgreSQL's ideas. CloudNativePG puts the primary in the status, and the lag in its metrics."}
    done: >-
      **A Deployment knows pods. An operator knows the application.** If your pods are all alike and keep no data,
      a Deployment is enough.
    hints:
      - Could you do the job without knowing what runs in the pod?
      - A Deployment counts pods and replaces them. It never looks at data.
      - Three of the cards are a Deployment's, and each has the word “pod” in it.

  - id: recap
    phase: recap
    title: The runbook, as a program
    text: |
      An operator does what an expert on call would do:

      - **Failover:** promote the best replica, and move the label that the Service follows.
      - **Growth:** copy the data, then start the pod.
      - **Upgrade:** replicas first, the primary last.

      You state the result in the [[spec]]. The operator supplies the steps, but only while it runs.
    board: {only: [Cluster]}
    deeper: |
      CloudNativePG's [documentation](https://cloudnative-pg.io/docs/) has pages on automated failover and rolling updates.
      With `primaryUpdateMethod: switchover`, an upgrade promotes an upgraded replica, and does not wait for the primary to restart.
      Replicas copy with a short delay by default, so a failover can lose the last few writes.

      Kubernetes' own pages cover [Services](https://kubernetes.io/docs/concepts/services-networking/service/) and
      [StatefulSets](https://kubernetes.io/docs/concepts/workloads/controllers/statefulset/). A StatefulSet gives each pod
      a lasting name and disk, but it does not know which is the primary either.

      To lose a real primary, on a [kind](https://kind.sigs.k8s.io/) cluster:

      ```
      kind create cluster
      kubectl apply --server-side -f https://raw.githubusercontent.com/cloudnative-pg/cloudnative-pg/release-1.30/releases/cnpg-1.30.0.yaml
      kubectl rollout status deployment/cnpg-controller-manager -n cnpg-system
      kubectl apply -f - <<END
      apiVersion: postgresql.cnpg.io/v1
      kind: Cluster
      metadata: {name: ledger}
      spec: {instances: 3, storage: {size: 1Gi}}
      END
      kubectl wait --for=condition=Ready cluster/ledger --timeout=10m
      kubectl delete pod ledger-1 --wait=false
      kubectl get pods -L cnpg.io/instanceRole --watch
      ```

review:
  - id: old-primary
    step: delete-the-primary
    ask: The pod of a CloudNativePG primary is deleted, and comes back on its old disk. What is its role now?
    right: A replica, since another pod was promoted
    wrong: ["The primary, since writes waited for it", "The primary, once its stand-in has handed back"]
    why: The spec asks for a number of instances, and not for a particular primary, so there is nothing to put back.
  - id: same-address
    step: follow-the-service
    ask: After a CloudNativePG failover, how do writes to the `-rw` Service reach the new primary?
    right: The Service selects a role label, and the operator moves that label to the new primary. The Service itself does not change.
  - id: upgrade-order
    step: upgrade
    ask: You give a CloudNativePG Cluster a newer image of the same major version. In what order are its pods restarted?
    right: The replicas one at a time, and then the primary
    wrong: ["The primary, and then the replicas", All of them together, "The oldest first, whatever its role"]
    why: A bad image then stops at a replica, and the writes are interrupted only once. After you correct a bad tag, delete the stuck pod.
  - id: nobody-on-call
    step: nobody-on-call
    ask: CloudNativePG's operator is down, and then a primary's pod is deleted. What happens to writes?
    right: They fail until the operator is back
    wrong: [The replicas elect a new primary, The Service sends them to any ready pod]
    why: Only the operator chooses a new primary and moves the label.
