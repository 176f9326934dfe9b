title: Follow a request
summary: Open one write and see each gate that it passes, then send others that are stopped on the way.
minutes: 10
learn:
  - what the API server does between your command and etcd
  - how to tell from an error which stage gave it
  - how to let someone use a new kind
setup: |
  kubectl apply -f https://oplab.example/cloudnative-pg/crds.yaml -f https://oplab.example/cloudnative-pg/operator.yaml
  kubectl rollout status deployment -n cnpg-system
terms:
  - term: admission
    means: The checks that a write meets after RBAC and before etcd. Mutating ones may change the object, and validating ones only say yes or no.

steps:
  - id: more-than-you-sent
    phase: problem
    title: You did not write that
    text: >-
      This file asks CloudNativePG for a database. It names no image. Create it, and ask at once which image is stored.
    show: {file: ledger.yaml}
    board: {only: [Cluster]}
    buttons:
      - id: create
        label: Create it, and print its image
        run: |
          kubectl create -f ledger.yaml -o jsonpath='{.spec.imageName}{"\n"}'
    done: >-
      **The server's first answer has an image in it.** No controller has had a turn yet, so something changed the object on its way in.

  - id: open-it
    phase: watch
    title: Open the request
    text: >-
      A write goes through gates, as a parcel goes through customs. Here, unlike on a real cluster, you can watch.
      Create `ledger`, then press its line under **Your writes** and read down the stages.
    from: more-than-you-sent
    board: {only: [Cluster], open: writes}
    buttons:
      - {id: create, label: Create ledger, run: kubectl create -f ledger.yaml}
    done: >-
      **Look under Mutating admission.** The operator's [[webhook]] added the image. Above it are the [[schema]]'s own defaults.
      At the end, [[etcd]] stores the object, and only then does a watch event wake the [[controller]].

  - id: in-order
    phase: watch
    title: Put the stages in order
    text: Give each stage its place on the way from your command to a running database.
    pairs:
      - {id: first, prompt: First, match: Authentication, why: "**Authentication** comes first. Every later gate needs to know who is asking."}
      - {id: second, prompt: Second, match: RBAC, why: "**[[RBAC]]** comes second. It looks at who, the verb and the path, and never at the body."}
      - {id: third, prompt: Third, match: Mutating webhooks, why: "**Mutating webhooks** come before the checks, so that what they add is checked too."}
      - {id: fourth, prompt: Fourth, match: The schema, why: "**The schema** is checked once nothing more will change the object."}
      - {id: fifth, prompt: Fifth, match: Validating webhooks, why: "**Validating webhooks** have the last word. They see only objects that fit the schema."}
      - {id: sixth, prompt: Sixth, match: etcd, why: "**etcd** gets what has passed every gate. Now you get your answer."}
      - {id: seventh, prompt: Seventh, match: The watch event, why: "**The watch event** follows the write. A refused request wakes nobody."}
      - {id: eighth, prompt: Eighth, match: Reconcile, why: "**[[Reconcile|reconcile]]** comes last, when your command has returned."}
    done: >-
      **Six stages happen while you wait, and two afterwards.** So "created" says that the gates were passed, and nothing about the database.
    hints:
      - The server must know who you are before it can ask what you may do.
      - Whatever may change the object comes before whatever checks it.
      - Controllers hear only of what has been stored.

  - id: stopped
    phase: try
    title: Four requests, four gates
    text: >-
      Each of these is stopped at a different stage. Send one, guess the stage from its error, and open it under **Your writes** to check.
    board: {only: [Cluster], open: writes}
    buttons:
      - id: token
        label: With a bad token
        run: kubectl create --token=expired --raw /apis/postgresql.cnpg.io/v1/namespaces/default/clusters -f reports.yaml
        fails: true
      - {id: dana, label: "As dana, who has no role", run: kubectl create --as=dana -f reports.yaml, fails: true}
      - {id: zero, label: With no instances, run: kubectl create -f no-instances.yaml, fails: true}
      - {id: size, label: With a size of “plenty”, run: kubectl create -f no-size.yaml, fails: true}
    done: >-
      **Unauthorized means "who are you?", and Forbidden means "not you".** The other two both say "invalid".
      To the schema, “plenty” is a string like any other, so it took the operator's validating webhook to refuse it.

  - id: grant
    phase: try
    title: Let dana in
    text: |
      A CRD grants nothing, so only administrators can use a new kind. Let the user `dana` create Clusters in `default`, and do nothing else.
      Make a Role for the resource `clusters.postgresql.cnpg.io`, and bind it to her, so that this stops failing:

      ```sh fails
      kubectl create --as=dana -f reports.yaml
      ```
    lab: {files: [reports.yaml]}
    board: {only: [Cluster], open: writes}
    goals:
      - say: dana may create Clusters in default
        check: may('dana', 'create', 'clusters.postgresql.cnpg.io')
      - say: She may not delete them, or read Secrets
        then: true
        check: "!may('dana', 'delete', 'clusters.postgresql.cnpg.io') && !may('dana', 'get', 'secrets')"
        sees: "'She has been given more than she needs'"
      - say: She may not create them in other namespaces
        then: true
        check: "!may('dana', 'create', 'clusters.postgresql.cnpg.io', 'kube-system')"
        sees: "'A ClusterRoleBinding counts everywhere. A RoleBinding counts in its own namespace'"
      - say: reports is stored
        check: found('cluster/reports')
    done: >-
      **Open her write: RBAC now names your rule.** A rule takes the CRD's group and its plural, exactly as the path has them.
    hints:
      - "`kubectl create role` takes `--verb` and `--resource`. A RoleBinding then gives that Role to a user."
      - Start with `kubectl create role make-clusters --verb=create --resource=clusters.postgresql.cnpg.io`.
      - Then run `kubectl create rolebinding dana --role=make-clusters --user=dana`, and create reports as her.
    solution: |
      kubectl create role make-clusters --verb=create --resource=clusters.postgresql.cnpg.io
      kubectl create rolebinding dana --role=make-clusters --user=dana
      kubectl create --as=dana -f reports.yaml
    alternatives:
      - |
        kubectl create clusterrole make-clusters --verb=create,get --resource=clusters
        kubectl create rolebinding dana --clusterrole=make-clusters --user=dana
        kubectl apply --as=dana -f reports.yaml
    mistakes:
      - kubectl create -f reports.yaml
      - kubectl create rolebinding dana --clusterrole=cluster-admin --user=dana; kubectl create --as=dana -f reports.yaml
      - |
        kubectl create clusterrole make-clusters --verb=create --resource=clusters
        kubectl create clusterrolebinding dana --clusterrole=make-clusters --user=dana
        kubectl create --as=dana -f reports.yaml
    remember:
      - {run: kubectl auth can-i create clusters.postgresql.cnpg.io --as=dana, does: Ask RBAC without sending the write}

  - id: two-faults
    phase: predict
    title: Two faults at once
    text: >-
      This file has both mistakes from before: no instances, which the schema refuses, and a size that the validating webhook refuses.
      What does the error mention?
    show: {file: both-wrong.yaml, mark: ["instances: 0", plenty]}
    board: {only: [Cluster], open: writes}
    fresh: true
    predict:
      run: kubectl create -f both-wrong.yaml
      fails: true
      options:
        - id: both
          say: Both, since the server checks everything
          check: output.contains('spec.instances') && output.contains('spec.storage.size')
          feedback: >-
            **Only the instances.** A request stops at the first stage that refuses it, so the validating webhook was never asked.
            Mend one error, and you may meet the next.
        - id: schema
          say: Only the instances
          right: true
          check: output.contains('spec.instances') && !output.contains('spec.storage.size')
          feedback: >-
            **The schema comes first, and the request stopped there.** The validating webhook was never asked. Mend one error, and you may meet the next.
        - id: webhook
          say: Only the size, since the operator is asked first
          check: "!output.contains('spec.instances') && output.contains('spec.storage.size')"
          feedback: >-
            **Only the instances.** The operator's mutating webhook did come first, but its validating one comes after the schema, and was never asked.
    hints:
      - Which of the two stages comes first?
      - A refused request goes no further.
      - The schema is fourth, and validating webhooks are fifth.

  - id: recap
    phase: recap
    title: Let the error name the gate
    text: |
      - **Unauthorized:** authentication.
      - **Forbidden, with a user's name:** [[RBAC]].
      - **Invalid:** the [[schema]], or a validating [[webhook]].
      - **Fields that you never wrote:** defaults, or mutating [[admission]].
      - **Created:** it is in [[etcd]]. The controller has yet to start on it.
    board: {only: [Cluster]}
    deeper: |
      Kubernetes describes the gates in [Controlling access to the API](https://kubernetes.io/docs/concepts/security/controlling-access/), and
      the webhooks in [Dynamic admission control](https://kubernetes.io/docs/reference/access-authn-authz/extensible-admission-controllers/).

      A real cluster has no trace, but kubectl can show its side. On a [kind](https://kind.sigs.k8s.io/) cluster, `-v=6` prints each method and path,
      and a server-side dry run passes every gate but etcd:

      ```
      kind create cluster
      kubectl create configmap note -v=6
      kubectl create deployment web --image=nginx --dry-run=server -o yaml
      kubectl create configmap other --as=dana
      kubectl get mutatingwebhookconfigurations,validatingwebhookconfigurations
      ```

review:
  - id: mutate-first
    step: in-order
    ask: A mutating webhook adds a field to your object. Is that field checked against the schema?
    right: Yes, since the schema is checked after every change
    wrong: ["No, the schema was checked on the way in", Only if a validating webhook asks for it]
    why: Whatever may change an object comes before whatever checks it.
  - id: forbidden
    step: grant
    ask: You install a CRD. A colleague who can create Deployments gets "Forbidden" for the new kind. Why?
    right: No role of theirs names the new group and resource
    wrong: [The operator's webhook refuses them, The CRD has no schema for their namespace]
    why: A CRD adds endpoints, and no permission to use them.
  - id: first-gate
    step: two-faults
    ask: An object breaks the schema, and a validating webhook would refuse it too. Which error do you get?
    right: The schema's alone. The request stops there, and the webhook is never called.
