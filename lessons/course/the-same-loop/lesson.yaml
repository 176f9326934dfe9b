title: The same loop everywhere
summary: Set up Argo CD and watch it undo a change. Then pick an operator that you have never used, and make it work.
minutes: 10
learn:
  - what to do when a CRD is too large to apply
  - how Argo CD runs the loop, with Git as the wish
  - how to start on any operator alone
terms:
  - term: drift
    means: A difference between the cluster and the files that describe it, such as after a change by hand.
  - term: server-side apply
    means: A form of `kubectl apply` in which the API server works out what changed. It keeps no copy of your file on the object.

steps:
  - id: too-large
    phase: problem
    title: An install that almost works
    text: |
      Argo CD keeps a cluster matching a folder in Git. Install it as many older guides say to, and read the error:

      ```sh
      kubectl create namespace argocd
      ```

      ```sh fails
      kubectl apply -n argocd -f https://raw.githubusercontent.com/argoproj/argo-cd/stable/manifests/install.yaml > /dev/null
      ```
    lab: {}
    board: {only: [Application, AppProject, ApplicationSet]}
    goals:
      - say: Argo CD's controller is running in argocd
        check: ready(get('pod/argocd-application-controller-0', 'argocd'))
      - id: part
        say: Which part of the refused CRD's `metadata` is too long?
        then: true
        answer: "['annotations', 'metadata.annotations', 'annotation']"
        lookup: kubectl apply -n argocd -f https://raw.githubusercontent.com/argoproj/argo-cd/stable/manifests/install.yaml 2>&1 > /dev/null | grep -o 'metadata.*'
    done: >-
      **kubectl made that annotation itself.** A plain apply keeps a copy of each object in one, to compare with next time.
      Annotations may total 256 KiB, and this CRD's schema is larger. Everything else in the file was created.
    hints:
      - Run the two commands in order. The second is meant to fail.
      - "`> /dev/null` hides the lines that went well, so only the error is left."
      - The answer is just before "Too long".
    solution: |
      kubectl create namespace argocd
      kubectl apply -n argocd -f https://raw.githubusercontent.com/argoproj/argo-cd/stable/manifests/install.yaml > /dev/null || true
      kubectl rollout status statefulset argocd-application-controller -n argocd
    alternatives:
      - |
        kubectl create namespace argocd
        curl -sLO https://raw.githubusercontent.com/argoproj/argo-cd/stable/manifests/install.yaml
        kubectl apply -n argocd -f install.yaml > /dev/null || true
    mistakes:
      - |
        kubectl create namespace argocd
        kubectl apply -f https://raw.githubusercontent.com/argoproj/argo-cd/stable/manifests/install.yaml > /dev/null

  - id: server-side
    phase: try
    title: Apply it without the copy
    text: |
      The kind ApplicationSet is still missing. With `--server-side`, the API server does the comparing, so no copy is needed.
      That is [[server-side apply]].

      Apply this address to `argocd` again in that way. Add `--force-conflicts`, to take over from the first attempt.

      `https://raw.githubusercontent.com/argoproj/argo-cd/stable/manifests/install.yaml`
    fresh: true
    lab: {}
    board: {only: [Application, AppProject, ApplicationSet]}
    goals:
      - say: The cluster knows the kind ApplicationSet
        check: serves('ApplicationSet')
    done: >-
      **All three kinds are on the shelf,** though the lab does not simulate ApplicationSet's controller. Other operators have CRDs that are too large as well.
      That is why so many install guides say `--server-side` or `kubectl create`.
    hints:
      - The up arrow brings back your last command.
      - Keep `-n argocd` and the address, and add the two flags.
      - Run `kubectl apply -n argocd --server-side --force-conflicts -f https://raw.githubusercontent.com/argoproj/argo-cd/stable/manifests/install.yaml`.
    solution: kubectl apply -n argocd --server-side --force-conflicts -f https://raw.githubusercontent.com/argoproj/argo-cd/stable/manifests/install.yaml > /dev/null
    alternatives:
      - kubectl create -n argocd -f https://raw.githubusercontent.com/argoproj/argo-cd/stable/manifests/install.yaml 2> /dev/null || true
    mistakes:
      - kubectl apply -n argocd --validate=false -f https://raw.githubusercontent.com/argoproj/argo-cd/stable/manifests/install.yaml > /dev/null

  - id: application
    phase: watch
    title: The wish is in Git
    text: |
      An Application names a folder in Git, and a place to deploy it. `automated` lets Argo CD apply each new commit without being asked.

      Apply `guestbook.yaml`. In the tour, its two status columns stayed blank.

      ```sh
      kubectl get applications -n argocd
      ```
    lab: {files: [guestbook.yaml]}
    board: {only: [Application, Deployment/guestbook-ui]}
    goals:
      - say: guestbook is Synced and Healthy
        check: cel.bind(s, get('application/guestbook', 'argocd').status, s.sync.status == 'Synced' && s.health.status == 'Healthy')
        sees: >-
          !found('application/guestbook', 'argocd') ? 'There is no guestbook in argocd' :
          cel.bind(s, get('application/guestbook', 'argocd').status, 'It is ' + s.sync.status + ' and ' + s.health.status)
    done: >-
      **Want is the folder, and See is the cluster.** Argo CD made the Deployment and the Service `guestbook-ui`.
      Synced means that the two match. Healthy means that what it made is working.
    hints:
      - The file is in your home, and needs no change.
      - It names its own namespace, `argocd`. By default Argo CD looks nowhere else.
      - Run `kubectl apply -f guestbook.yaml`, and wait a few seconds.
    solution: |
      kubectl apply -f guestbook.yaml
      sleep 15
      kubectl get applications -n argocd
    alternatives:
      - kubectl create -f guestbook.yaml
    mistakes:
      - |
        sed 's/namespace: argocd/namespace: default/' guestbook.yaml | kubectl apply -f -
      - grep -v -e syncPolicy -e automated guestbook.yaml | kubectl apply -f -

  - id: drift
    phase: predict
    title: Change it behind Git's back
    text: >-
      Git says that `guestbook-ui` has one replica, and the sync is automated. You scale it to three by hand.
      Such a difference is called [[drift]]. How do things stand a minute later?
    show: {file: guestbook.yaml, mark: ["automated:"]}
    fresh: true
    board: {only: [Application, Deployment/guestbook-ui]}
    predict:
      run: |
        kubectl scale deployment guestbook-ui --replicas=3
        sleep 60
        kubectl get deployment guestbook-ui -o custom-columns=NAME:.metadata.name,REPLICAS:.spec.replicas
        kubectl get applications -n argocd
      options:
        - id: healed
          say: Back to one replica, and Synced
          check: get('deployment/guestbook-ui').spec.replicas == 1
          feedback: >-
            **Still three, and OutOfSync.** Argo CD saw the gap and only reported it. `automated` acts when Git changes.
            Undoing changes in the cluster is a separate setting, off by default, since yours might be an emergency fix.
        - id: unnoticed
          say: Three replicas, and Synced until the next commit
          check: get('deployment/guestbook-ui').spec.replicas == 3 && get('application/guestbook', 'argocd').status.sync.status == 'Synced'
          feedback: >-
            **Three replicas, but OutOfSync.** A pipeline would not notice until the next commit. A controller watches the cluster as well.
            It only reported the gap, because undoing such changes is a separate setting.
        - id: reported
          say: Three replicas, and OutOfSync
          right: true
          check: get('deployment/guestbook-ui').spec.replicas == 3 && get('application/guestbook', 'argocd').status.sync.status == 'OutOfSync'
          feedback: >-
            **It saw the gap, and only reported it.** `automated` acts when Git changes.
            Undoing changes in the cluster is a separate setting, off by default, since yours might be an emergency fix.

  - id: heal
    phase: try
    title: Let it close the gap
    text: |
      Find the setting that undoes drift:

      ```sh
      kubectl explain application.spec.syncPolicy.automated
      ```

      Turn it on for `guestbook`, in `argocd`. Then test it: delete the Service `guestbook-ui`.
    lab: {files: [guestbook.yaml]}
    board: {only: [Application, Deployment/guestbook-ui]}
    goals:
      - say: Argo CD has put guestbook-ui back to one replica
        check: get('application/guestbook', 'argocd').spec.syncPolicy.automated.selfHeal && get('deployment/guestbook-ui').spec.replicas == 1
        sees: "get('deployment/guestbook-ui').spec.replicas == 1 ? 'It has one, but Argo CD would not undo the next change' : ''"
      - say: The Service has been deleted, and has come back
        check: isNew(get('service/guestbook-ui'))
        sees: "found('service/guestbook-ui') ? '' : 'It is gone, and nothing has replaced it'"
    done: >-
      **It is the loop that replaces a lost pod,** with a folder in Git as the wish. From now on, a lasting change has to be a commit.
    hints:
      - It is a true-or-false field, and `explain` describes each of them.
      - The field is `selfHeal`. `prune` is for objects that have been removed from Git.
      - "In the file, write `automated: {selfHeal: true}`, and apply it. Then run `kubectl delete service guestbook-ui`."
    solution: |
      sed -i 's/automated: {}/automated: {selfHeal: true}/' guestbook.yaml
      kubectl apply -f guestbook.yaml
      sleep 10
      kubectl delete service guestbook-ui
      kubectl wait --for=create service/guestbook-ui --timeout=2m
    alternatives:
      - |
        kubectl delete service guestbook-ui
        kubectl patch app guestbook -n argocd --type=merge -p '{"spec":{"syncPolicy":{"automated":{"selfHeal":true}}}}'
    mistakes:
      - kubectl scale deployment guestbook-ui --replicas=1; kubectl delete service guestbook-ui
      - |
        kubectl patch app guestbook -n argocd --type=merge -p '{"spec":{"syncPolicy":{"automated":{"prune":true}}}}'
        kubectl delete service guestbook-ui

  - id: choose
    phase: try
    title: Pick a stranger
    text: |
      Now for an operator that no lesson has covered. Install any one of these.

      **Prometheus** collects metrics.

      ```sh
      kubectl create -f https://github.com/prometheus-operator/prometheus-operator/releases/download/v0.93.0/bundle.yaml
      ```

      **Grafana** draws dashboards.

      ```sh
      helm upgrade -i grafana-operator oci://ghcr.io/grafana/helm-charts/grafana-operator --version 5.24.0
      ```

      **MySQL** is a database, and the hardest here.

      ```sh
      kubectl apply -f https://raw.githubusercontent.com/mysql/mysql-operator/9.1.0-2.2.2/deploy/deploy-crds.yaml
      kubectl apply -f https://raw.githubusercontent.com/mysql/mysql-operator/9.1.0-2.2.2/deploy/deploy-operator.yaml
      ```

      **Istio** manages traffic between pods. Its operator is called Sail.

      ```sh
      helm install sail-operator sail-operator --repo https://istio-ecosystem.github.io/sail-operator -n sail-operator --create-namespace
      ```
    lab: {}
    board: {only: [Prometheus, Grafana, InnoDBCluster, Istio]}
    goals:
      - say: One of the four operators is running, with its kinds
        check: >-
          [['prometheuses', 'prometheus-operator'], ['grafanas', 'grafana-operator'], ['innodbclusters', 'mysql-operator'], ['istios', 'sail-operator']]
          .exists(o, serves(o[0]) && objects('deployments', '', '').exists(d, d.metadata.name.contains(o[1]) && d.status.?readyReplicas.orValue(0) > 0))
        sees: "['prometheuses', 'grafanas', 'innodbclusters', 'istios'].exists(k, serves(k)) ? 'Its kinds are here, but its pod is not running yet' : ''"
    done: >-
      **Some CRDs and one Deployment, as ever.** The product itself is not running. The operator is waiting for you to ask for it.
    hints:
      - Any one of the four will do.
      - Each block is a whole install. MySQL's needs both of its lines.
      - Click one block, and wait a few seconds for the operator's pod.
    solution: kubectl create -f https://github.com/prometheus-operator/prometheus-operator/releases/download/v0.93.0/bundle.yaml > /dev/null
    alternatives:
      - helm upgrade -i grafana-operator oci://ghcr.io/grafana/helm-charts/grafana-operator --version 5.24.0 > /dev/null
      - |
        kubectl apply -f https://raw.githubusercontent.com/mysql/mysql-operator/9.1.0-2.2.2/deploy/deploy-crds.yaml > /dev/null
        kubectl apply -f https://raw.githubusercontent.com/mysql/mysql-operator/9.1.0-2.2.2/deploy/deploy-operator.yaml > /dev/null
      - helm install sail-operator sail-operator --repo https://istio-ecosystem.github.io/sail-operator -n sail-operator --create-namespace > /dev/null
    mistakes:
      - kubectl apply -f https://raw.githubusercontent.com/mysql/mysql-operator/9.1.0-2.2.2/deploy/deploy-crds.yaml

  - id: alone
    phase: try
    title: Make it work, alone
    text: >-
      Your operator's main kind is `Prometheus`, `Grafana`, `InnoDBCluster` (for MySQL) or `Istio`.
      Write one object of that kind, with any name, from `kubectl explain` alone. Start as small as you can.
      If it does not come up, look for the reason in its status, its pods and the operator's log.
    lab: {help: false}
    board: {only: [Prometheus, Grafana, InnoDBCluster, Istio], children: true}
    goals:
      - say: An object of the main kind is stored
        check: "['prometheuses', 'grafanas', 'innodbclusters', 'istios'].exists(k, objects(k, '', '').size() > 0)"
        sees: "'This cluster can run: ' + ['Prometheus', 'Grafana', 'InnoDBCluster', 'Istio'].filter(k, serves(k)).join(', ')"
      - say: Its operator has it running
        then: true
        check: >-
          objects('prometheuses', '', '').exists(p, ready(p, 'Available') && p.status.availableReplicas > 0) ||
          objects('grafanas', '', '').exists(g, g.status.stageStatus == 'success' &&
            get('deployment/' + g.metadata.name + '-deployment', g.metadata.namespace).status.readyReplicas > 0) ||
          objects('innodbclusters', '', '').exists(c, c.status.cluster.status == 'ONLINE') ||
          objects('istios').exists(i, ready(i))
        sees: >-
          objects('innodbclusters', '', '').exists(c, !found('secret/' + c.spec.secretName, c.metadata.namespace)) ? 'Its secretName names no Secret that exists' :
          objects('innodbclusters', '', '').exists(c, c.status.cluster.status == 'PENDING' && c.metadata.generation > 1) ? 'It is PENDING. This operator reads some fields only at creation, so delete the object and apply it again' :
          objects('innodbclusters', '', '').exists(c, c.status.cluster.status == 'PENDING') ? 'It is PENDING. If this lasts, describe its pod' :
          'Not yet. If this lasts, describe the object'
    done: >-
      **A few lines from you, and the operator built the rest.** You found the kind, read its schema, wrote the least, and checked the result.
      That works on operators that no course has covered.
    hints:
      - "`kubectl explain KIND.spec` gives the group, the version and the fields. Read the description of each that is `-required-`."
      - "For Prometheus and Grafana, `spec: {}` is enough. Istio and MySQL each need another object that you must make."
      - >-
        Istio needs the namespace `istio-system`. MySQL needs `tlsUseSelfSigned: true`, and a `secretName` that names a Secret
        with the keys `rootUser`, `rootHost` and `rootPassword`. If a first try is stuck, delete it before you apply the next.
    solution: |
      cat > main.yaml <<EOF
      apiVersion: monitoring.coreos.com/v1
      kind: Prometheus
      metadata:
        name: main
      spec: {}
      EOF
      kubectl apply -f main.yaml
      kubectl wait --for=condition=Available prometheus/main --timeout=2m
    alternatives:
      - |
        helm upgrade -i grafana-operator oci://ghcr.io/grafana/helm-charts/grafana-operator --version 5.24.0 > /dev/null
        echo '{apiVersion: grafana.integreatly.org/v1beta1, kind: Grafana, metadata: {name: charts}, spec: {}}' | kubectl apply -f -
      - |
        kubectl apply -f https://raw.githubusercontent.com/mysql/mysql-operator/9.1.0-2.2.2/deploy/deploy-crds.yaml > /dev/null
        kubectl apply -f https://raw.githubusercontent.com/mysql/mysql-operator/9.1.0-2.2.2/deploy/deploy-operator.yaml > /dev/null
        kubectl create secret generic root --from-literal=rootUser=root --from-literal=rootHost=% --from-literal=rootPassword=for-practice-only
        echo '{apiVersion: mysql.oracle.com/v2, kind: InnoDBCluster, metadata: {name: stock}, spec: {secretName: root, tlsUseSelfSigned: true}}' | kubectl apply -f -
      - |
        helm install sail-operator sail-operator --repo https://istio-ecosystem.github.io/sail-operator -n sail-operator --create-namespace > /dev/null
        kubectl create namespace istio-system
        echo '{apiVersion: sailoperator.io/v1, kind: Istio, metadata: {name: mesh}}' | kubectl apply -f -
    mistakes:
      - |
        echo '{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, metadata: {name: main}, spec: {replicas: 0}}' | kubectl apply -f -
      - |
        kubectl apply -f https://raw.githubusercontent.com/mysql/mysql-operator/9.1.0-2.2.2/deploy/deploy-crds.yaml > /dev/null
        kubectl apply -f https://raw.githubusercontent.com/mysql/mysql-operator/9.1.0-2.2.2/deploy/deploy-operator.yaml > /dev/null
        echo '{apiVersion: mysql.oracle.com/v2, kind: InnoDBCluster, metadata: {name: stock}, spec: {secretName: root}}' | kubectl apply -f -
      - |
        helm install sail-operator sail-operator --repo https://istio-ecosystem.github.io/sail-operator -n sail-operator --create-namespace > /dev/null
        echo '{apiVersion: sailoperator.io/v1, kind: Istio, metadata: {name: default}}' | kubectl apply -f -

  - id: recap
    phase: recap
    title: New names, one loop
    text: |
      Git, metrics, dashboards, databases, traffic: each has a kind for the wish, and a [[controller]] that closes the gap.

      1. Install it. If a CRD is "too long", use `--server-side`.
      2. Find its kinds, and `explain` the main one.
      3. Write the least that it accepts.
      4. Read the [[status]].

      Delete something that yours made, and watch.
    setup: curl -sO https://oplab.example/argo-cd/crds.yaml
    remember:
      - {run: kubectl apply --server-side -f crds.yaml, does: Apply CRDs too large for a plain apply}
    lab: {}
    board: {only: [Prometheus, Grafana, InnoDBCluster, Istio], children: true}
    deeper: |
      Argo CD documents [automated sync and self-healing](https://argo-cd.readthedocs.io/en/stable/user-guide/auto_sync/), and Kubernetes
      [server-side apply](https://kubernetes.io/docs/reference/using-api/server-side-apply/). The other four:
      [Prometheus Operator](https://prometheus-operator.dev/), [Grafana Operator](https://grafana.github.io/grafana-operator/),
      [MySQL Operator](https://dev.mysql.com/doc/mysql-operator/en/) and [Sail](https://github.com/istio-ecosystem/sail-operator).
      Istio's own operator was removed in 1.24. Sail is a separate project, and Istio itself suggests Helm.

      The four install commands are the real ones. So are these, on [kind](https://kind.sigs.k8s.io/), with your `guestbook.yaml` once it has `selfHeal`:

      ```
      kind create cluster
      kubectl create namespace argocd
      kubectl apply -n argocd --server-side --force-conflicts -f https://raw.githubusercontent.com/argoproj/argo-cd/stable/manifests/install.yaml
      kubectl apply -f guestbook.yaml
      kubectl wait --for=create deployment/guestbook-ui --timeout=10m
      kubectl scale deployment guestbook-ui --replicas=3
      kubectl get deployment guestbook-ui --watch
      ```

review:
  - id: too-long
    step: server-side
    ask: "Applying a CRD fails with `metadata.annotations: Too long`. What do you do?"
    right: Apply it with `--server-side`
    wrong: [Remove the annotations from the file, Apply it with `--validate=false`]
    why: The annotation is not in the file. A plain apply adds it, to hold a copy of the object, and a server-side apply does not.
  - id: drift
    step: drift
    ask: "An Argo CD Application has `automated: {}`. Someone scales its Deployment by hand. What does Argo CD do?"
    right: It reports OutOfSync, and leaves the change
    wrong: [It scales the Deployment back, It notices nothing until the next commit]
    why: "`automated` follows Git. Undoing changes in the cluster takes `selfHeal: true`."
  - id: stranger
    step: alone
    ask: You have just installed an operator that you have never used. How do you get one object working, with no documentation?
    right: >-
      Find its kinds with `kubectl api-resources`, and read the main one with `kubectl explain`. Apply the smallest object that it accepts.
      Then read the status and the events for what is missing.
