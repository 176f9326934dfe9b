title: Install with Helm
summary: Install cert-manager on a cluster that you did not build, and find out exactly which kinds it added.
minutes: 10
learn:
  - how to find a chart, and install it with its CRDs
  - how to tell which kinds an install added
  - what Helm does not do afterwards
setup: |
  calico=https://raw.githubusercontent.com/projectcalico/calico/v3.32.1/manifests
  kubectl create -f $calico/v1_crd_projectcalico_org.yaml
  kubectl create -f $calico/tigera-operator.yaml
  kubectl create -f $calico/custom-resources.yaml
terms:
  - term: chart
    means: Helm's package. It holds templates for manifests, and the default values that fill them in.
  - term: release
    means: One install of a chart, under a name that you choose. Helm keeps its record in a Secret, in the release's namespace.
  - term: Artifact Hub
    means: A public index of charts and other packages, at artifacthub.io. It points to repositories, and anyone may list one there.

steps:
  - id: before
    phase: problem
    title: What is here already?
    text: |
      You are asked to install cert-manager, an [[operator]] for TLS certificates, and to report which kinds it adds.
      But this cluster already has [[CRDs|CRD]].

      ```sh
      kubectl get crds -o name
      ```

      Before you change anything, save that list, sorted, in `before.txt`.
    lab: {}
    board: {only: [Installation]}
    goals:
      - say: before.txt names every CRD in the cluster
        check: objects('customresourcedefinitions').all(c, file('before.txt').contains(c.metadata.name))
        sees: >-
          file('before.txt') == '' ? 'before.txt is missing or empty' :
          'It names ' + string(objects('customresourcedefinitions').filter(c, file('before.txt').contains(c.metadata.name)).size()) +
          ' of ' + string(objects('customresourcedefinitions').size())
    done: >-
      **Those belong to Calico, the cluster's network.** It is run by an operator too, called Tigera.
      Few real clusters start with no CRDs, so a list from before is the sure way to tell what is new.
    hints:
      - The shell can send a command's output to a file.
      - "`|` passes output to another command, such as `sort`, and `>` writes it to a file."
      - Add `| sort > before.txt` to the command in the text.
    solution: kubectl get crds -o name | sort > before.txt
    alternatives:
      - kubectl get crds > before.txt
    mistakes:
      - kubectl get crds -o name | grep calico | sort > before.txt
      - kubectl get crds -o name | sort

  - id: repository
    phase: watch
    title: Find the chart
    text: |
      [[Helm]] installs a package of manifests, called a [[chart]]. Charts live in repositories, and [[Artifact Hub]] knows which.

      ```sh
      helm search hub cert-manager -o yaml
      ```

      Give that repository's address to `helm repo add NAME URL`. Name it `jetstack`, after the company that first wrote cert-manager.
    lab: {}
    board: {only: [Installation]}
    goals:
      - say: Helm knows the chart's repository as jetstack
        check: >-
          file('.config/helm/repositories.yaml').split('\n- ').exists(r,
          r.contains('name: jetstack\n') && r.contains('url: https://charts.jetstack.io'))
        sees: "file('.config/helm/repositories.yaml').contains('charts.jetstack.io') ? 'It is there under another name' : ''"
    done: >-
      **The chart is now `jetstack/cert-manager` to you.** That changed a file in your home, and nothing in the cluster.
      The real hub lists many look-alikes, so check the address against the project's own site.
    hints:
      - The search prints two addresses. One is a web page about the chart.
      - Helm wants the other one, which is the repository's.
      - Run `helm repo add jetstack https://charts.jetstack.io`.
    solution: |
      helm search hub cert-manager -o yaml
      helm repo add jetstack https://charts.jetstack.io
    alternatives:
      - helm repo add jetstack https://charts.jetstack.io --force-update && helm repo update
    mistakes:
      - helm repo add cert-manager https://charts.jetstack.io
      - helm repo add jetstack https://artifacthub.io/packages/helm/cert-manager/cert-manager

  - id: defaults
    phase: predict
    title: Install it as it comes
    text: |
      A chart has settings, called values. This line leaves them all at their defaults. What is in the cluster afterwards?

      ```
      helm install cert-manager \
        jetstack/cert-manager \
        -n cert-manager --create-namespace
      ```
    board: {only: [Deployment/cert-manager, Deployment/cert-manager-webhook, Deployment/cert-manager-cainjector]}
    predict:
      run: |
        helm install cert-manager jetstack/cert-manager -n cert-manager --create-namespace --timeout 1m || true
        kubectl get deployments -n cert-manager -o custom-columns=NAME:.metadata.name,READY:.status.readyReplicas
        kubectl get certificates
      fails: true
      options:
        - id: both
          say: The operator's pods, and its CRDs
          check: serves('Certificate') && found('deployment/cert-manager', 'cert-manager')
          feedback: >-
            **The pods run, and there is no kind Certificate.** Many charts do bring their CRDs. This one leaves them out unless you ask,
            because some teams manage CRDs apart. Its last check waited for them, and the install failed.
        - id: pods
          say: The pods, but no CRDs
          right: true
          check: "!serves('Certificate') && ready(get('deployment/cert-manager', 'cert-manager'), 'Available')"
          feedback: >-
            **The pods run, and there is no kind Certificate.** This chart leaves its CRDs out unless you ask.
            Its last check waited for them, and the install failed without ever saying "CRD".
        - id: crds
          say: The CRDs, and no pods until I ask for a certificate
          check: serves('Certificate') && !found('deployment/cert-manager', 'cert-manager')
          feedback: >-
            **The other way round.** An operator's pods start at once, to watch for objects. It is the CRDs that this chart
            leaves out unless you ask. Its last check waited for them, and the install failed.
        - id: nothing
          say: Nothing. Helm installs all of an operator or none of it
          check: "!found('deployment/cert-manager', 'cert-manager')"
          feedback: >-
            **The install failed, and its pods are still there.** By default Helm undoes nothing.
            It failed because this chart leaves its CRDs out unless you ask, and its last check waited for them.

  - id: install
    phase: try
    title: Install it with its CRDs
    text: |
      We have undone that install. Find the value that includes the CRDs:

      ```sh
      helm show values jetstack/cert-manager | grep -i -A2 crds
      ```

      Install `jetstack/cert-manager` with that value on, as the [[release]] `cert-manager`, in a new namespace `cert-manager`.
      A nested value is set like this: `--set outer.inner=true`.
    from: defaults
    lab: {}
    board: {only: [Certificate]}
    goals:
      - say: The release cert-manager is deployed
        check: objects('secrets', 'owner=helm,name=cert-manager,status=deployed', 'cert-manager').size() > 0
        sees: >-
          cel.bind(all, objects('secrets', 'owner=helm', ''), all.size() == 0 ? '' : cel.bind(s, all[all.size() - 1].metadata,
          s.labels.name + ' is ' + s.labels.status + ', in the namespace ' + s.namespace))
      - say: The cluster knows the kind Certificate
        check: serves('Certificate')
      - say: Its three Deployments are available
        check: objects('deployments', 'app.kubernetes.io/instance=cert-manager', 'cert-manager').filter(d, ready(d, 'Available')).size() == 3
    notes:
      - when: "!done && !serves('Certificate') && objects('secrets', 'owner=helm', '').size() > 0 && objects('jobs', '', '').size() > 0"
        say: >-
          **That install has no CRDs, so it will wait five minutes and fail.** Press Ctrl-C, remove it with
          `helm uninstall NAME -n NAMESPACE`, and install again with the value set.
      - when: >-
          !done && serves('Certificate') && cel.bind(pods, objects('pods', 'app=cainjector', ''), pods.size() > 0 &&
          objects('leases', '', 'kube-system').exists(l, l.spec.?holderIdentity.orValue('').contains('cainjector') &&
          !pods.exists(p, l.spec.holderIdentity.startsWith(p.metadata.name))))
        say: >-
          **This install takes about 80 seconds. Let it run.** The pods of the earlier install still hold their Leases.
          A Lease is an object that says which copy of a controller may work. The new pods start to work when those Leases expire.
    done: >-
      **One operator, three Deployments,** as `kubectl get deployments -n cert-manager` shows. `cert-manager` is the controller. `cert-manager-webhook` checks each write.
      `cert-manager-cainjector` tells the API server how to trust that [[webhook]].
      Older guides say `installCRDs=true`, which still works.
    hints:
      - The value is `enabled`, under `crds`. It is false by default.
      - The form is `helm install NAME CHART`. Add `-n` for the namespace, `--create-namespace`, and `--set`.
      - Start with `helm install cert-manager jetstack/cert-manager -n cert-manager --create-namespace --set …`, and end with `crds.enabled=true`.
    solution: helm install cert-manager jetstack/cert-manager -n cert-manager --create-namespace --set crds.enabled=true
    alternatives:
      - |
        kubectl create namespace cert-manager
        helm install cert-manager jetstack/cert-manager -n cert-manager --set installCRDs=true
      - |
        echo 'crds: {enabled: true}' > values.yaml
        helm install cert-manager jetstack/cert-manager -n cert-manager --create-namespace --timeout 30s || true
        helm upgrade cert-manager jetstack/cert-manager -n cert-manager -f values.yaml
      - |
        helm install cert-manager jetstack/cert-manager -n cert-manager --create-namespace --timeout 30s || true
        helm uninstall cert-manager -n cert-manager
        helm install cert-manager jetstack/cert-manager -n cert-manager --set crds.enabled=true
    mistakes:
      - helm install cert-manager jetstack/cert-manager -n cert-manager --create-namespace --set startupapicheck.enabled=false
      - helm install cert-manager jetstack/cert-manager -n cert-manager --create-namespace --timeout 30s
      - helm install cert-manager jetstack/cert-manager --set crds.enabled=true

  - id: compare
    phase: try
    title: Which CRDs are new?
    text: >-
      Save a second list in `after.txt`, in the same way as `before.txt`.
      Given two sorted files, `comm -13 FIRST SECOND` prints the lines that only the second has.
      Use it to put the new CRDs, and no others, in `new.txt`.
    lab: {}
    board: {only: [Issuer, ClusterIssuer, Certificate]}
    goals:
      - say: new.txt names every CRD that the install added
        check: >-
          serves('Certificate') && objects('customresourcedefinitions').filter(c, c.spec.group.endsWith('cert-manager.io'))
          .all(c, file('new.txt').matches('(^|[^a-z])' + c.metadata.name))
        sees: >-
          file('new.txt') == '' ? 'new.txt is missing or empty' : 'It lacks ' + objects('customresourcedefinitions')
          .filter(c, c.spec.group.endsWith('cert-manager.io') && !file('new.txt').matches('(^|[^a-z])' + c.metadata.name))[0].metadata.name
      - say: It names none that was here before
        then: true
        check: "!file('new.txt').contains('projectcalico.org') && !file('new.txt').contains('tigera.io')"
        sees: "'It has some of Calico\\'s. Were both lists made by the same command?'"
    done: >-
      **Six CRDs, in two [[API groups|API group]]:** `cert-manager.io` and `acme.cert-manager.io`.
      Searching for the product's name would have worked this time. For Calico, it would miss every kind in `operator.tigera.io`.
    hints:
      - You need two commands, and each ends by writing a file.
      - "`-1` hides the lines that only the first file has, and `-3` those that both have. So the old list goes first."
      - Make `after.txt` with the command from the first step. Then run `comm -13 before.txt after.txt > new.txt`.
    solution: |
      kubectl get crds -o name | sort > after.txt
      comm -13 before.txt after.txt > new.txt
      cat new.txt
    alternatives:
      - kubectl get crds -l app.kubernetes.io/instance=cert-manager > new.txt
      - kubectl get crds -o name | grep -v -F -f before.txt > new.txt
    mistakes:
      - kubectl get crds -o name | sort > new.txt
      - kubectl get crds -o name | sort > after.txt; comm -13 after.txt before.txt > new.txt
      - kubectl api-resources --api-group=cert-manager.io -o name > new.txt
    remember:
      - {run: kubectl get crds -o name | sort | comm -13 before.txt -, does: List the CRDs added since you saved before.txt}

  - id: names
    phase: try
    title: Learn their names
    text: |
      The cluster can tell you what to call each new kind, and where its objects live.

      ```sh
      kubectl api-resources --api-group=cert-manager.io
      ```

      A Certificate asks for a certificate, and an issuer signs it. Read the table to answer these.
    lab: {}
    board: {only: [Issuer, ClusterIssuer, Certificate]}
    goals:
      - id: plural
        say: Which plural does the short name `cr` stand for?
        answer: "[get('customresourcedefinition/certificaterequests.cert-manager.io').spec.names.plural, 'certificaterequests.cert-manager.io']"
        lookup: kubectl api-resources --api-group=cert-manager.io | awk '{print $1, $2}'
      - id: version
        say: What goes after `apiVersion:` in a Certificate's file?
        answer: cel.bind(s, get('customresourcedefinition/certificates.cert-manager.io').spec, s.group + '/' + s.versions[0].name)
        lookup: kubectl api-resources --api-group=cert-manager.io | awk '{print $3}' | uniq
      - id: scope
        say: Which kind lives in no namespace?
        answer: >-
          cel.bind(n, objects('customresourcedefinitions').filter(c, c.spec.group == 'cert-manager.io' && c.spec.scope == 'Cluster')[0].spec.names,
          [n.kind, n.plural])
        lookup: kubectl api-resources --api-group=cert-manager.io | awk '{print $4, $5}'
    notes:
      - when: "!done && reply == 'v1'"
        say: "**That is half of it.** Only the oldest built-in kinds, such as Pod, go without a group."
    done: >-
      **NAMESPACED gives the kind's [[scope]].** An Issuer signs only for Certificates in its own namespace.
      A ClusterIssuer signs for all of them. Many operators have such a pair.
    hints:
      - Each row is one kind, and each answer is one cell.
      - NAME is the plural. APIVERSION is the group and the version together.
      - Find the row with `cr` under SHORTNAMES, and the row with `false` under NAMESPACED.
    remember:
      - {run: kubectl api-resources --api-group=cert-manager.io, does: "Show a group's kinds, short names and scopes"}

  - id: no-loop
    phase: try
    title: Who looks after the operator?
    text: |
      Delete the Deployment `cert-manager-cainjector`, in the namespace `cert-manager`. Wait a little, and ask Helm how its release is.

      ```sh
      helm list -n cert-manager -o yaml
      ```

      Then bring the Deployment back. `helm upgrade NAME CHART` applies a release's manifests again, and `--reuse-values` keeps your settings.
    lab: {}
    board: {only: [Deployment/cert-manager, Deployment/cert-manager-webhook, Deployment/cert-manager-cainjector]}
    goals:
      - say: Delete cert-manager-cainjector
        check: "!found('deployment/cert-manager-cainjector', 'cert-manager') || isNew(get('deployment/cert-manager-cainjector', 'cert-manager'))"
        once: true
      - say: It is back, as the chart describes it
        then: true
        check: >-
          cel.bind(d, get('deployment/cert-manager-cainjector', 'cert-manager'),
          ready(d, 'Available') && d.spec.template.spec.serviceAccountName == 'cert-manager-cainjector')
        sees: "found('deployment/cert-manager-cainjector', 'cert-manager') ? 'It is not ready, or not the chart\\'s' : 'Nothing has replaced it'"
    notes:
      - when: "!done && !found('deployment/cert-manager-cainjector', 'cert-manager')"
        say: "**It stays gone, and Helm still says `deployed`.** That word tells you how the last command ended. It is no report on the cluster."
    done: >-
      **Helm is not a [[controller]].** It has no pod and no loop, so it closes a gap only when you run it.
      On a real cluster, add `--version`, or this repair also moves you to the newest chart.
    hints:
      - Both kubectl and Helm need `-n cert-manager`.
      - The release is `cert-manager`, and the chart is `jetstack/cert-manager`.
      - After the deletion, run `helm upgrade cert-manager jetstack/cert-manager -n cert-manager --reuse-values`.
    solution: |
      kubectl delete deployment cert-manager-cainjector -n cert-manager
      sleep 30
      helm list -n cert-manager -o yaml
      helm upgrade cert-manager jetstack/cert-manager -n cert-manager --reuse-values > /dev/null
    alternatives:
      - |
        kubectl delete deployment cert-manager-cainjector -n cert-manager
        helm get manifest cert-manager -n cert-manager | kubectl apply -f - > /dev/null 2>&1
    mistakes:
      - kubectl delete deployment cert-manager-cainjector -n cert-manager; sleep 60
      - kubectl delete pods -n cert-manager -l app=cainjector
      - |
        kubectl delete deployment cert-manager-cainjector -n cert-manager
        kubectl create deployment cert-manager-cainjector -n cert-manager --image=quay.io/jetstack/cert-manager-cainjector:v1.21.1

  - id: recap
    phase: recap
    title: List, install, compare
    text: |
      - Save the list of CRDs first, and compare it afterwards.
      - Read a chart's values. Its CRDs may be off by default.
      - `kubectl api-resources` gives each kind's plural, short name, version and [[scope]].
      - Helm applies manifests and leaves. Nothing repairs the operator's own Deployments until you run it again.
    lab: {}
    board: {only: [Issuer, Certificate]}
    deeper: |
      cert-manager documents [its chart](https://cert-manager.io/docs/installation/helm/), which is also published at an `oci://` address
      that needs no `helm repo add`. Some charts keep their CRDs in a `crds/` folder, which Helm installs once and never upgrades:
      see [Helm's page on CRDs](https://helm.sh/docs/chart_best_practices/custom_resource_definitions/).
      You can browse charts on [Artifact Hub](https://artifacthub.io/).

      On a real cluster, with [kind](https://kind.sigs.k8s.io/) and Helm installed. It has no Calico, so the first list is empty.

      ```
      kind create cluster
      kubectl get crds -o name | sort > before.txt
      helm repo add jetstack https://charts.jetstack.io
      helm install cert-manager jetstack/cert-manager -n cert-manager --create-namespace --set crds.enabled=true
      kubectl get crds -o name | sort | comm -13 before.txt -
      kubectl api-resources --api-group=cert-manager.io
      ```

review:
  - id: no-crds
    step: defaults
    ask: After a Helm install, cert-manager's pods are running, but the cluster does not know the kind Certificate. What is the likeliest cause?
    right: The chart's value `crds.enabled` was left at its default
    wrong: [The controller adds its CRDs only when it is first needed, You are looking in the wrong namespace]
    why: This chart leaves its CRDs out unless you ask. A CRD belongs to no namespace, so the kind is known everywhere or nowhere.
  - id: what-is-new
    step: compare
    ask: How do you find out exactly which CRDs an install adds to a cluster that already has some?
    right: Save `kubectl get crds -o name`, sorted, before and after. Compare the two files with `comm -13`.
  - id: scope
    step: names
    ask: Which command shows, for each kind, its short names and whether it lives in a namespace?
    right: "`kubectl api-resources`"
    wrong: ["`kubectl api-versions`", "`kubectl get all`"]
    why: It prints the plural, the short names, the API version, the scope and the kind. `--api-group` narrows it to one group.
  - id: no-loop
    step: no-loop
    ask: Someone deletes a Deployment that Helm installed. What happens next?
    right: It stays gone, and the release still says `deployed`
    wrong: [Helm notices and makes it again, "It stays gone, and the release changes to `failed`"]
    why: Helm runs nothing in the cluster. It acts only when you run it, as with `helm upgrade`.
