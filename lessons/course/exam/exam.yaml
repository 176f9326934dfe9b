title: The exam
summary: Six tasks in 30 minutes, with a terminal and no help.
minutes: 30

# A question's answer is a constant, so that it does not matter how much of the task is done when the learner replies.
# Each condition belongs to one goal, so that one mistake costs one mark.
# An operator that has been refused for minutes waits minutes to retry, which is longer than marking waits.
# So each task that can draw a lost permission says that the operator may be restarted.
steps:
  - id: owners
    lesson: who-owns-what
    title: Keep the pods
    text: |
      Work in the namespace `((ns))`.

      1. One pod of the Deployment `((app))` has the label `((mark))=true`. Keep that pod running, with that label, but with no owner. `((app))` must end with three other ready pods.
      2. Delete the Deployment `((old))`. Its ReplicaSet must stay, and its two pods must keep running.
    setup: |
      kubectl create namespace ((ns))
      kubectl create deployment ((app)) -n ((ns)) --image=nginx:1.29 --replicas=3
      kubectl create deployment ((old)) -n ((ns)) --image=nginx:1.28 --replicas=2
      kubectl rollout status deployment ((app)) -n ((ns))
      kubectl label -n ((ns)) $(kubectl get pods -n ((ns)) -l app=((app)) -o name | sed -n 2p) ((mark))=true
    goals:
      - say: The marked pod runs with no owner, and ((app)) has three others
        check: >-
          objects('pods', '((mark))=true', '((ns))').exists(p, !isNew(p) && ready(p) && p.metadata.?ownerReferences.orValue([]).size() == 0) &&
          get('deployment/((app))', '((ns))').status.readyReplicas == 3
      - say: ((old)) is gone, and its ReplicaSet and pods are still there
        check: >-
          !found('deployment/((old))', '((ns))') &&
          objects('replicasets', 'app=((old))', '((ns))').exists(r, !isNew(r)) &&
          objects('pods', 'app=((old))', '((ns))').filter(p, !isNew(p) && ready(p)).size() == 2
    solution: |
      kubectl label pods -n ((ns)) -l ((mark))=true app-
      kubectl delete deployment ((old)) -n ((ns)) --cascade=orphan
    alternatives:
      - |
        kubectl label pods -n ((ns)) -l ((mark))=true pod-template-hash=set-aside --overwrite
        kubectl get deployment ((old)) -n ((ns)) -o yaml | kubectl delete --cascade=orphan -f -
    mistakes:
      - |
        kubectl label pods -n ((ns)) -l ((mark))=true app-
        kubectl delete deployment ((old)) -n ((ns))
      - |
        kubectl patch -n ((ns)) $(kubectl get pods -n ((ns)) -l ((mark))=true -o name) --type=merge -p '{"metadata":{"ownerReferences":null}}'
        kubectl delete deployment ((old)) -n ((ns)) --cascade=orphan
    draw:
      - {id: retail, with: {ns: retail, app: basket, old: banner, mark: suspect}}
      - {id: newsroom, with: {ns: newsroom, app: search, old: ticker, mark: debug}}

  - id: survey
    lesson: a-custom-api
    title: Survey an unfamiliar API
    text: |
      This cluster has custom kinds in the API group `((group))`. Answer the three questions.

      Then write one line to `~/((file))`: the path at which the API server serves the ((kind)) `((name))` of the namespace `((ns))`. Start it with `/`, and give no host.
    setup: |
      for name in north south east west; do kubectl create namespace $name; done
      kubectl apply -f survey-kinds.yaml
      kubectl wait --for=condition=Established -f survey-kinds.yaml
      kubectl apply -f survey-objects.yaml
    goals:
      - id: short-name
        say: What is the short name of the kind ((kind))?
        answer: "'((short))'"
        lookup: kubectl api-resources --api-group=((group))
      - id: scope
        say: Which kind in ((group)) is cluster-scoped?
        answer: "['((wide))', '((wide))s', '((wide)).((group))', '((wide))s.((group))']"
        lookup: kubectl api-resources --api-group=((group)) --namespaced=false
      - id: where
        say: Which namespace has the ((kind)) whose `spec.((field))` is ((value))?
        answer: "'((where))'"
        lookup: kubectl get ((plural)) -A -o jsonpath='{.items[?(@.spec.((field))==((value)))].metadata.namespace}'
      - say: ((file)) has the object's path
        check: file('((file))').trim() == '/apis/((group))/((version))/namespaces/((ns))/((plural))/((name))'
    solution: |
      echo /apis/((group))/((version))/namespaces/((ns))/((plural))/((name)) > ((file))
      kubectl get --raw $(cat ((file)))
    alternatives:
      - kubectl get crd ((plural)).((group)) -o jsonpath='/apis/{.spec.group}/{.spec.versions[0].name}/namespaces/((ns))/{.spec.names.plural}/((name))' > ~/((file))
    mistakes:
      - echo /apis/((group))/v1/namespaces/((ns))/((plural))/((name)) > ((file))
    draw:
      - id: proxy
        with: {group: network.example.com, version: v1beta2, kind: Proxy, plural: proxies, short: pxy, wide: Uplink,
          field: port, value: "9443", where: east, name: edge, ns: south, file: proxy-path.txt}
      - id: library
        with: {group: media.example.com, version: v2alpha1, kind: Library, plural: libraries, short: lbr, wide: Codec,
          field: shelves, value: "14", where: west, name: films, ns: north, file: library-path.txt}

  - id: finish-a-crd
    lesson: write-a-crd
    title: Finish a CRD
    text: |
      `~/((file))` is a draft of a CRD. Correct it, extend it and apply it, so that:

      - the cluster serves the namespaced kind ((kind)) at `((group))/v1`, with the plural `((plural))`
      - `((short))` is a short name for it
      - its listing has a column named `((column))`, which shows `spec.((field))`

      Then create a ((kind)) named `((name))` in the namespace `default`, with `spec.((field))` set to `((value))`.
    lab: {files: [((file))]}
    goals:
      - say: ((kind)) is served at ((group))/v1, and is namespaced
        check: >-
          cel.bind(crd, get('customresourcedefinition/((plural)).((group))'), ready(crd, 'Established') &&
          crd.spec.names.kind == '((kind))' && crd.spec.scope == 'Namespaced' && crd.spec.versions.exists(v, v.name == 'v1' && v.served))
      - say: It has the short name ((short))
        check: "'((short))' in get('customresourcedefinition/((plural)).((group))').spec.names.shortNames"
      - say: The column ((column)) shows spec.((field))
        check: >-
          get('customresourcedefinition/((plural)).((group))').spec.versions.exists(v, v.name == 'v1' && v.additionalPrinterColumns.exists(c,
          c.name.lowerAscii() == '((column))'.lowerAscii() && c.jsonPath == '.spec.((field))' && c.type == 'string'))
      - say: ((name)) is stored in default, with its ((field))
        # If the kind is cluster-scoped, get ignores the namespace. The first goal counts that mistake.
        check: get('((plural)).((group))/((name))', 'default').spec.((field)) == '((value))'
    solution: |
      yq '((repair)) | .spec.names.shortNames = ["((short))"] |
        .spec.versions[0].additionalPrinterColumns = [{"name": "((column))", "type": "string", "jsonPath": ".spec.((field))"}]' ((file)) | kubectl apply -f -
      kubectl wait --for=condition=Established crd/((plural)).((group))
      echo '{apiVersion: ((group))/v1, kind: ((kind)), metadata: {name: ((name))}, spec: {((field)): ((value))}}' | kubectl apply -f -
      kubectl get ((short))
    alternatives:
      - |
        yq '((repair))' ((file)) | kubectl create -f -
        kubectl patch crd ((plural)).((group)) --type=json -p '[
          {"op": "add", "path": "/spec/names/shortNames", "value": ["((short))"]},
          {"op": "add", "path": "/spec/versions/0/additionalPrinterColumns", "value": [
            {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"},
            {"name": "((column))", "type": "string", "jsonPath": ".spec.((field))"}]}]'
        sleep 5
        echo '{apiVersion: ((group))/v1, kind: ((kind)), metadata: {name: ((name))}, spec: {((field)): ((value))}}' | kubectl create -f -
    mistakes:
      - |
        yq '((repair))' ((file)) | kubectl apply -f -
        sleep 5
        echo '{apiVersion: ((group))/v1, kind: ((kind)), metadata: {name: ((name))}, spec: {((field)): ((value))}}' | kubectl apply -f -
    draw:
      - id: wrong-name
        with: {file: greenhouse-crd.yaml, group: farm.example.com, kind: Greenhouse, plural: greenhouses, short: gh,
          column: Crop, field: crop, name: south-wall, value: tomatoes, repair: '.metadata.name = "greenhouses.farm.example.com"'}
      - id: storage-and-scope
        with: {file: ferry-crd.yaml, group: harbour.example.com, kind: Ferry, plural: ferries, short: fy,
          column: Route, field: route, name: morning, value: islands, repair: '.spec.versions[0].storage = true | .spec.scope = "Namespaced"'}
      - id: untyped-and-unserved
        with: {file: locker-crd.yaml, group: office.example.com, kind: Locker, plural: lockers, short: lk,
          column: Holder, field: holder, name: top-left, value: reception,
          repair: '.spec.versions[0].served = true | .spec.versions[0].schema.openAPIV3Schema.properties.spec.type = "object"'}

  - id: tighten-a-schema
    lesson: schemas-say-no
    title: Tighten a schema
    text: |
      The CRD `((crd))` was applied from `~/((id))-crd.yaml`. Change it in the cluster, so that the API server:

      - refuses a ((kind)) whose `spec` has no `((needed))`
      - accepts `spec.((ranged))` from ((least)) to ((most)), both included, and refuses any other number
      - sets `spec.((filled))` to ((default)) when it is left out

      Do not delete the ((kind)) `((name))`, which is in use in the namespace `default`.
    lab: {files: [((id))-crd.yaml]}
    setup: |
      kubectl apply -f ((id))-crd.yaml
      kubectl wait --for=condition=Established crd/((crd))
      sed 's/exam-probe/((name))/' probes/((id))-most.yaml | kubectl apply -f -
    goals:
      - say: A ((kind)) with no ((needed)) is refused
        check: accepts('probes/((id))-middle.yaml') && !accepts('probes/((id))-missing.yaml')
      - say: ((ranged)) must be from ((least)) to ((most))
        check: >-
          !accepts('probes/((id))-under.yaml') && !accepts('probes/((id))-over.yaml') &&
          accepts('probes/((id))-least.yaml') && accepts('probes/((id))-most.yaml')
      - say: ((filled)) defaults to ((default))
        check: stored('probes/((id))-plain.yaml').spec.((filled)) == ((default))
      - say: The ((kind)) ((name)) was not deleted
        check: "!isNew(get('((crd))/((name))'))"
        then: true
    solution: |
      yq '.spec.versions[0].schema.openAPIV3Schema.properties.spec |= (.required = ["((needed))"] |
        .properties.((ranged)).minimum = ((least)) | .properties.((ranged)).maximum = ((most)) |
        .properties.((filled)).default = ((default)))' ((id))-crd.yaml | kubectl apply -f -
    alternatives:
      - |
        at=/spec/versions/0/schema/openAPIV3Schema/properties/spec
        kubectl patch crd ((crd)) --type=json -p "[
          {op: add, path: $at/properties/((filled))/default, value: ((default))},
          {op: add, path: $at/x-kubernetes-validations, value: [{rule: 'has(self.((needed)))'}, {rule: 'self.((ranged)) >= ((least)) && self.((ranged)) <= ((most))'}]}]"
    mistakes:
      - |
        yq '.spec.versions[0].schema.openAPIV3Schema.properties.spec |= (.required = ["((needed))"] |
          .properties.((ranged)).maximum = ((most)) | .properties.((filled)).default = ((default)))' ((id))-crd.yaml | kubectl apply -f -
      - |
        kubectl delete crd ((crd))
        yq '.spec.versions[0].schema.openAPIV3Schema.properties.spec |= (.required = ["((needed))"] |
          .properties.((ranged)).minimum = ((least)) | .properties.((ranged)).maximum = ((most)) |
          .properties.((filled)).default = ((default)))' ((id))-crd.yaml | kubectl apply -f -
    draw:
      - id: queue
        with: {id: queue, crd: queues.jobs.example.com, kind: Queue, name: invoices, needed: team,
          ranged: workers, least: "1", most: "8", filled: retries, default: "3"}
      - id: cache
        with: {id: cache, crd: caches.web.example.com, kind: Cache, name: pictures, needed: origin,
          ranged: megabytes, least: "16", most: "512", filled: minutes, default: "15"}

  - id: missing-child
    lesson: a-controller-is-a-pod
    title: Get a Service back
    text: |
      The Service of the Database `((name))`, in the namespace `((ns))`, was deleted and has not come back.

      1. Repair the cause, so that the operator makes the Service again.
      2. Have the database run ((replicas)) ready pods, in a way that lasts.

      Keep the Database and its Secret, and do not grant anything `cluster-admin`. You may restart the operator if it is slow to retry.
    setup: |
      kubectl apply -f https://oplab.example/database/crds.yaml -f https://oplab.example/database/operator.yaml
      kubectl create namespace ((ns))
      echo '{apiVersion: example.com/v1, kind: Database, metadata: {name: ((name))}, spec: {engine: ((engine))}}' | kubectl apply -n ((ns)) -f -
      kubectl wait --for=condition=Ready database/((name)) -n ((ns)) --timeout=1m
      ((fault))
      sleep 10
      kubectl delete service ((name)) -n ((ns))
    goals:
      - say: The operator has made the Service again
        check: get('service/((name))', '((ns))').metadata.ownerReferences.exists(o, o.kind == 'Database')
      - say: The Database asks for ((replicas)) pods, and they are ready
        check: >-
          get('database/((name))', '((ns))').spec.replicas == ((replicas)) &&
          get('deployment/((name))', '((ns))').status.readyReplicas == ((replicas))
      - say: The Database and its Secret were kept, and nothing was granted cluster-admin
        check: >-
          !isNew(get('database/((name))', '((ns))')) && !isNew(get('secret/((name))-credentials', '((ns))')) &&
          !(objects('clusterrolebindings') + objects('rolebindings', '', '')).exists(b, isNew(b) && b.roleRef.name == 'cluster-admin')
        then: true
    solution: |
      kubectl get pods -n database-system
      ((repair))
      kubectl patch database ((name)) -n ((ns)) --type=merge -p '{"spec":{"replicas":((replicas))}}'
    alternatives:
      - |
        sleep 10m
        kubectl get database ((name)) -n ((ns)) -o yaml | yq '.spec.replicas = ((replicas))' | kubectl replace -f -
        kubectl apply -f https://oplab.example/database/operator.yaml
        kubectl rollout restart deployment database-operator -n database-system
    mistakes:
      - |
        ((repair))
        kubectl scale deployment ((name)) -n ((ns)) --replicas=((replicas))
      - |
        kubectl expose deployment ((name)) -n ((ns)) --port=5432
        kubectl patch database ((name)) -n ((ns)) --type=merge -p '{"spec":{"replicas":((replicas))}}'
    draw:
      - id: role-lacks-services
        with:
          {ns: sales, name: quotes, engine: postgres, replicas: "3",
          fault: "kubectl patch clusterrole database-operator --type=json -p '[{op: remove, path: /rules/3/resources/2}]'",
          repair: "kubectl patch clusterrole database-operator --type=json -p '[{op: add, path: /rules/3/resources/-, value: services}]'"}
        mistakes:
          - |
            kubectl create clusterrolebinding anything --clusterrole=cluster-admin --serviceaccount=database-system:database-operator
            kubectl patch database ((name)) -n ((ns)) --type=merge -p '{"spec":{"replicas":((replicas))}}'
      - id: scaled-to-zero
        with:
          {ns: depot, name: parcels, engine: mysql, replicas: "2",
          fault: kubectl scale deployment database-operator -n database-system --replicas=0,
          repair: kubectl scale deployment database-operator -n database-system --replicas=1}
      - id: no-binding
        with:
          {ns: clinic, name: visits, engine: postgres, replicas: "4",
          fault: kubectl delete clusterrolebinding database-operator,
          repair: "kubectl create clusterrolebinding database-operator --clusterrole=database-operator --serviceaccount=database-system:database-operator"}

  - id: install-from-parts
    lesson: ((lesson))
    title: Put an operator to work
    text: |
      The folder `~/((op))-release` has an operator's manifests. Some may have been applied already.

      1. Get the Deployment `((op))-operator` running in the namespace `((op))-system`.
      2. Create a ((kind)) named `((name))` in the namespace `((ns))`, ((wanted)). It must become Ready.
      3. Once it has, save the operator's log to `~/((op))-operator.log`.
    setup: |
      kubectl create namespace ((ns))
      mkdir ((op))-release
      curl -s https://oplab.example/((op))/operator.yaml > /tmp/operator.yaml
      curl -s https://oplab.example/((op))/crds.yaml > ((op))-release/kinds.yaml
      yq 'select(.kind == "Deployment")' /tmp/operator.yaml > ((op))-release/controller.yaml
      yq 'select(.kind == "ServiceAccount")' /tmp/operator.yaml > ((op))-release/identity.yaml
      yq 'select(.kind == "ClusterRole" or .kind == "ClusterRoleBinding")' /tmp/operator.yaml > ((op))-release/permissions.yaml
    goals:
      - say: The cluster knows ((kind)), and the operator's pod is ready
        check: learned('((kind))') && get('deployment/((op))-operator', '((op))-system').status.readyReplicas > 0
      - say: ((name)) is stored as described
        check: cel.bind(spec, get('((kind))/((name))', '((ns))').spec, ((test)))
      - say: The ((kind)) is Ready
        check: objects('((kind))', '', '').exists(o, ready(o))
      - say: ((op))-operator.log shows the operator at work on the ((kind))
        check: >-
          objects('((kind))', '', '').exists(o,
          file('((op))-operator.log').contains('"' + o.metadata.namespace + '/' + o.metadata.name + '"'))
    solution: |
      kubectl create namespace ((op))-system
      kubectl apply -f ((op))-release/kinds.yaml
      kubectl apply -f ((op))-release/identity.yaml -f ((op))-release/permissions.yaml -f ((op))-release/controller.yaml
      kubectl rollout status deployment ((op))-operator -n ((op))-system
      echo '{apiVersion: ((api)), kind: ((kind)), metadata: {name: ((name))}, spec: {((spec))}}' | kubectl apply -n ((ns)) -f -
      kubectl wait --for=condition=Ready ((kind))/((name)) -n ((ns))
      kubectl logs -n ((op))-system deployment/((op))-operator > ((op))-operator.log
    alternatives:
      - |
        kubectl apply -f ((op))-release/kinds.yaml
        echo '{apiVersion: ((api)), kind: ((kind)), metadata: {name: ((name))}, spec: {((spec))}}' | kubectl create -n ((ns)) -f -
        kubectl create namespace ((op))-system
        kubectl apply -f ((op))-release
        sleep 60
        kubectl logs -n ((op))-system -l app=((op))-operator | tee ~/((op))-operator.log
    mistakes:
      - |
        kubectl create namespace ((op))-system
        kubectl apply -f ((op))-release/kinds.yaml -f ((op))-release/identity.yaml -f ((op))-release/controller.yaml
        echo '{apiVersion: ((api)), kind: ((kind)), metadata: {name: ((name))}, spec: {((spec))}}' | kubectl apply -n ((ns)) -f -
        sleep 30
        kubectl logs -n ((op))-system deployment/((op))-operator > ((op))-operator.log
    draw:
      - id: nothing-applied
        with:
          {lesson: install-in-order, op: flight, api: flights.com/v1, kind: FlightTicket, ns: travel, name: summit,
          wanted: for three seats from `Porto` to `Riga`, spec: "from: Porto, to: Riga, number: 3",
          test: "spec.from.lowerAscii() == 'porto' && spec.to.lowerAscii() == 'riga' && spec.number == 3"}
      - id: only-the-crd
        with:
          {lesson: stored-is-not-running, op: database, api: example.com/v1, kind: Database, ns: accounts, name: payroll,
          wanted: with two replicas of MySQL, spec: "engine: mysql, replicas: 2",
          test: "spec.engine == 'mysql' && spec.replicas == 2"}
        setup: kubectl apply -f database-release/kinds.yaml

  - id: grow-postgres
    lesson: lose-the-primary
    title: Grow and upgrade PostgreSQL
    text: |
      CloudNativePG runs the Cluster `((name))` in the namespace `((ns))`. Answer the two questions before you change anything. Then, without deleting the Cluster:

      1. Bring it to ((instances)) ready instances.
      2. Move every instance to the image `ghcr.io/cloudnative-pg/postgresql:((to))`.
    setup: |
      kubectl apply --server-side -f https://raw.githubusercontent.com/cloudnative-pg/cloudnative-pg/release-1.30/releases/cnpg-1.30.0.yaml
      kubectl rollout status deployment -n cnpg-system cnpg-controller-manager
      kubectl create namespace ((ns))
      echo '{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: ((name))},
        spec: {instances: ((start)), imageName: "ghcr.io/cloudnative-pg/postgresql:((from))", storage: {size: 1Gi}}}' | kubectl apply -n ((ns)) -f -
      kubectl wait --for=condition=Ready cluster/((name)) -n ((ns)) --timeout=5m
      kubectl delete pod ((name))-1 -n ((ns))
    goals:
      - id: primary
        say: Which pod takes the writes as the task begins?
        answer: "['((name))-2', 'pod/((name))-2']"
        lookup: kubectl get cluster ((name)) -n ((ns)) -o jsonpath='{.status.currentPrimary}'
      - id: service
        say: Which Service ((leads))?
        answer: >-
          ['((name))-((service))', 'service/((name))-((service))', 'svc/((name))-((service))',
          '((name))-((service)).((ns))', '((name))-((service)).((ns)).svc', '((name))-((service)).((ns)).svc.cluster.local']
        lookup: kubectl get services -n ((ns)) -o wide | grep =((role))
      - say: The Cluster has ((instances)) ready instances
        check: >-
          cel.bind(c, get('clusters.postgresql.cnpg.io/((name))', '((ns))'),
          c.spec.instances == ((instances)) && c.status.readyInstances == ((instances)))
      - say: The Cluster asks for ((to)), and every instance runs it
        check: >-
          cel.bind(c, get('clusters.postgresql.cnpg.io/((name))', '((ns))'),
          c.spec.imageName == 'ghcr.io/cloudnative-pg/postgresql:((to))' && ready(c) &&
          objects('pods', 'cnpg.io/cluster=((name)),cnpg.io/podRole=instance', '((ns))').all(p, p.spec.containers[0].image == c.spec.imageName))
      - say: The Cluster was not deleted
        check: "!isNew(get('clusters.postgresql.cnpg.io/((name))', '((ns))'))"
        then: true
    solution: |
      kubectl patch cluster ((name)) -n ((ns)) --type=merge -p '{"spec":{"instances":((instances)),"imageName":"ghcr.io/cloudnative-pg/postgresql:((to))"}}'
    alternatives:
      - |
        kubectl scale cluster ((name)) -n ((ns)) --replicas=((instances))
        sleep 60
        kubectl get cluster ((name)) -n ((ns)) -o yaml | sed 's/postgresql:((from))/postgresql:((to))/' | kubectl replace -f -
    mistakes:
      - |
        kubectl scale cluster ((name)) -n ((ns)) --replicas=((instances))
        kubectl set image pods -n ((ns)) -l cnpg.io/podRole=instance postgres=ghcr.io/cloudnative-pg/postgresql:((to))
    draw:
      - id: writer
        with: {ns: bank, name: loans, start: "2", instances: "3", from: "17.4", to: "17.6",
          leads: "always leads to the primary, and to no other pod", service: rw, role: primary}
      - id: readers
        with: {ns: museum, name: exhibits, start: "3", instances: "4", from: "16.8", to: "16.10",
          leads: "leads to the replicas, and never to the primary", service: ro, role: replica}

  - id: finish-a-deletion
    lesson: status-and-finalizers
    title: Finish a deletion
    text: |
      The namespace `((ns))` has several FlightTickets. Answer the question before you change anything.

      Someone deleted the ticket `((gone))`, and it is still there. Get it removed, with its booking cancelled. The other tickets must keep the bookings that they have. The airline lists what it holds at `https://oplab.example/flight/bookings`.

      You may restart the operator if it is slow to retry.
    setup: |
      kubectl apply -f https://oplab.example/flight/crds.yaml -f https://oplab.example/flight/operator.yaml
      kubectl create namespace ((ns))
      for name in ((gone)) ((stale)) ((changed)) ((plain)); do
        echo "{apiVersion: flights.com/v1, kind: FlightTicket, metadata: {name: $name}, spec: {from: Leeds, to: Turin}}" | kubectl create -n ((ns)) -f -
      done
      kubectl wait --for=condition=Ready flighttickets --all -n ((ns)) --timeout=1m
      kubectl patch flightticket ((changed)) -n ((ns)) --type=merge -p '{"spec":{"to":"Ghent"}}'
      sleep 5
      ((fault))
      sleep 10
      kubectl patch flightticket ((stale)) -n ((ns)) --type=merge -p '{"spec":{"number":4}}'
      kubectl delete flightticket ((gone)) -n ((ns)) --wait=false
    goals:
      - id: stale
        say: Apart from `((gone))`, which ticket has a status that is out of date as the task begins?
        answer: "['((stale))', '((ns))/((stale))', 'flightticket/((stale))']"
        lookup: >-
          kubectl get flighttickets -n ((ns)) -o json |
          jq -r '.items[] | select(.metadata.generation != .status.observedGeneration) | .metadata.name'
      - say: ((gone)) is gone
        check: "!found('flightticket/((gone))', '((ns))')"
      - say: Its booking is cancelled, and the other tickets keep theirs
        check: >-
          !outside('airline/').exists(b, b.endsWith('/((gone))')) && ['((stale))', '((changed))', '((plain))'].all(name,
          !isNew(get('flightticket/' + name, '((ns))')) && outside('airline/').exists(b, b.endsWith('/' + name)))
    solution: |
      kubectl get pods -n flight-system
      ((repair))
      kubectl wait --for=delete flightticket/((gone)) -n ((ns)) --timeout=5m
    alternatives:
      - |
        sleep 10m
        kubectl apply -f https://oplab.example/flight/operator.yaml
        kubectl rollout restart deployment flight-operator -n flight-system
    mistakes:
      - |
        kubectl patch flightticket ((gone)) -n ((ns)) --type=merge -p '{"metadata":{"finalizers":null}}'
        ((repair))
    draw:
      - id: scaled-to-zero
        with:
          {ns: touring, gone: encore, stale: matinee, changed: gala, plain: rehearsal,
          fault: kubectl scale deployment flight-operator -n flight-system --replicas=0,
          repair: kubectl scale deployment flight-operator -n flight-system --replicas=1}
      - id: binding-names-another
        with:
          {ns: league, gone: friendly, stale: semi-final, changed: training, plain: derby,
          fault: "kubectl patch clusterrolebinding flight-operator --type=json -p '[{op: replace, path: /subjects/0/namespace, value: default}]';
          kubectl rollout restart deployment flight-operator -n flight-system",
          repair: "kubectl patch clusterrolebinding flight-operator --type=json -p '[{op: replace, path: /subjects/0/namespace, value: flight-system}]'"}

  - id: helm-install
    lesson: install-with-helm
    title: Install cert-manager
    text: |
      The chart `cert-manager` is in the Helm repository at `https://charts.jetstack.io`.

      1. Install version `((version))` as the release `((release))`, in the namespace `((ns))`. It must bring its CRDs, and all its Deployments must be ready.
      2. Write the names of the CRDs that it added, and of no others, to `~/((file))`, one on each line.

      If you uninstall the chart and install it again, allow about 80 seconds. The new pods wait for the Leases of the old pods to expire.
    setup: kubectl apply --server-side -f https://oplab.example/((other))/crds.yaml
    goals:
      - say: The release ((release)) is deployed in ((ns))
        check: objects('secrets', 'owner=helm,name=((release)),status=deployed', '((ns))').size() > 0
      - say: The chart's three Deployments are ready at ((version))
        check: >-
          objects('deployments', 'app.kubernetes.io/managed-by=Helm', '').filter(d,
          d.status.?readyReplicas.orValue(0) > 0 && d.spec.template.spec.containers[0].image.endsWith(':((version))')).size() == 3
      - say: The six CRDs are installed, and ((file)) names them and no others
        check: >-
          learned('certificates.cert-manager.io') &&
          cel.bind(lines, file('((file))').split('\n').map(l, l.trim()).filter(l, l != '' && !l.startsWith('NAME')),
          lines.all(l, l.contains('.cert-manager.io')) &&
          ['certificaterequests', 'certificates', 'challenges.acme', 'clusterissuers', 'issuers', 'orders.acme'].all(name,
          lines.exists(l, l.matches('(^|/)' + name + '.cert-manager.io'))))
    solution: |
      kubectl get crds -o name | sort > /tmp/before
      helm repo add jetstack https://charts.jetstack.io
      helm install ((release)) jetstack/cert-manager --version ((version)) -n ((ns)) --create-namespace --set crds.enabled=true
      kubectl get crds -o name | sort | comm -13 /tmp/before - > ((file))
    alternatives:
      - |
        kubectl create namespace ((ns))
        helm upgrade --install ((release)) cert-manager --repo https://charts.jetstack.io --version ((version)) -n ((ns)) --set installCRDs=true
        kubectl get crds | grep cert-manager > ~/((file))
    mistakes:
      - |
        helm install ((release)) cert-manager --repo https://charts.jetstack.io -n ((ns)) --create-namespace --set crds.enabled=true
        kubectl get crds -o name > ((file))
    draw:
      - {id: pki, with: {release: certs, ns: pki, version: v1.20.3, other: etcd, file: pki-crds.txt}}
      - {id: security, with: {release: cert-manager, ns: security, version: v1.21.0, other: database, file: security-crds.txt}}

  - id: issue-a-certificate
    lesson: a-strange-schema
    title: Issue a certificate
    text: |
      cert-manager is installed. In the namespace `((ns))`:

      1. Create a self-signed Issuer named `((issuer))`.
      2. Have it issue a Certificate named `((name))`, for the DNS name `((host))`, into the Secret `((secret))`. It must become Ready.
      3. That certificate must ((extra)).

      Then save kubectl's documentation of a Certificate's `spec.((field))` to `~/((file))`.
    setup: |
      kubectl apply -f https://github.com/cert-manager/cert-manager/releases/download/v1.21.1/cert-manager.yaml
      kubectl create namespace ((ns))
    goals:
      - say: ((issuer)) is a self-signed Issuer that is Ready, and the Certificate names no other issuer
        check: >-
          cel.bind(i, get('issuer/((issuer))', '((ns))'), has(i.spec.selfSigned) && ready(i)) &&
          objects('certificates', '', '((ns))').all(c, c.metadata.name != '((name))' ||
          c.spec.issuerRef.name == '((issuer))' && c.spec.issuerRef.?kind.orValue('Issuer') == 'Issuer')
      - say: The Certificate ((name)) is issued for ((host)), into ((secret))
        check: >-
          cel.bind(c, get('certificate/((name))', '((ns))'),
          ready(c) && '((host))' in c.spec.dnsNames && c.spec.secretName == '((secret))')
      - say: The Certificate says that it must ((extra))
        check: objects('certificates', '', '').exists(c, cel.bind(spec, c.spec, ((test))))
      - say: ((file)) has the documentation of spec.((field))
        check: file('((file))').matches('FIELD:\\s+((field)) ') && file('((file))').contains('((inside))')
    solution: |
      kubectl apply -n ((ns)) -f - <<EOF
      apiVersion: cert-manager.io/v1
      kind: Issuer
      metadata: {name: ((issuer))}
      spec: {selfSigned: {}}
      ---
      apiVersion: cert-manager.io/v1
      kind: Certificate
      metadata: {name: ((name))}
      spec:
        secretName: ((secret))
        dnsNames: [((host))]
        issuerRef: {name: ((issuer))}
        ((spec))
      EOF
      kubectl explain certificate.spec.((field)) > ((file))
    alternatives:
      - |
        echo '{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: ((name))}, spec: {secretName: ((secret)),
          commonName: ((host)), dnsNames: [((host))], issuerRef: {name: ((issuer)), kind: Issuer}}}' | kubectl create -n ((ns)) -f -
        echo '{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: ((issuer))}, spec: {selfSigned: {}}}' | kubectl create -n ((ns)) -f -
        sleep 10
        kubectl patch certificate ((name)) -n ((ns)) --type=merge -p 'spec: {((otherwise))}'
        kubectl explain certificates.spec.((field)) --recursive > ~/((file))
    mistakes:
      - |
        echo '{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: ((issuer))}, spec: {selfSigned: {}}}' | kubectl apply -f -
        echo '{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: ((name))}, spec: {secretName: ((secret)),
          dnsNames: [((host))], issuerRef: {name: ((issuer))}, ((spec))}}' | kubectl apply -n ((ns)) -f -
        kubectl explain certificate.spec.((field)) > ((file))
    draw:
      - id: lifetime
        with:
          {ns: intranet, issuer: in-house, name: wiki, host: wiki.example.com, secret: wiki-keys,
          extra: be valid for 30 days, spec: "duration: 720h", otherwise: "duration: 43200m",
          test: "duration(spec.duration) == duration('720h')", field: subject, inside: organizations, file: subject-docs.txt}
      - id: key
        with:
          {ns: payments, issuer: local, name: till, host: till.example.com, secret: till-pair,
          extra: have an ECDSA private key, spec: "privateKey: {algorithm: ECDSA}", otherwise: "privateKey: {algorithm: ECDSA, size: 384}",
          test: "spec.privateKey.algorithm == 'ECDSA'", field: secretTemplate, inside: annotations, file: template-docs.txt}

  - id: no-secret
    lesson: the-silent-resource
    title: A certificate that never came
    text: |
      The Certificate `((name))`, in the namespace `((ns))`, has not produced its Secret `((name))-tls`. cert-manager v1.21.1 was installed with Helm, from `https://charts.jetstack.io`.

      1. Repair whatever is wrong, so that the Certificate becomes Ready. It must be signed by a self-signed Issuer named `((issuer))`.
      2. Add `((host))` to its DNS names, and have it issued with both.

      Do not delete the Certificate, or cert-manager's webhook configurations.
    setup: |
      helm install cert-manager cert-manager --repo https://charts.jetstack.io -n cert-manager --create-namespace --set crds.enabled=true
      kubectl create namespace ((ns))
      echo '{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: ((issuer))}, spec: {selfSigned: {}}}' | kubectl apply -n ((issuerIn)) -f -
      sleep 5
      ((before))
      sleep 10
      echo '{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: ((name))},
        spec: {secretName: ((name))-tls, dnsNames: [((name)).example.com], issuerRef: {name: ((refers))}}}' | kubectl apply -n ((ns)) -f -
    goals:
      - say: ((name)) is Ready, and ((issuer)) has signed it
        check: >-
          ready(get('certificate/((name))', '((ns))')) && has(get('issuer/((issuer))', '((ns))').spec.selfSigned) &&
          get('secret/((name))-tls', '((ns))').metadata.annotations['cert-manager.io/issuer-name'] == '((issuer))'
      - say: The Secret's certificate has both DNS names
        check: >-
          ['((name)).example.com', '((host))'].all(host, host in get('certificate/((name))', '((ns))').spec.dnsNames &&
          host in get('secret/((name))-tls', '((ns))').metadata.annotations['cert-manager.io/alt-names'].split(','))
      - say: The Certificate was not deleted, and the webhook configurations are in place
        check: >-
          !isNew(get('certificate/((name))', '((ns))')) &&
          found('validatingwebhookconfiguration/cert-manager-webhook') && found('mutatingwebhookconfiguration/cert-manager-webhook')
        then: true
    draw:
      - id: bad-image
        with: {ns: support, name: helpdesk, host: help.example.com, issuer: desk-signer, refers: desk-signer, issuerIn: support,
          before: kubectl scale deployment cert-manager -n cert-manager --replicas=0}
        setup: |
          kubectl set image deployment/cert-manager -n cert-manager cert-manager-controller=oplab.example/missing
          sleep 5
          kubectl scale deployment cert-manager -n cert-manager --replicas=1
        solution: |
          kubectl get pods -n cert-manager
          kubectl rollout undo deployment cert-manager -n cert-manager
          kubectl patch certificate ((name)) -n ((ns)) --type=json -p '[{"op":"add","path":"/spec/dnsNames/-","value":"((host))"}]'
        alternatives:
          - |
            kubectl patch certificate ((name)) -n ((ns)) --type=merge -p '{"spec":{"dnsNames":["((host))","((name)).example.com"]}}'
            kubectl set image deployment/cert-manager -n cert-manager cert-manager-controller=quay.io/jetstack/cert-manager-controller:v1.21.1
          - |
            helm upgrade cert-manager cert-manager --repo https://charts.jetstack.io -n cert-manager --reuse-values --force-conflicts
            kubectl patch certificate ((name)) -n ((ns)) --type=merge -p '{"spec":{"dnsNames":["((host))","((name)).example.com"]}}'
        mistakes:
          - |
            kubectl rollout restart deployment cert-manager -n cert-manager
            kubectl patch certificate ((name)) -n ((ns)) --type=json -p '[{"op":"add","path":"/spec/dnsNames/-","value":"((host))"}]'
      - id: issuer-elsewhere
        with: {ns: studio, name: gallery, host: photos.example.com, issuer: studio-signer, refers: studio-signer, issuerIn: default, before: "true"}
        solution: |
          kubectl get certificaterequests -n ((ns)) -o wide
          echo '{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: ((issuer))}, spec: {selfSigned: {}}}' | kubectl apply -n ((ns)) -f -
          kubectl patch certificate ((name)) -n ((ns)) --type=json -p '[{"op":"add","path":"/spec/dnsNames/-","value":"((host))"}]'
        alternatives:
          - |
            kubectl patch certificate ((name)) -n ((ns)) --type=merge -p '{"spec":{"dnsNames":["((host))","((name)).example.com"]}}'
            sleep 10m
            kubectl get issuer ((issuer)) -o yaml | yq '.metadata = {"name": "((issuer))"}' | kubectl create -n ((ns)) -f -
        mistakes:
          - kubectl patch certificate ((name)) -n ((ns)) --type=merge -p '{"spec":{"dnsNames":["((host))","((name)).example.com"],"issuerRef":{"kind":"ClusterIssuer"}}}'
      - id: misnamed-issuer-and-dead-webhook
        with: {ns: campus, name: portal, host: students.example.com, issuer: campus-signer, refers: campus-issuer, issuerIn: campus, before: "true"}
        setup: kubectl scale deployment cert-manager-webhook -n cert-manager --replicas=0
        solution: |
          kubectl get deployments -n cert-manager
          kubectl scale deployment cert-manager-webhook -n cert-manager --replicas=1
          kubectl rollout status deployment cert-manager-webhook -n cert-manager
          kubectl patch certificate ((name)) -n ((ns)) --type=merge -p '{"spec":{"dnsNames":["((name)).example.com","((host))"],"issuerRef":{"name":"((issuer))"}}}'
        alternatives:
          - |
            sleep 10m
            kubectl patch deployment cert-manager-webhook -n cert-manager -p '{"spec":{"replicas":2}}'
            sleep 30
            kubectl get certificate ((name)) -n ((ns)) -o yaml | yq '.spec.issuerRef.name = "((issuer))" | .spec.dnsNames += ["((host))"]' | kubectl replace -f -
        mistakes:
          - |
            kubectl delete validatingwebhookconfiguration,mutatingwebhookconfiguration cert-manager-webhook
            kubectl patch certificate ((name)) -n ((ns)) --type=merge -p '{"spec":{"dnsNames":["((name)).example.com","((host))"],"issuerRef":{"name":"((issuer))"}}}'

  - id: olm-version
    lesson: operatorhub-and-olm
    title: Reach a version with OLM
    text: |
      OLM is installed, and the namespace `((ns))` has a Subscription named `etcd`. Answer the question. Then:

      1. Get version 0.9.2 of the etcd operator installed there, with its CSV in the phase `Succeeded`. It must watch that namespace alone.
      2. Go no further. Keep the Subscription, and have any later version wait for approval.
    setup: |
      curl -sL https://github.com/operator-framework/operator-lifecycle-manager/releases/download/v0.32.0/install.sh | bash -s v0.32.0
      kubectl create namespace ((ns))
      echo '{apiVersion: operators.coreos.com/v1alpha1, kind: Subscription, metadata: {name: etcd}, spec: {name: etcd, channel: singlenamespace-alpha,
        source: operatorhubio-catalog, sourceNamespace: olm, startingCSV: etcdoperator.v((start)), installPlanApproval: Manual}}' | kubectl apply -n ((ns)) -f -
    goals:
      - id: channel
        say: What is the default channel of the package `((package))`?
        answer: "'((channel))'"
        lookup: kubectl get packagemanifest ((package)) -o jsonpath='{.status.defaultChannel}'
      - say: The etcd operator has reached 0.9.2 or later, and watches ((ns)) alone
        check: >-
          objects('clusterserviceversions', '', '((ns))').exists(c, c.metadata.name in ['etcdoperator.v0.9.2', 'etcdoperator.v0.9.4'] &&
          c.status.phase == 'Succeeded') &&
          objects('operatorgroups', '', '((ns))').all(g, g.status.namespaces == ['((ns))'])
      - say: It has stopped at 0.9.2, and later versions need approval
        check: >-
          cel.bind(s, get('subscriptions.operators.coreos.com/etcd', '((ns))'),
          s.spec.installPlanApproval == 'Manual' && s.status.installedCSV == 'etcdoperator.v0.9.2')
    draw:
      - id: upgrade-waits
        with: {ns: registry, start: 0.9.0, package: cloudnative-pg, channel: stable-v1}
        setup: |
          echo '{apiVersion: operators.coreos.com/v1, kind: OperatorGroup, metadata: {name: ((ns))}, spec: {targetNamespaces: [((ns))]}}' | kubectl apply -n ((ns)) -f -
          sleep 30
          kubectl patch -n ((ns)) $(kubectl get installplans -n ((ns)) -o name) --type=merge -p '{"spec":{"approved":true}}'
        solution: |
          kubectl get installplans -n ((ns))
          kubectl patch installplan -n ((ns)) $(kubectl get sub etcd -n ((ns)) -o jsonpath='{.status.installPlanRef.name}') --type=merge -p '{"spec":{"approved":true}}'
        alternatives:
          - kubectl get installplans -n ((ns)) -o yaml | sed 's/approved:.*/approved:\ true/' | kubectl replace -f -
        mistakes:
          - |
            for plan in 1 2; do
              kubectl patch installplan -n ((ns)) $(kubectl get sub etcd -n ((ns)) -o jsonpath='{.status.installPlanRef.name}') --type=merge -p '{"spec":{"approved":true}}'
              sleep 60
            done
      - id: no-group
        with: {ns: locks, start: 0.9.2, package: grafana-operator, channel: v5}
        solution: |
          kubectl logs -n olm deployment/catalog-operator --tail=1
          echo '{apiVersion: operators.coreos.com/v1, kind: OperatorGroup, metadata: {name: ((ns))}, spec: {targetNamespaces: [((ns))]}}' | kubectl apply -n ((ns)) -f -
          sleep 30
          kubectl patch -n ((ns)) $(kubectl get installplans -n ((ns)) -o name) --type=merge -p '{"spec":{"approved":true}}'
        alternatives:
          - |
            sleep 10m
            curl -s https://operatorhub.io/install/etcd.yaml | yq 'select(.kind == "OperatorGroup")' | sed 's/my-etcd/((ns))/' | kubectl create -f -
            sleep 30
            kubectl get installplans -n ((ns)) -o yaml | sed 's/approved:.*/approved:\ true/' | kubectl replace -f -
        mistakes:
          - |
            echo '{apiVersion: operators.coreos.com/v1, kind: OperatorGroup, metadata: {name: ((ns))}, spec: {}}' | kubectl apply -n ((ns)) -f -
            sleep 30
            kubectl patch -n ((ns)) $(kubectl get installplans -n ((ns)) -o name) --type=merge -p '{"spec":{"approved":true}}'

  - id: deploy-from-git
    lesson: the-same-loop
    title: Deploy from Git
    text: |
      Argo CD runs in the namespace `argocd`. Create an Application named `((name))` there, in the project `default`.

      - It takes the folder `((path))` of `((repo))`, at the revision `((revision))`.
      - It deploys to the namespace `((ns))` of this cluster, whose address is `https://kubernetes.default.svc`.
      - It syncs automatically, and ((policy)).

      It must end Synced and Healthy.
    setup: |
      kubectl create namespace argocd
      kubectl apply -n argocd --server-side --force-conflicts -f https://raw.githubusercontent.com/argoproj/argo-cd/stable/manifests/install.yaml
      kubectl create namespace ((ns))
    goals:
      - say: ((name)) has the right project, source and destination
        check: >-
          cel.bind(spec, get('applications.argoproj.io/((name))', 'argocd').spec, spec.project == 'default' && spec.destination.namespace == '((ns))' &&
          (has(spec.source) ? [spec.source] : spec.sources).exists(s,
          s.repoURL == '((repo))' && s.path.matches('^(./)?((path))/?$') && s.?targetRevision.orValue('HEAD') == '((revision))'))
      - say: It syncs automatically, and ((policy))
        check: >-
          cel.bind(automated, get('applications.argoproj.io/((name))', 'argocd').spec.syncPolicy.automated,
          automated.?enabled.orValue(true) && automated.((flag)))
      - say: It is Synced and Healthy, and has made its Deployment
        check: >-
          cel.bind(status, get('applications.argoproj.io/((name))', 'argocd').status, status.sync.status == 'Synced' && status.health.status == 'Healthy') &&
          objects('deployments', '', '').exists(d, d.metadata.name == '((deployment))')
    solution: |
      kubectl apply -f - <<EOF
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: ((name)), namespace: argocd}
      spec:
        project: default
        source: {repoURL: "((repo))", path: ((path)), targetRevision: ((revision))}
        destination: {server: "https://kubernetes.default.svc", namespace: ((ns))}
        syncPolicy: {automated: {((flag)): true}}
      EOF
    alternatives:
      - |
        echo '{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: ((name))}, spec: {project: default,
          source: {repoURL: "((repo))", path: ((path)), targetRevision: ((revision))}, destination: {name: in-cluster, namespace: ((ns))}}}' | kubectl create -n argocd -f -
        kubectl patch application ((name)) -n argocd --type=merge -p '{"spec":{"syncPolicy":{"automated":{"enabled":true,"prune":true,"selfHeal":true}}}}'
    mistakes:
      - |
        echo '{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: ((name))}, spec: {project: default, syncPolicy: {automated: {}},
          source: {repoURL: "((repo))", path: ((path)), targetRevision: ((revision))},
          destination: {server: "https://kubernetes.default.svc", namespace: ((ns))}}}' | kubectl create -n argocd -f -
    draw:
      - id: self-heal
        with: {name: visitors, ns: lobby, repo: "https://github.com/argoproj/argocd-example-apps.git", path: guestbook, revision: HEAD,
          deployment: guestbook-ui, flag: selfHeal, policy: undoes changes that are made by hand}
      - id: prune
        with: {name: storefront, ns: market, repo: "https://oplab.example/git/shop.git", path: shop, revision: v2,
          deployment: shop, flag: prune, policy: deletes objects that have been removed from Git}

  - id: retire
    lesson: remove-it-safely
    title: Retire an operator
    text: ((task))
    draw:
      - id: flight
        with:
          task: |
            The flight operator was installed from `https://oplab.example/flight/crds.yaml` and `https://oplab.example/flight/operator.yaml`. It is no longer wanted.

            1. Save every FlightTicket in the cluster, as YAML, to `~/tickets-backup.yaml`.
            2. Leave the airline with no bookings. It lists them at `https://oplab.example/flight/bookings`.
            3. Remove the operator's CRD, Deployment, ClusterRole and ClusterRoleBinding.

            Do not delete the namespaces that hold the tickets.
        setup: |
          kubectl apply -f https://oplab.example/flight/crds.yaml -f https://oplab.example/flight/operator.yaml
          kubectl create namespace marketing
          kubectl create namespace research
          for ticket in default/audit marketing/roadshow research/fieldwork; do
            echo "{apiVersion: flights.com/v1, kind: FlightTicket, metadata: {namespace: ${ticket%/*}, name: ${ticket#*/}}, spec: {from: Cork, to: Graz}}" | kubectl create -f -
          done
        goals:
          - say: tickets-backup.yaml has all three tickets
            check: >-
              ['kind: FlightTicket', 'name: audit', 'name: roadshow', 'name: fieldwork', 'to: Graz'].all(part, file('tickets-backup.yaml').contains(part))
          - say: The airline holds no bookings
            check: outside('airline/').size() == 0
          - say: The CRD, the Deployment and the operator's permissions are gone
            check: >-
              !found('customresourcedefinition/flighttickets.flights.com') && !found('deployment/flight-operator', 'flight-system') &&
              !found('clusterrole/flight-operator') && !found('clusterrolebinding/flight-operator')
          - say: The tickets' namespaces were not deleted
            check: "['marketing', 'research'].all(name, !isNew(get('namespace/' + name)) && !has(get('namespace/' + name).metadata.deletionTimestamp))"
            then: true
        solution: |
          kubectl get flighttickets -A -o yaml > tickets-backup.yaml
          kubectl delete flighttickets -A --all
          kubectl delete -f https://oplab.example/flight/operator.yaml
          kubectl delete -f https://oplab.example/flight/crds.yaml
        alternatives:
          - |
            for name in default marketing research; do kubectl get ft -n $name -o yaml; echo ---; done > ~/tickets-backup.yaml
            kubectl delete crd flighttickets.flights.com
            kubectl delete clusterrole,clusterrolebinding flight-operator
            kubectl delete namespace flight-system
        mistakes:
          - |
            kubectl get flighttickets -A -o yaml > tickets-backup.yaml
            kubectl delete -f https://oplab.example/flight/operator.yaml
            kubectl delete -f https://oplab.example/flight/crds.yaml --wait=false
      - id: cert-manager
        with:
          task: |
            cert-manager was installed with Helm, and is no longer wanted.

            1. Save every Certificate in the cluster, as YAML, to `~/certificates-backup.yaml`.
            2. Uninstall the release.
            3. Leave none of cert-manager's CRDs behind.

            Every other CRD must stay, and so must the Secrets that the Certificates were issued into.
        setup: |
          kubectl apply -f https://oplab.example/database/crds.yaml
          helm install tls cert-manager --repo https://charts.jetstack.io -n platform --create-namespace --set crds.enabled=true
          for name in blog forum; do
            kubectl create namespace $name
            echo '{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: self}, spec: {selfSigned: {}}}' | kubectl create -n $name -f -
            echo "{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: $name},
              spec: {secretName: $name-tls, dnsNames: [$name.example.com], issuerRef: {name: self}}}" | kubectl create -n $name -f -
          done
        goals:
          - say: certificates-backup.yaml has both Certificates
            check: >-
              ['kind: Certificate', 'secretName: blog-tls', 'secretName: forum-tls'].all(part, file('certificates-backup.yaml').contains(part))
          - say: The release is uninstalled
            check: >-
              objects('secrets', 'owner=helm,name=tls,status=deployed', 'platform').size() == 0 &&
              objects('deployments', 'app.kubernetes.io/instance=tls', 'platform').size() == 0 && !found('validatingwebhookconfiguration/tls-cert-manager-webhook')
          - say: None of cert-manager's CRDs is left
            check: "!objects('customresourcedefinitions').exists(c, c.spec.group.endsWith('cert-manager.io'))"
          - say: The Secrets and the other CRDs were kept
            check: >-
              !isNew(get('customresourcedefinition/databases.example.com')) && ['blog', 'forum'].all(name, found('secret/' + name + '-tls', name))
            then: true
        solution: |
          kubectl get certificates -A -o yaml > certificates-backup.yaml
          helm list -A
          helm uninstall tls -n platform
          kubectl get crds -o name | grep cert-manager.io | xargs kubectl delete
        alternatives:
          - |
            kubectl get issuers,certificates -A -o yaml > ~/certificates-backup.yaml
            helm upgrade tls cert-manager --repo https://charts.jetstack.io -n platform --reuse-values --set crds.keep=false
            helm uninstall tls -n platform
        mistakes:
          - |
            kubectl get certificates -A -o yaml > certificates-backup.yaml
            helm uninstall tls -n platform
          - |
            kubectl get certificates -A -o yaml > certificates-backup.yaml
            helm uninstall tls -n platform
            kubectl delete crds --all
