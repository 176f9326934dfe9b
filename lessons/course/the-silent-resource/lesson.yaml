title: The silent resource
summary: You applied it, and nothing happened. Learn where the clues are, then find a fault drawn at random.
minutes: 10
learn:
  - where to look when an operator does nothing
  - how a stopped controller differs from a stopped webhook
  - how to find a fault that nobody names for you
setup: |
  helm repo add jetstack https://charts.jetstack.io
  helm install cert-manager jetstack/cert-manager -n cert-manager --create-namespace --set crds.enabled=true
  kubectl apply -f self.yaml

steps:
  - id: stop
    phase: problem
    title: What does silence look like?
    text: |
      A broken operator seldom gives you an error. See that once, on purpose.

      Scale the Deployment `cert-manager`, in the namespace `cert-manager`, to zero. Then apply `web.yaml`, and look:

      ```sh
      kubectl describe certificate web
      ```
    lab: {files: [web.yaml]}
    board: {only: [Certificate]}
    goals:
      - say: The controller has no pod
        check: objects('pods', 'app.kubernetes.io/component=controller', 'cert-manager').all(p, has(p.metadata.deletionTimestamp))
      - say: web is stored, and nothing has touched it
        check: "!has(get('certificate/web').status)"
        sees: "found('certificate/web') ? 'The controller got to it first. Delete web, and apply it again' : ''"
    done: >-
      **kubectl said "created", and that is all that you get.** `describe` shows no Status and no Events.
      Only a controller writes those, so when both are missing, suspect the controller before your file.
      The inspector makes the same search: press web on the board. It will be off when you hunt for faults, as it is at work.
    hints:
      - The order matters. A running controller would handle web within a second or two.
      - "`kubectl scale` takes `--replicas=0`, and here it needs `-n cert-manager`."
      - Run `kubectl scale deployment cert-manager -n cert-manager --replicas=0`. When its pod has gone, run `kubectl apply -f web.yaml`.
    solution: |
      kubectl scale deployment cert-manager -n cert-manager --replicas=0
      sleep 5
      kubectl apply -f web.yaml
      kubectl get certificate web
    alternatives:
      - |
        kubectl patch deployment cert-manager -n cert-manager -p '{"spec":{"replicas":0}}'
        sleep 5
        kubectl create -f web.yaml
    mistakes:
      - kubectl apply -f web.yaml; sleep 5; kubectl scale deployment cert-manager -n cert-manager --replicas=0
      - kubectl delete pod -n cert-manager -l app=cert-manager; sleep 5; kubectl apply -f web.yaml

  - id: restart
    phase: watch
    title: Know the healthy trail
    text: |
      Scale the controller back to one pod, and leave web alone. Then read the [[events|event]] that a working operator leaves:

      ```sh
      kubectl events --for certificate/web
      ```
    fresh: true
    lab: {}
    board: {only: [Certificate], children: true}
    goals:
      - say: web is ready
        check: ready(get('certificate/web'))
      - id: child
        say: Which CertificateRequest did the controller make?
        then: true
        answer: objects('certificaterequests').filter(r, r.metadata.name.startsWith('web-')).map(r, string(r.metadata.name))
        lookup: kubectl events --for certificate/web | grep -o 'Created new.*'
    done: >-
      **It found web waiting, and left four events.** It began, made a key, made a request, and finished.
      Part of the work went to a child object. When something is stuck, see where this trail stops.
    hints:
      - It is the command that stopped it, with another number.
      - The events appear a few seconds after the pod starts.
      - Scale to `--replicas=1`, and find the event whose reason is Requested.
    solution: |
      kubectl scale deployment cert-manager -n cert-manager --replicas=1
      kubectl wait --for=condition=Ready certificate/web
    alternatives:
      - helm upgrade cert-manager jetstack/cert-manager -n cert-manager --reuse-values > /dev/null
    mistakes:
      - kubectl delete -f web.yaml; kubectl apply -f web.yaml
      - kubectl rollout restart deployment cert-manager -n cert-manager

  - id: children
    phase: try
    title: The trail stops early
    text: |
      The Certificate `docs` is not ready. It has events, so the controller is working, but none of them says what is wrong.

      ```sh
      kubectl events --for certificate/docs
      ```

      The last one names a child. Ask that object why, and then get docs ready.
    setup: kubectl apply -f docs.yaml
    lab: {}
    board: {only: [Certificate/docs], children: true, inspect: false}
    goals:
      - say: docs is ready
        check: ready(get('certificate/docs'))
    done: >-
      **Only the child said that the Issuer was not found.** docs reported no more than a missing Secret, and the log had no error.
      An operator often writes a failure on the object nearest to it.
    hints:
      - "`kubectl describe` works on a CertificateRequest as on anything else."
      - Read the messages in `kubectl describe certificaterequest docs-1`. Then list the Issuers that exist.
      - docs asks for `self-signed`, and the Issuer is called `self`. Change `spec.issuerRef.name` with `kubectl edit`.
    solution: |
      kubectl get certificaterequest docs-1 -o jsonpath='{.status.conditions[?(@.type=="Ready")].message}{"\n"}'
      kubectl get issuers
      kubectl patch certificate docs --type=merge -p '{"spec":{"issuerRef":{"name":"self"}}}'
    alternatives:
      - |
        kubectl get issuer self -o json | jq '.metadata = {name: "self-signed"} | del(.status)' | kubectl apply -f -
    mistakes:
      - kubectl delete certificaterequest docs-1
      - kubectl rollout restart deployment cert-manager -n cert-manager
    remember:
      - {run: kubectl describe certificaterequest docs-1, does: Ask the child when its owner gives no reason}

  - id: log
    phase: try
    title: Running, and still silent
    text: |
      The Certificate `mail` has no status and no events, yet the controller's pod is Running. Next comes its log:

      ```sh
      kubectl logs -n cert-manager deployment/cert-manager --tail=4
      ```

      Find what it is being refused, and restore what the chart gave it. The release is `cert-manager`, from `jetstack/cert-manager`.
    fresh: true
    setup: |
      kubectl delete clusterrolebinding cert-manager-controller-certificates
      kubectl apply -f mail.yaml
    lab: {}
    board: {only: [Certificate/mail], inspect: false}
    goals:
      - id: refused
        say: Which resource may it not update?
        answer: "['certificates/status', 'certificate/status', 'certificates.cert-manager.io/status']"
        lookup: kubectl logs -n cert-manager deployment/cert-manager | grep -o 'cannot update resource [^ ]*' | tail -1
      - say: mail is ready
        check: ready(get('certificate/mail'))
      - say: The controller has not been made an administrator
        then: true
        check: >-
          !objects('clusterrolebindings').exists(b, b.roleRef.name == 'cluster-admin' &&
          b.?subjects.orValue([]).exists(s, s.name.contains('cert-manager') || s.name.startsWith('system:serviceaccount')))
        sees: "'It is bound to cluster-admin, which allows everything'"
    notes:
      - when: "!done && reply == 'certificates'"
        say: "**Nearly.** Read on to `cannot update resource`. RBAC counts one part of a Certificate as a resource of its own."
    done: >-
      **A binding was missing, so [[RBAC]] refused the controller's writes.** It could not even write the status to tell you.
      It keeps retrying, so it needed no restart. To test a permission directly, ask
      `kubectl auth can-i update certificates --subresource=status --as=system:serviceaccount:cert-manager:cert-manager`.
    hints:
      - Look for the word "forbidden". The line says who, which verb, and which resource.
      - The role is still there, but its ClusterRoleBinding is gone. Helm can apply the chart's objects again.
      - Run `helm upgrade cert-manager jetstack/cert-manager -n cert-manager --reuse-values`, and allow half a minute for the next retry.
    solution: |
      helm upgrade cert-manager jetstack/cert-manager -n cert-manager --reuse-values > /dev/null
      kubectl wait --for=condition=Ready certificate/mail --timeout=2m
    alternatives:
      - kubectl create clusterrolebinding certificates --clusterrole=cert-manager-controller-certificates --serviceaccount=cert-manager:cert-manager
    mistakes:
      - kubectl rollout restart deployment cert-manager -n cert-manager
      - kubectl create clusterrolebinding everything --clusterrole=cluster-admin --serviceaccount=cert-manager:cert-manager
    remember:
      - {run: kubectl logs -n cert-manager deployment/cert-manager | grep forbidden, does: Find the permission that an operator lacks}

  - id: webhook
    phase: predict
    title: Now stop the other pod
    text: >-
      The controller is healthy again. This time we scale cert-manager's [[webhook]] to zero.
      Then someone deletes `web-tls`, the Secret of the Certificate web. How do things stand a minute later?
    fresh: true
    board: {only: [Deployment/cert-manager-webhook, Certificate/web], children: true}
    predict:
      run: |
        kubectl scale deployment cert-manager-webhook -n cert-manager --replicas=0
        sleep 5
        kubectl delete secret web-tls
        sleep 60
        kubectl get certificate web
        kubectl get secrets -o name
        kubectl label certificate web team=shop
      fails: true
      options:
        - id: reissued
          say: The Secret is back. The controller does not need the webhook
          check: found('secret/web-tls')
          feedback: >-
            **The Secret stayed gone, and web still says Ready.** The controller writes through the API server as you do,
            so its writes need the webhook too. Unlike a stopped controller, this fault is loud: our own write was refused.
        - id: reported
          say: The Secret is gone, and web says that it is not ready
          check: "!found('secret/web-tls') && !ready(get('certificate/web'))"
          feedback: >-
            **The Secret stayed gone, but web still says Ready.** The controller noticed, but writing a status is a write, and that needs the webhook.
            Unlike a stopped controller, this fault is loud: our own write was refused.
        - id: stale
          say: The Secret is gone, and web still says Ready
          right: true
          check: "!found('secret/web-tls') && ready(get('certificate/web')) && output.contains('failed calling webhook')"
          feedback: >-
            **Every update to a Certificate needs the webhook, even the controller's.** So it could neither reissue nor report.
            Unlike a stopped controller, this fault is loud: our own write was refused.
        - id: protected
          say: The deletion is refused, because the webhook cannot check it
          check: "!output.contains('\"web-tls\" deleted')"
          feedback: >-
            **The deletion went through.** This webhook checks only cert-manager's own kinds. But it checks the controller's writes too,
            so nothing was reissued and web still says Ready. Our own write to web was refused as well.

  - id: diagnose
    phase: try
    title: Find the fault
    text: |
      In the namespace `shop`, the Certificate `shop` should be signed by a self-signing Issuer, `signer`. It is not ready.
      One thing is wrong, drawn at random. Repair it, with no help from the board.

      Look in this order:

      1. Its status and events
      2. The operator's pods
      3. The controller's log
      4. Its permissions
      5. The object's children
    from: stop
    setup: |
      kubectl delete issuer self
      kubectl create namespace shop
    lab: {help: false}
    board: {hidden: true}
    goals:
      - say: shop is ready, signed by signer
        check: >-
          cel.bind(c, get('certificate/shop', 'shop'), ready(c) && c.spec.issuerRef.name == 'signer' && found('secret/' + c.spec.secretName, 'shop'))
      - say: cert-manager is whole, with no check removed and no extra power
        then: true
        check: >-
          ['cert-manager', 'cert-manager-webhook', 'cert-manager-cainjector'].all(n, get('deployment/' + n, 'cert-manager').status.readyReplicas > 0) &&
          get('validatingwebhookconfiguration/cert-manager-webhook').webhooks[0].failurePolicy == 'Fail' &&
          !objects('clusterrolebindings').exists(b, b.roleRef.name == 'cluster-admin' &&
          b.?subjects.orValue([]).exists(s, s.name.contains('cert-manager') || s.name.startsWith('system:serviceaccount')))
        sees: "'shop is ready by a way round the fault. Undo that, and repair the cause'"
    draw:
      - id: scaled-to-zero
        setup: |
          kubectl apply -n shop -f signer.yaml
          kubectl scale deployment cert-manager -n cert-manager --replicas=0
          sleep 5
          kubectl apply -f shop.yaml
        hints:
          - &first-look Start with `kubectl describe certificate shop -n shop`. Has a controller written anything on it?
          - No status and no events, so look at the operator. It should have three pods.
          - "`kubectl get deployments -n cert-manager` shows one that asks for no pods. Scale it to one."
        solution: |
          kubectl get certificate shop -n shop
          kubectl get deployments -n cert-manager -o custom-columns=NAME:.metadata.name,WANT:.spec.replicas
          kubectl scale deployment cert-manager -n cert-manager --replicas=1
        done: >-
          **The controller was scaled to zero.** A blank status pointed to the operator, and its list of pods was one short.
          There are five other faults to draw.
        alternatives:
          - &upgrade helm upgrade cert-manager jetstack/cert-manager -n cert-manager --reuse-values > /dev/null
        mistakes:
          - &restart kubectl rollout restart deployment cert-manager -n cert-manager
          - kubectl create secret generic shop-tls -n shop

      - id: lost-binding
        setup: |
          kubectl apply -n shop -f signer.yaml
          kubectl delete clusterrolebinding cert-manager-controller-ingress-shim
          kubectl apply -f shop.yaml
        hints:
          - *first-look
          - A warning says that the controller is forbidden to create something. One of the chart's bindings is missing.
          - Apply the chart again, with `helm upgrade cert-manager jetstack/cert-manager -n cert-manager --reuse-values`. Then wait for a retry.
        solution: |
          kubectl events --for certificate/shop -n shop --types=Warning | grep -o 'cannot create resource [^ ]*'
          helm upgrade cert-manager jetstack/cert-manager -n cert-manager --reuse-values > /dev/null
          kubectl wait --for=condition=Ready certificate/shop -n shop --timeout=2m
        done: >-
          **A binding was missing,** the one that lets the controller create CertificateRequests. This time it could still write events, so one of them said "forbidden".
          There are five other faults to draw.
        alternatives:
          - kubectl create clusterrolebinding requests --clusterrole=cert-manager-controller-ingress-shim --serviceaccount=cert-manager:cert-manager
        mistakes:
          - *restart
          - kubectl create clusterrolebinding everything --clusterrole=cluster-admin --serviceaccount=cert-manager:cert-manager

      - id: dead-webhook
        setup: |
          kubectl apply -n shop -f signer.yaml
          kubectl scale deployment cert-manager -n cert-manager --replicas=0
          sleep 5
          kubectl apply -f shop.yaml
          kubectl scale deployment cert-manager-webhook -n cert-manager --replicas=0
          sleep 5
          kubectl scale deployment cert-manager -n cert-manager --replicas=1
        hints:
          - *first-look
          - The controller is running, and its log says why its writes fail. Count the operator's pods.
          - "`kubectl get deployments -n cert-manager` shows that the webhook asks for no pods. Scale it to one, and wait for a retry."
        solution: |
          kubectl logs -n cert-manager deployment/cert-manager | grep -o 'failed calling webhook' | tail -1
          kubectl get deployments -n cert-manager -o custom-columns=NAME:.metadata.name,WANT:.spec.replicas
          kubectl scale deployment cert-manager-webhook -n cert-manager --replicas=1
          kubectl wait --for=condition=Ready certificate/shop -n shop --timeout=2m
        done: >-
          **The webhook was down,** so the API server refused each of the controller's writes. The log said so, and so would any write of your own.
          There are five other faults to draw.
        alternatives:
          - *upgrade
        mistakes:
          - *restart
          - kubectl delete validatingwebhookconfiguration,mutatingwebhookconfiguration cert-manager-webhook

      - id: missing-issuer
        setup: kubectl apply -f shop.yaml
        hints:
          - *first-look
          - The events stop at a child. Read `kubectl describe certificaterequest shop-1 -n shop`.
          - "No namespace has an Issuer called `signer`. Write one in `shop`, with `selfSigned: {}` as its spec."
        solution: |
          kubectl get certificaterequest shop-1 -n shop -o jsonpath='{.status.conditions[?(@.type=="Ready")].message}{"\n"}'
          kubectl get issuers -A
          kubectl apply -n shop -f - <<EOF
          apiVersion: cert-manager.io/v1
          kind: Issuer
          metadata:
            name: signer
          spec:
            selfSigned: {}
          EOF
        done: >-
          **The Issuer had never been made.** The operator was healthy, and only the CertificateRequest said what it was waiting for.
          There are five other faults to draw.
        alternatives:
          - &cluster-issuer |
            sed 's/kind: Issuer/kind: ClusterIssuer/' signer.yaml | kubectl apply -f -
            kubectl patch certificate shop -n shop --type=merge -p '{"spec":{"issuerRef":{"kind":"ClusterIssuer"}}}'
        mistakes:
          - *upgrade
          - kubectl apply -f signer.yaml

      - id: wrong-namespace
        setup: kubectl apply -f signer.yaml -f shop.yaml
        hints:
          - *first-look
          - The CertificateRequest says that `signer` is not found. Compare that with `kubectl get issuers -A`.
          - "An Issuer signs only in its own namespace. Make one called `signer` in `shop`, with `selfSigned: {}` as its spec."
        solution: |
          kubectl get certificaterequest shop-1 -n shop -o jsonpath='{.status.conditions[?(@.type=="Ready")].message}{"\n"}'
          kubectl get issuers -A
          kubectl get issuer signer -o yaml | sed 's/namespace: default/namespace: shop/' | kubectl create -f -
          kubectl delete issuer signer
        done: >-
          **The Issuer was in `default`,** and an Issuer signs only in its own namespace. When something is "not found" that you know exists, look with `-A`.
          There are five other faults to draw.
        alternatives:
          - *cluster-issuer
        mistakes:
          - sed '/namespace:/d' shop.yaml | kubectl apply -f -
          - kubectl patch certificate shop -n shop --type=merge -p '{"spec":{"issuerRef":{"kind":"ClusterIssuer"}}}'

      - id: bad-image
        setup: |
          kubectl apply -n shop -f signer.yaml
          kubectl scale deployment cert-manager -n cert-manager --replicas=0
          kubectl set image deployment/cert-manager -n cert-manager cert-manager-controller=oplab.example/missing:v1.21.1
          sleep 5
          kubectl scale deployment cert-manager -n cert-manager --replicas=1
          kubectl apply -f shop.yaml
        hints:
          - *first-look
          - No status and no events, so run `kubectl get pods -n cert-manager`. Describe the pod that is not running.
          - Someone changed the controller's image. `kubectl rollout undo deployment cert-manager -n cert-manager` goes back to the one before.
        solution: |
          kubectl get certificate shop -n shop
          kubectl get pods -n cert-manager
          kubectl rollout undo deployment cert-manager -n cert-manager
        done: >-
          **The controller's image could not be pulled.** It never started, so it had no log. Its pod's status and events had the clue, as for any other pod.
          There are five other faults to draw.
        alternatives:
          - kubectl set image deployment/cert-manager -n cert-manager cert-manager-controller=quay.io/jetstack/cert-manager-controller:v1.21.1
          - helm upgrade cert-manager jetstack/cert-manager -n cert-manager --reuse-values --force-conflicts > /dev/null
        mistakes:
          - kubectl delete pod -n cert-manager -l app=cert-manager
          - *upgrade

  - id: recap
    phase: recap
    title: Let the symptom choose
    text: |
      - **No status, no events:** check the operator's pods, then its log.
      - **"Forbidden":** a role or a binding is missing.
      - **Your own writes fail:** the [[webhook]] is down.
      - **Events that stop early:** ask the child that they name.
      - **"Not found":** check the name and the namespace.

      Ready can be stale. It is only the controller's last word.
    lab: {}
    board: {only: [Certificate], children: true}
    deeper: |
      cert-manager has its own guides to [troubleshooting](https://cert-manager.io/docs/troubleshooting/) and to
      [webhook errors](https://cert-manager.io/docs/troubleshooting/webhook/). Kubernetes explains
      [what happens when a webhook cannot be reached](https://kubernetes.io/docs/reference/access-authn-authz/extensible-admission-controllers/#failure-policy).
      Events expire after an hour, so on an old object, having none proves nothing.

      To stage two of the faults on a real [kind](https://kind.sigs.k8s.io/) cluster, with this lesson's `web.yaml`.
      First the controller is stopped, and then the Issuer is missing.

      ```
      kind create cluster
      helm repo add jetstack https://charts.jetstack.io
      helm install cert-manager jetstack/cert-manager -n cert-manager --create-namespace --set crds.enabled=true
      kubectl auth can-i update certificates --subresource=status --as=system:serviceaccount:cert-manager:cert-manager
      kubectl scale deployment cert-manager -n cert-manager --replicas=0
      kubectl apply -f web.yaml
      kubectl describe certificate web
      kubectl scale deployment cert-manager -n cert-manager --replicas=1
      kubectl wait --for=create certificaterequest/web-1 --timeout=2m
      kubectl describe certificaterequest web-1
      ```

review:
  - id: blank
    step: stop
    ask: A custom resource was accepted a minute ago. It has no status and no events. Where do you look next?
    right: At the operator's pods, then its log
    wrong: ["At the file, for a misspelt field", At the CRD's schema]
    why: The API server accepted the object, so the file and the schema agree. A status comes from the controller, and none has written one.
  - id: child
    step: children
    ask: A Certificate names an Issuer that does not exist. Where does cert-manager say so?
    right: On the CertificateRequest that it made
    wrong: [In the Certificate's status, In an error from `kubectl apply`]
    why: The Certificate says only that its Secret does not exist. Follow its events to the child.
  - id: which-pod
    step: webhook
    ask: What do you see when you apply an object with the operator's controller down? And with its webhook down?
    right: With the controller down, it is stored and nothing happens. With the webhook down, it is refused with "failed calling webhook".
  - id: forbidden
    step: log
    ask: An operator's pod is Running, and its log repeats "is forbidden". What is the repair?
    right: Restore the role or the binding that its ServiceAccount lacks
    wrong: [Restart the pod, Apply the object again as an administrator]
    why: The controller acts as its own ServiceAccount, whoever made the object. It retries, so it recovers once it is allowed.
