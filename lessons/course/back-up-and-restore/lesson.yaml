title: Back up and restore
summary: Save a key, lose the store that holds it, and get it back with an operator's other two kinds.
minutes: 9
learn:
  - how one operator runs several controllers
  - why some objects act only once
  - what an operator cannot heal by itself
setup: |
  kubectl apply --server-side -f https://oplab.example/etcd/crds.yaml -f https://oplab.example/etcd/operator.yaml
  kubectl create secret generic bucket-keys --from-literal=credentials=practice --from-literal=config=practice
  kubectl apply -f settings.yaml
  sleep 30
terms:
  - term: quorum
    means: More than half of a group's members, such as two of three. etcd agrees to nothing without one, so that two halves can never disagree.
  - term: snapshot
    means: A copy of all of a store's data as it was at one moment, saved as a file.

steps:
  - id: write-a-key
    phase: problem
    title: Something worth keeping
    text: |
      Your shop keeps its settings in its own [[etcd]], a key-value store. An operator runs it as three pods, called members.

      The operator can rebuild anything in the [[spec]]. Now store something that no spec holds: the key `price`, with the value `10`.
    board: {only: [EtcdCluster]}
    buttons:
      - id: put
        label: Write the key, and read it back
        run: |
          kubectl exec -q svc/settings-client -- etcdctl put price 10
          kubectl exec -q svc/settings-client -- etcdctl get price
    done: >-
      **That key exists only inside three pods.** You wrote it with `etcdctl`, etcd's own client, and Kubernetes knows nothing of it.
      No YAML could bring it back. It needs a copy somewhere else.

  - id: three-kinds
    phase: watch
    title: One operator, three kinds
    text: >-
      This operator came with three CRDs. Its one pod runs three containers, and each is the [[controller]] for one kind.
      Match each kind, and one built-in one, to what its controller does.
    show: {file: containers.yaml}
    pairs:
      - id: cluster
        prompt: EtcdCluster
        match: Adds and removes members
        why: "**EtcdCluster** is watched by `etcd-operator`, which keeps as many members as `size` asks for."
      - id: backup
        prompt: EtcdBackup
        match: Copies the keys to a file
        why: "**EtcdBackup** is watched by `etcd-backup-operator`. It takes a [[snapshot]] from a member, and uploads it to a bucket: file storage outside the cluster."
      - id: restore
        prompt: EtcdRestore
        match: Replaces the store with one made from a file
        why: "**EtcdRestore** is watched by `etcd-restore-operator`. It deletes the old EtcdCluster, and starts a new one from a [[snapshot]]."
      - id: deployment
        prompt: Deployment
        match: Keeps the other three controllers running
        why: "**Deployment** is built in, and so is its controller. It looks after the operator's pod, and has no part in the members."
    done: >-
      **An operator is often a team of controllers.** To back up or restore, you run no special tool. You create an object.
      When one fails, read the log of the container for its kind.
    hints:
      - Three of the kinds are the operator's. One is built in.
      - A backup goes from the store to a file, and a restore goes the other way.
      - The members belong to the EtcdCluster. The operator's own pod comes from a Deployment.

  - id: back-up
    phase: try
    title: Ask for a backup
    text: |
      `backup.yaml` came from another team. It asks for a [[snapshot]] in `backups/monday`, a file outside the cluster. Apply it, and check the result.

      ```sh
      kubectl apply -f backup.yaml
      kubectl get etcdbackup monday -o yaml | yq .status
      ```

      Get a backup that succeeds. Your storage keys are in the Secret `bucket-keys`.
    lab: {files: [backup.yaml]}
    fresh: true
    board: {only: [EtcdBackup], fields: [status.succeeded]}
    goals:
      - say: An EtcdBackup has saved `price` to `backups/monday`
        check: outside('s3://backups/monday').exists(d, d.contains('"price"'))
        sees: get('etcdbackup/monday').status.Reason
    notes:
      - when: "!done && get('etcdbackup/monday').spec.s3.awsSecret == 'bucket-keys' && get('etcdbackup/monday').status.succeeded == false"
        say: "**The spec is right now, but that is the old error.** This controller tries each EtcdBackup once. It needs a new object."
      - when: "!done && found('secret/aws') && get('etcdbackup/monday').status.succeeded == false"
        say: "**The Secret exists now, but that is the old error.** This controller tries each EtcdBackup once. It needs a new object."
      - when: "!done && get('etcdbackup/monday').status.succeeded == false"
        say: "**Created, but not backed up.** The [[status]] gives the reason. Which line of the file does it point to?"
    done: >-
      **Now there is a copy outside the cluster.** kubectl says “created” for a backup that fails too.
      Only the [[status]] says whether you have one.
    hints:
      - The status names a Secret that this cluster does not have.
      - Change `awsSecret`. An EtcdBackup that has failed is never tried again, so it must be made afresh.
      - "Set `awsSecret: bucket-keys` and save. Delete the EtcdBackup `monday`, then apply the file again."
    solution: |
      kubectl apply -f backup.yaml
      kubectl get etcdbackup monday -o yaml | yq .status
      sed -i 's/awsSecret: aws/awsSecret: bucket-keys/' backup.yaml
      kubectl delete etcdbackup monday
      kubectl apply -f backup.yaml
      kubectl get etcdbackup monday -o yaml | yq .status
    alternatives:
      - |
        kubectl apply -f backup.yaml
        sed -i 's/awsSecret: aws/awsSecret: bucket-keys/' backup.yaml
        kubectl replace --force -f backup.yaml
      - |
        kubectl apply -f backup.yaml
        sed -e 's/name: monday/name: second-try/' -e 's/awsSecret: aws/awsSecret: bucket-keys/' backup.yaml | kubectl apply -f -
    mistakes:
      - kubectl apply -f backup.yaml
      - |
        kubectl apply -f backup.yaml
        sed -i 's/awsSecret: aws/awsSecret: bucket-keys/' backup.yaml
        kubectl apply -f backup.yaml

  - id: apply-it-again
    phase: predict
    title: The price goes up
    text: >-
      The backup holds a price of 10. Now we set `price` to 12, apply the same `backup.yaml` again, and wait a minute.
      Which price is in `backups/monday`?
    fresh: true
    board: {only: [EtcdBackup], fields: [status.lastSuccessDate]}
    predict:
      run: |
        sleep 60
        kubectl exec -q svc/settings-client -- etcdctl put price 12
        date -u +%FT%TZ
        kubectl apply -f backup.yaml
        sleep 60
        kubectl get etcdbackup monday -o jsonpath='{.status.lastSuccessDate}'
      options:
        - id: old
          say: 10, since the backup has already run
          right: true
          check: outside('s3://backups/monday').all(d, d.contains('"price":"10"')) && found('etcdbackup/monday')
          feedback: >-
            **Still 10: the last success is older than the write.** An EtcdCluster asks for something to stay true.
            This EtcdBackup asks for something to happen once, and its status records that it has.
        - id: in-step
          say: 12, since the controller keeps the file up to date
          check: outside('s3://backups/monday').exists(d, d.contains('"price":"12"'))
          feedback: >-
            **Still 10: the last success is older than the write.** The controller wants one snapshot and sees one, so there is no gap.
            A backup that followed every change would copy your mistakes too.
        - id: again
          say: 12, since applying it takes a new snapshot
          check: get('etcdbackup/monday').status.etcdRevision > 2
          feedback: >-
            **Still 10: kubectl said “unchanged”.** An apply states a wish, and is not a command to run.
            This wish was already met. Another snapshot takes another EtcdBackup.
    hints:
      - What does an apply do when the file has not changed?
      - Think of what happened when you corrected the failed backup.
      - This controller acts once for each EtcdBackup.

  - id: lose-two
    phase: predict
    title: Lose two members of three
    text: >-
      When one member is lost, the operator replaces it, and the newcomer copies from the others.
      Now we delete two at once. The third has every key, and the operator is running. A minute later we read `price`. What happens?
    fresh: true
    board: {only: [EtcdCluster]}
    predict:
      run: |
        kubectl delete $(kubectl get pods -l app=etcd -o name | head -2)
        sleep 60
        kubectl logs deployment/etcd-operator -c etcd-operator --tail=1
        kubectl exec -q svc/settings-client -- etcdctl get price
      fails: true
      options:
        - id: healed
          say: It is 12, and there are three members again
          check: objects('pods', 'app=etcd').size() == 3 && output.contains('price\n12')
          feedback: >-
            **The read fails, and no member is added.** etcd acts only when most members agree: a [[quorum]].
            Adding a member needs that agreement too, so the operator is stuck. Its status still says Running.
        - id: alone
          say: It is 12, from the one member that is left
          check: objects('pods', 'app=etcd').size() == 1 && failed == ''
          feedback: >-
            **The read fails.** One member cannot tell whether the others are dead, or carrying on without it. So it waits for most of them: a [[quorum]].
            Even adding a member needs one, so the operator is stuck.
        - id: stuck
          say: The read fails, and nothing is repaired
          right: true
          check: objects('pods', 'app=etcd').size() == 1 && failed == 'prediction' && output.contains('lost quorum')
          feedback: >-
            **One of three is not a majority, or [[quorum]].** Without one, etcd agrees to nothing, not even a new member.
            The operator can only say so in its log. The status still says Running.
        - id: restored
          say: It is 10, since the operator restores the backup
          check: output.contains('price\n10')
          feedback: >-
            **The read fails, and nothing is restored.** etcd needs most of its members, a [[quorum]], even to add one.
            A restore throws away newer writes, so the operator leaves that decision to you.
    hints:
      - etcd makes each decision by a vote of its members.
      - A vote needs more than half of all three.
      - Adding a member takes a vote too.

  - id: restore
    phase: try
    title: Bring it back
    text: |
      Fill in the two blanks in `restore.yaml`, and apply it. The snapshot is `backups/monday`.
      This operator insists that an EtcdRestore has the same name as its EtcdCluster, `settings`.

      When the members are back, read the key.

      ```sh
      kubectl exec -q svc/settings-client -- etcdctl get price
      ```
    lab: {files: [restore.yaml]}
    board: {only: [EtcdCluster, EtcdRestore]}
    goals:
      - say: An EtcdRestore has succeeded
        check: objects('etcdrestores').exists(r, r.?status.?succeeded.orValue(false))
        sees: "objects('etcdrestores').filter(r, has(r.status.reason))[0].status.reason"
        once: true
      - say: settings has three members again
        check: objects('pods', 'etcd_cluster=settings').filter(p, ready(p)).size() == 3
        sees: string(objects('pods', 'etcd_cluster=settings').filter(p, ready(p)).size()) + ' of 3 are ready'
        then: true
      - id: price
        say: What is `price` now?
        answer: outside('etcd/default/settings')[0].split('"price":"')[1].split('"')[0]
        lookup: kubectl exec -q svc/settings-client -- etcdctl get price
        then: true
    notes:
      - when: "!done && !found('etcdcluster/settings')"
        say: "**A restore needs the old EtcdCluster,** to copy its spec. Press Reset to get it back."
      - when: "!done && get('etcdrestore/settings').status.succeeded == false"
        say: "**Like a backup, a restore is tried once.** Correct the file, delete this EtcdRestore, and apply it again."
    done: >-
      **The 12 is lost.** A restore takes you back to the moment of the snapshot.
      Two controllers shared the work: one started a single member from the file, and the other saw one of three and added the rest.
    hints:
      - Both blanks say `CHANGE-ME`. If a restore fails, its status says why.
      - The name is the EtcdCluster's, and the path is the one in `backup.yaml`.
      - "Set `name: settings` and `path: backups/monday`, save, and apply the file. Wait for three members, then run the command in the text."
    solution: |
      sed -i -e 's/name: CHANGE-ME/name: settings/' -e 's|path: CHANGE-ME|path: backups/monday|' restore.yaml
      kubectl apply -f restore.yaml
    alternatives:
      - |
        kubectl delete etcdcluster settings
        kubectl apply -f settings.yaml
        sleep 30
        sed -e 's/name: CHANGE-ME/name: settings/' -e 's|path: CHANGE-ME|path: backups/monday|' restore.yaml | kubectl create -f -
    mistakes:
      - |
        sed -e 's/name: CHANGE-ME/name: monday/' -e 's|path: CHANGE-ME|path: backups/monday|' restore.yaml | kubectl apply -f -
      - |
        kubectl delete etcdcluster settings
        kubectl apply -f settings.yaml

  - id: recap
    phase: recap
    title: Things to keep, and things to do
    text: |
      - One operator can bring several kinds, each with its own [[controller]].
      - Some objects ask for a state to be **kept**, as an EtcdCluster does.
      - Others ask for a task to be **done once**. Read the [[status]] for the result, and create a new object to repeat it.
      - An operator rebuilds pods. Only a backup brings back lost data.
    board: {only: [EtcdCluster, EtcdBackup]}
    buttons:
      - id: kinds
        label: List this operator's kinds
        run: kubectl api-resources --api-group=etcd.database.coreos.com -o name
        optional: true
    remember:
      - {run: kubectl logs deployment/etcd-operator -c etcd-backup-operator, does: Read one container's log in an operator's pod}
    deeper: |
      An EtcdBackup can also repeat, if you give it a `backupPolicy` with an interval.

      This was [one of the first operators](https://github.com/coreos/etcd-operator). It is archived, and its published CRDs do not install on
      Kubernetes 1.22 or later, so the one here is a repaired copy. The etcd project has begun
      [a successor](https://github.com/etcd-io/etcd-operator). The API server's own etcd is a separate store, which you back up
      [with etcdctl](https://kubernetes.io/docs/tasks/administer-cluster/configure-upgrade-etcd/).

      CloudNativePG has the same pattern today: a Cluster is kept, and a Backup is done once. On a [kind](https://kind.sigs.k8s.io/) cluster,
      this Backup is created and then fails, because its Cluster has nowhere to save one. Read the reason in its status:

      ```
      kind create cluster
      kubectl apply --server-side -f https://raw.githubusercontent.com/cloudnative-pg/cloudnative-pg/release-1.30/releases/cnpg-1.30.0.yaml
      kubectl rollout status deployment/cnpg-controller-manager -n cnpg-system
      kubectl api-resources --api-group=postgresql.cnpg.io
      kubectl apply -f - <<END
      apiVersion: postgresql.cnpg.io/v1
      kind: Cluster
      metadata: {name: ledger}
      spec: {instances: 1, storage: {size: 1Gi}}
      END
      kubectl wait --for=condition=Ready cluster/ledger --timeout=10m
      kubectl apply -f - <<END
      apiVersion: postgresql.cnpg.io/v1
      kind: Backup
      metadata: {name: monday}
      spec: {cluster: {name: ledger}}
      END
      kubectl get backups --watch
      ```

review:
  - id: created
    step: back-up
    ask: You apply a backup object, and kubectl says “created”. How do you know that you have a backup?
    right: Read the object's status. “Created” means only that the request was stored.
    why: The controller does the work afterwards, and reports there whether it succeeded.
  - id: apply-again
    step: apply-it-again
    ask: A one-off EtcdBackup succeeded yesterday. How do you take another snapshot today?
    right: Create a new EtcdBackup
    wrong: [Apply the same file again, Restart the operator, "Do nothing: the controller keeps the snapshot up to date"]
    why: The object asks for one snapshot, and its status records that this has been taken.
  - id: quorum
    step: lose-two
    ask: An etcd loses two of its three members at once. What does the etcd operator do?
    right: It logs that quorum is lost, and repairs nothing
    wrong: ["It adds two members, which copy from the third", It restores the latest backup]
    why: Adding a member needs a majority of the members. A restore loses data, so you have to ask for it.
