title: OperatorHub and OLM
summary: Let one operator install and upgrade the others, and read what a package asks for before you trust it.
minutes: 10
learn:
  - how a Subscription becomes a running operator
  - how to judge an operator, and approve its upgrade
  - what keeps an installed operator alive
terms:
  - term: OLM
    means: The Operator Lifecycle Manager. It is an operator whose job is to install, upgrade and repair other operators.
  - term: OperatorHub
    means: A public catalogue of operators that are packaged for OLM, at operatorhub.io. The community supplies them.
  - term: channel
    means: A named line of a package's versions, such as `stable`. Each version says which one it replaces.
  - term: Subscription
    means: OLM's kind for "install this package, and follow this channel".
  - term: InstallPlan
    means: The list of objects that OLM would create for one install or upgrade. It runs once it is approved.
  - term: CSV
    means: A ClusterServiceVersion. It describes one version of an operator, with its CRDs, permissions and Deployment. OLM keeps that Deployment running.
  - term: OperatorGroup
    means: OLM's kind that says which namespaces the operators in its own namespace may act on. There must be exactly one beside them.

steps:
  - id: install
    phase: problem
    title: Who operates the operators?
    text: |
      Helm installs an operator and leaves. With ten operators, noticing each upgrade and each lost Deployment is a job.
      The Operator Lifecycle Manager, [[OLM]], is an operator that does that job. Install it with its project's script:

      ```sh
      curl -sL https://github.com/operator-framework/operator-lifecycle-manager/releases/download/v0.32.0/install.sh | bash -s v0.32.0
      ```
    lab: {}
    board: {only: [CatalogSource, Subscription]}
    goals:
      - say: The cluster knows OLM's kinds
        check: serves('Subscription') && serves('ClusterServiceVersion')
      - say: OLM is running, in the namespace olm
        check: get('clusterserviceversion/packageserver', 'olm').status.phase == 'Succeeded'
    done: >-
      **The usual order: CRDs, then controllers.** The script also made a CatalogSource.
      It points OLM at [[OperatorHub]], a public catalogue of operators.
    hints:
      - The whole install is the one line in the text.
      - It fetches a script and gives it the version to install. To read the script first, leave off the `|` and all after it.
      - Click the command, and wait until it says that packageserver has rolled out.
    solution: curl -sL https://github.com/operator-framework/operator-lifecycle-manager/releases/download/v0.32.0/install.sh | bash -s v0.32.0 > /dev/null
    alternatives:
      - |
        release=https://github.com/operator-framework/operator-lifecycle-manager/releases/download/v0.32.0
        kubectl create -f $release/crds.yaml > /dev/null
        kubectl create -f $release/olm.yaml > /dev/null
    mistakes:
      - kubectl create -f https://github.com/operator-framework/operator-lifecycle-manager/releases/download/v0.32.0/crds.yaml > /dev/null

  - id: catalogue
    phase: watch
    title: Browse the catalogue
    text: |
      Each operator on offer is a package:

      ```sh
      kubectl get packagemanifests
      ```

      A package has one or more lines of versions, called [[channels|channel]]. You pick one to follow. Look up etcd's:

      ```sh
      kubectl get packagemanifest etcd -o yaml
      ```
    lab: {}
    board: {only: [CatalogSource, Subscription]}
    goals:
      - id: channel
        say: Which is etcd's default channel?
        answer: "'singlenamespace-alpha'"
        lookup: kubectl get packagemanifest etcd -o jsonpath='{.status.defaultChannel}{"\n"}'
      - id: newest
        say: What is the newest version in that channel?
        answer: "['0.9.4', 'v0.9.4', 'etcdoperator.v0.9.4']"
        lookup: kubectl get packagemanifest etcd -o yaml | yq '.status.channels[] | .name + " " + .currentCSV'
    done: >-
      **Being listed does not mean being looked after.** This operator is archived, and its public package has not installed since Kubernetes 1.22,
      which dropped its style of CRD. The lab's copy is repaired. Check a package's age before you subscribe.
    hints:
      - Both answers are under `status`.
      - "`defaultChannel` is near the end. Each channel lists its versions under `entries`."
      - Add `| grep -E 'defaultChannel|currentCSV:'` to the second command. The version without "clusterwide" is the one.

  - id: subscribe
    phase: try
    title: Subscribe, then approve
    text: |
      A [[Subscription]] asks for a package. OLM answers with an [[InstallPlan]]: a list of what it would create.

      `etcd.yaml` asks for the older 0.9.2, with manual approval. Apply it, and find the plan:

      ```sh
      kubectl get installplans -n my-etcd
      ```

      To let the plan run, set its `spec.approved` to `true`.
    lab: {files: [etcd.yaml]}
    board: {only: [Subscription, ClusterServiceVersion/etcdoperator.v0.9.2], children: true}
    goals:
      - say: OLM has made an InstallPlan in my-etcd
        check: objects('installplans', '', 'my-etcd').size() > 0
      - say: The etcd operator is installed
        then: true
        check: objects('clusterserviceversions', '', 'my-etcd').exists(c, c.metadata.name.startsWith('etcdoperator') && c.status.phase == 'Succeeded')
        sees: "objects('installplans', '', 'my-etcd').exists(p, p.spec.approved) ? 'It is being installed' : 'The plan is waiting for approval'"
    done: >-
      **Subscription, plan, operator.** The plan made the CRDs, the permissions and a ClusterServiceVersion, or [[CSV]]. From the CSV, OLM made the Deployment.
      A second plan will appear, and we will come to it.
    hints:
      - The plan appears a few seconds after the Subscription. Its name ends in random letters.
      - Change it with `kubectl edit`, or with `kubectl patch` and `--type=merge`.
      - Run `kubectl patch installplan NAME -n my-etcd --type=merge -p '{"spec":{"approved":true}}'`, with the plan's name.
    solution: |
      kubectl apply -f etcd.yaml
      sleep 10
      plan=$(kubectl get installplans -n my-etcd -o name)
      kubectl patch $plan -n my-etcd --type=merge -p '{"spec":{"approved":true}}'
    alternatives:
      - |
        kubectl create -f etcd.yaml
        sleep 10
        kubectl get installplans -n my-etcd -o yaml | sed 's/approved: false/approved: true/' | kubectl replace -f -
    mistakes:
      - kubectl apply -f etcd.yaml
      - |
        yq 'select(.kind != "OperatorGroup")' etcd.yaml | kubectl apply -f -

  - id: judge
    phase: try
    title: What did you let in?
    text: |
      A [[CSV]] describes one version of an operator: the CRDs that it owns, the permissions that it gets, and its Deployment.
      Its kinds show what the operator can do for you. Its rules show what it could do to you.

      ```sh
      kubectl get csv etcdoperator.v0.9.2 -n my-etcd -o yaml
      ```
    fresh: true
    lab: {}
    board: {only: [ClusterServiceVersion/etcdoperator.v0.9.2], children: true}
    goals:
      - id: kinds
        say: Which of its kinds would bring lost data back?
        answer: >-
          objects('clusterserviceversions', '', 'my-etcd')[0].spec.customresourcedefinitions.owned.filter(o, o.kind.endsWith('Restore'))
          .map(o, string(o.kind)) + ['etcdrestores', 'etcdrestores.etcd.database.coreos.com']
        lookup: kubectl get csv -n my-etcd -o jsonpath='{..owned[*].kind}{"\n"}'
      - id: secrets
        say: Which verb may it use on Secrets?
        answer: >-
          objects('clusterserviceversions', '', 'my-etcd')[0].spec.install.spec.permissions[0].rules.filter(r, 'secrets' in r.resources)
          .map(r, string(r.verbs[0]))
        lookup: kubectl get csv -n my-etcd -o yaml | grep -A2 -e '- secrets'
    done: >-
      **It can back up and restore, and it can read Secrets.** Its rules are under `permissions`, so they hold only in the namespaces that it serves.
      Rules under `clusterPermissions` hold everywhere. Read those hardest.
    hints:
      - Both answers are under `spec`. Use `grep` to see less.
      - The kinds are under `customresourcedefinitions.owned`, and the rules under `install.spec.permissions`.
      - Add `| grep kind:` to the command, and then `| grep -A2 secrets`.

  - id: upgrade
    phase: try
    title: An upgrade is waiting
    text: |
      The channel has a newer version, and OLM has noticed. It has changed nothing, because this Subscription's approval is manual.

      ```sh
      kubectl get installplans -n my-etcd
      ```

      Let the upgrade to 0.9.4 go ahead, and watch the CSVs:

      ```sh
      kubectl get csv -n my-etcd
      ```
    fresh: true
    lab: {}
    board: {only: [Subscription, ClusterServiceVersion/etcdoperator.v0.9.2, ClusterServiceVersion/etcdoperator.v0.9.4]}
    goals:
      - say: The CSV etcdoperator.v0.9.4 has succeeded
        check: get('clusterserviceversion/etcdoperator.v0.9.4', 'my-etcd').status.phase == 'Succeeded'
        sees: >-
          objects('clusterserviceversions', '', 'my-etcd').map(c, string(c.metadata.name + ' is ' + c.status.phase)).join(', ')
    done: >-
      **The new CSV replaced the old one,** which was deleted only once the new one was running.
      An upgrade can change CRDs and permissions, so many teams approve them by hand. Without `Manual`, OLM approves every plan itself.
    hints:
      - There are two plans now. Look at the APPROVED column.
      - Each upgrade has its own plan, and needs its own approval.
      - Set `spec.approved` to `true` on the plan for `etcdoperator.v0.9.4`, as you did for the first.
    solution: |
      plan=$(kubectl get installplans -n my-etcd | awk '/v0.9.4/ {print $1}')
      kubectl patch installplan $plan -n my-etcd --type=merge -p '{"spec":{"approved":true}}'
      sleep 20
      kubectl get csv -n my-etcd -o custom-columns=NAME:.metadata.name,PHASE:.status.phase
    alternatives:
      - |
        plan=$(kubectl get subscription etcd -n my-etcd -o jsonpath='{.status.installPlanRef.name}')
        kubectl patch installplan $plan -n my-etcd --type=json -p '[{"op":"replace","path":"/spec/approved","value":true}]'
    mistakes:
      - kubectl set image deployment/etcd-operator -n my-etcd '*=quay.io/coreos/etcd-operator:v0.9.4'
      - kubectl patch subscription etcd -n my-etcd --type=merge -p '{"spec":{"startingCSV":"etcdoperator.v0.9.4"}}'
    remember:
      - {run: "kubectl get subscriptions,installplans,csv -n my-etcd", does: See how far an OLM install has got}

  - id: group
    phase: try
    title: Take away the OperatorGroup
    text: >-
      `etcd.yaml` also made an [[OperatorGroup]], `my-etcd`. It says which namespaces the operators beside it may act on.
      Delete it, and read the CSV's `status` to see what OLM makes of that. Then put it back.
    lab: {files: [etcd.yaml]}
    board: {only: [OperatorGroup/my-etcd, ClusterServiceVersion/etcdoperator.v0.9.4], fields: [status.reason]}
    goals:
      - say: With no OperatorGroup, the CSV fails
        check: objects('operatorgroups', '', 'my-etcd').size() == 0 && get('clusterserviceversion/etcdoperator.v0.9.4', 'my-etcd').status.phase == 'Failed'
        once: true
      - say: With a group again, the CSV succeeds
        then: true
        check: get('clusterserviceversion/etcdoperator.v0.9.4', 'my-etcd').status.phase == 'Succeeded'
        sees: cel.bind(s, get('clusterserviceversion/etcdoperator.v0.9.4', 'my-etcd').status, s.phase + ', with the reason ' + s.reason)
    done: >-
      **A namespace needs exactly one OperatorGroup.** Here the CSV told you. On a first install there is no CSV yet:
      the Subscription just sits, with no plan. When that happens, count the groups.
    hints:
      - The kind is `operatorgroup`, and it is in the namespace `my-etcd`.
      - After deleting it, run `kubectl get csv -n my-etcd`. The file still has the group.
      - Run `kubectl delete operatorgroup my-etcd -n my-etcd`, look at the CSV, and then run `kubectl apply -f etcd.yaml`.
    solution: |
      kubectl delete operatorgroup my-etcd -n my-etcd
      sleep 10
      kubectl get csv -n my-etcd -o custom-columns=PHASE:.status.phase,REASON:.status.reason
      kubectl apply -f etcd.yaml
    alternatives:
      - |
        kubectl delete og --all -n my-etcd
        sleep 10
        echo '{apiVersion: operators.coreos.com/v1, kind: OperatorGroup, metadata: {name: again}, spec: {targetNamespaces: [my-etcd]}}' | kubectl create -n my-etcd -f -
    mistakes:
      - |
        kubectl delete og --all -n my-etcd
        sleep 10
        echo '{apiVersion: operators.coreos.com/v1, kind: OperatorGroup, metadata: {name: everywhere}}' | kubectl create -n my-etcd -f -

  - id: unsubscribe
    phase: predict
    title: Try to get rid of it
    text: >-
      You no longer want the etcd operator. You delete its Subscription, and to be sure, its Deployment as well.
      What is in `my-etcd` a minute later?
    fresh: true
    board: {only: [Deployment/etcd-operator, ClusterServiceVersion/etcdoperator.v0.9.4]}
    predict:
      run: |
        kubectl delete subscription etcd -n my-etcd
        kubectl delete deployment etcd-operator -n my-etcd
        sleep 60
        kubectl get csv,deployments -n my-etcd -o name
      options:
        - id: back
          say: The operator, running again
          right: true
          check: ready(get('deployment/etcd-operator', 'my-etcd'), 'Available') && !found('subscription/etcd', 'my-etcd')
          feedback: >-
            **The Deployment came back.** The [[CSV]] is the wish for a running operator, and it is still there.
            A Subscription only brings new versions. To uninstall, delete the Subscription and then the CSV.
        - id: uninstalled
          say: No operator. OLM uninstalls what the Subscription installed
          check: objects('clusterserviceversions', '', 'my-etcd').size() == 0
          feedback: >-
            **The Deployment came back.** Ending a Subscription stops new versions, as with a magazine: you keep the one that you have.
            That is the [[CSV]], and OLM keeps it running. To uninstall, delete the CSV too.
        - id: stopped
          say: A leftover CSV, but no Deployment
          check: objects('clusterserviceversions', '', 'my-etcd').size() > 0 && !found('deployment/etcd-operator', 'my-etcd')
          feedback: >-
            **The Deployment came back.** A [[CSV]] is more than a record, like Helm's. It is a wish, and OLM's loop closes the gap,
            Subscription or not. To uninstall, delete the CSV too.

  - id: recap
    phase: recap
    title: A loop for operators
    text: |
      - A [[Subscription]] follows a [[channel]].
      - An [[InstallPlan]] is one install or upgrade, and can wait for approval.
      - A [[CSV]] is one version, kept running.
      - An [[OperatorGroup]] says where it may act.

      This is OLM v0, which OperatorHub's install files use. Its successor, OLM v1, replaces all four with one kind: ClusterExtension.
    lab: {}
    board: {only: [Subscription, ClusterServiceVersion/etcdoperator.v0.9.4], children: true}
    deeper: |
      Browse [OperatorHub](https://operatorhub.io/), where each package's page shows its kinds and its age before you install anything.
      [OLM v0](https://olm.operatorframework.io/docs/) now gets only maintenance. New work goes into
      [OLM v1](https://operator-framework.github.io/operator-controller/).

      On a real cluster, the etcd package stops with its CSV in `Pending`, because its CRDs use `apiextensions.k8s.io/v1beta1`.
      So on [kind](https://kind.sigs.k8s.io/), use CloudNativePG. It goes in the namespace `operators`, which already has an OperatorGroup.
      Its CSV can take a few minutes to appear.

      ```
      kind create cluster
      curl -sL https://github.com/operator-framework/operator-lifecycle-manager/releases/download/v0.32.0/install.sh | bash -s v0.32.0
      kubectl create -f https://operatorhub.io/install/cloudnative-pg.yaml
      kubectl get csv -n operators --watch
      kubectl get sub,installplans -n operators
      ```

review:
  - id: chain
    step: subscribe
    ask: Under OLM, which three kinds lead, in order, from your request to an operator's Deployment?
    right: A Subscription, then an InstallPlan, then a ClusterServiceVersion (CSV), which owns the Deployment.
  - id: upgrade
    step: upgrade
    ask: A Subscription's approval is `Manual`, and its channel has a newer version. How do you get the upgrade?
    right: Set `spec.approved` on the new InstallPlan
    wrong: [Change the image in the operator's Deployment, Change `startingCSV` in the Subscription]
    why: OLM makes a plan for each upgrade, and waits. `startingCSV` matters only for the first install.
  - id: no-plan
    step: group
    ask: You subscribe in a new namespace. No InstallPlan appears, and there is no error. What do you check first?
    right: That the namespace has exactly one OperatorGroup
    wrong: [That the operator's CRDs are installed, That the approval is not `Manual`]
    why: With no group, or two, OLM makes no plan. Manual approval still makes one, and the plan is what installs the CRDs.
  - id: unsubscribe
    step: unsubscribe
    ask: You delete an operator's Subscription. What becomes of the operator?
    right: It keeps running, and gets no more upgrades
    wrong: [OLM uninstalls it, "It runs until its Deployment is next deleted, and then stays gone"]
    why: The CSV keeps it running. To uninstall, delete the Subscription and then the CSV.
