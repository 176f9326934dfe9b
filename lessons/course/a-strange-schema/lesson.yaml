title: A strange schema
summary: With no template and no help from the editor, get a certificate from cert-manager by asking the cluster how.
minutes: 10
learn:
  - how to write any kind from `kubectl explain`
  - what a schema does not tell you
  - how to prove that an operator did the work
setup: helm install cert-manager cert-manager --repo https://charts.jetstack.io -n cert-manager --create-namespace --set crds.enabled=true

steps:
  - id: no-generator
    phase: problem
    title: No template this time
    text: |
      cert-manager is installed. You need an Issuer that lets each certificate sign itself. For a Deployment, kubectl would draft the file. Try that here:

      ```sh fails
      kubectl create issuer self --dry-run=client -o yaml
      ```

      It drafts only built-in kinds. But the cluster holds every kind's [[schema]]:

      ```sh
      kubectl explain issuer.spec
      ```
    lab: {help: false}
    board: {only: [Issuer]}
    goals:
      - id: version
        say: What is an Issuer's `apiVersion`?
        answer: cel.bind(s, get('customresourcedefinition/issuers.cert-manager.io').spec, s.group + '/' + s.versions[0].name)
        lookup: kubectl explain issuer | awk '/^GROUP/ {group = $2} /^VERSION/ {print group "/" $2}'
      - id: field
        say: Which field of its `spec` do you need?
        answer: "['selfSigned', 'spec.selfSigned', 'issuer.spec.selfSigned']"
        lookup: kubectl explain issuer.spec | grep -A1 selfSigned
    done: >-
      **That is enough to write one.** `explain` reads the CRD in this cluster, so it always matches the version that is installed.
      An example from the web may not.
    hints:
      - Scroll up to the first three lines of the output.
      - An `apiVersion` is the GROUP, a slash, and the VERSION.
      - Of the five names under FIELDS, one has "self" in it.

  - id: issuer
    phase: try
    title: Write the Issuer
    text: |
      Every object needs `apiVersion`, `kind` and `metadata.name`. The rest comes from `explain`.
      An `<Object>` with nothing to set is written `{}`.

      Open an empty file with `nano issuer.yaml`. Write a self-signing Issuer named `self`, and apply it.
      The editor offers no help in this lesson.
    lab: {help: false}
    board: {only: [Issuer]}
    goals:
      - say: self is a self-signing Issuer, and is ready
        check: has(get('issuer/self').spec.selfSigned) && ready(get('issuer/self'))
        sees: >-
          !found('issuer/self') ? 'There is no Issuer called self in default' :
          has(get('issuer/self').spec.selfSigned) ? 'It is not ready yet' : 'self is another type of issuer'
    done: >-
      **An empty object can be a choice.** `selfSigned: {}` says "this type, with no settings".
      Without the braces, YAML reads the value as null, and the field is dropped.
    hints:
      - The file has six lines. Save it with Ctrl-S, close it with Ctrl-X, and apply it.
      - The `apiVersion` is `cert-manager.io/v1`, and `spec` holds a single field.
      - "Under `spec:`, write `selfSigned: {}`. Then run `kubectl apply -f issuer.yaml`."
    solution: |
      cat > issuer.yaml <<EOF
      apiVersion: cert-manager.io/v1
      kind: Issuer
      metadata:
        name: self
      spec:
        selfSigned: {}
      EOF
      kubectl apply -f issuer.yaml
    alternatives:
      - |
        echo '{"apiVersion": "cert-manager.io/v1", "kind": "Issuer", "metadata": {"name": "self"}, "spec": {"selfSigned": {}}}' | kubectl create -f -
    mistakes:
      - |
        echo '{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: self}, spec: {selfSigned: }}' | kubectl apply -f -
      - |
        echo '{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: self}, spec: {ca: {secretName: self}}}' | kubectl apply -f -
      - |
        echo '{apiVersion: cert-manager.io/v1, kind: ClusterIssuer, metadata: {name: self}, spec: {selfSigned: {}}}' | kubectl apply -f -

  - id: outline
    phase: try
    title: See the whole outline
    text: |
      A Certificate has far more fields. `--recursive` shows them all, indented as in YAML.

      ```sh
      kubectl explain certificate.spec --recursive
      ```

      A field marked `-required-` is needed only if you write its parent.
      `<[]string>` is a list. `<map[string]string>` is open: you choose the keys.
    lab: {help: false}
    board: {only: [Issuer, Certificate]}
    goals:
      - id: required
        say: "`spec` requires `issuerRef` and one other field. Which?"
        answer: >-
          get('customresourcedefinition/certificates.cert-manager.io').spec.versions[0].schema.openAPIV3Schema.properties.spec.required
          .filter(f, f != 'issuerRef').map(f, string(f)) + ['spec.secretName']
        lookup: kubectl explain certificate.spec | grep -e -required-
      - id: reference
        say: Which field does `issuerRef` require?
        answer: "['name', 'issuerRef.name', 'spec.issuerRef.name']"
        lookup: kubectl explain certificate.spec.issuerRef | grep -e -required-
      - id: open
        say: Which field of `spec` holds two open maps?
        answer: "['secretTemplate', 'spec.secretTemplate']"
        lookup: kubectl explain certificate.spec --recursive | grep -B1 'map\['
    notes:
      - when: "!done && reply in ['type', 'create', 'cron', 'windowduration']"
        say: "**That one is further in.** It is required only if you write the field above it. Look at the least indented lines."
    done: >-
      **Of all those fields, the schema insists on two.** Open parts deserve care: the schema does not list their keys,
      so a misspelt one is stored without complaint. An `<Object>` with no fields under it is usually open too.
    hints:
      - Pass the output to `grep required` to see less of it.
      - The fields of `spec` itself are the least indented. Without `--recursive`, you see only those.
      - Ask about `certificate.spec`, then `certificate.spec.issuerRef`. For the maps, add `| grep -B1 map` to the command in the text.
    remember:
      - {run: kubectl explain certificate.spec --recursive, does: "Outline every field, and mark the required ones"}

  - id: required-only
    phase: predict
    title: Every required field
    text: This Certificate has each field that is marked `-required-`, and its Issuer is ready. You apply it. What happens?
    show: {file: required-only.yaml, mark: ["secretName:", "issuerRef:", "name: self"]}
    board: {only: [Issuer, Certificate]}
    predict:
      run: kubectl apply -f required-only.yaml
      fails: true
      options:
        - id: issued
          say: It is issued, with defaults for the rest
          check: found('secret/web-tls')
          feedback: >-
            **It was refused, by cert-manager's [[webhook]].** A certificate must be for some name, and no default could guess it.
            Any one of six fields will do, so none of them is marked `-required-`.
        - id: stored
          say: It is stored, and its status says what is missing
          check: found('certificate/web') && !ready(get('certificate/web'))
          feedback: >-
            **It never reached the controller.** That is how an operator with no [[webhook]] would tell you. cert-manager has one,
            and it refused a certificate that is for no name. `-required-` is only the least that you need.
        - id: refused
          say: It is refused, and nothing is stored
          right: true
          check: "!found('certificate/web') && output.contains('admission webhook')"
          feedback: >-
            **It passed the schema, and cert-manager's [[webhook]] refused it.** `-required-` is only the least that you need.
            Errors like this one tell you the rest: here, a name such as `dnsNames`.

  - id: certificate
    phase: try
    title: Ask for a certificate
    text: |
      Follow the controller's log, and leave it running:

      ```sh
      kubectl logs -n cert-manager deployment/cert-manager -f --tail=0
      ```

      Open a second terminal with **+**. There, write and apply a Certificate named `web`. It is for the DNS name `web.example.com`,
      is signed by `self`, and goes in the [[Secret]] `web-tls`.
    lab: {help: false}
    board: {only: [Certificate], children: true}
    goals:
      - say: web is for web.example.com
        check: "'web.example.com' in get('certificate/web').spec.dnsNames"
        sees: "found('certificate/web') ? 'That name is not among its dnsNames' : 'There is no Certificate called web in default'"
      - say: self has signed it, into the Secret web-tls
        check: >-
          cel.bind(c, get('certificate/web'), ready(c) && c.spec.secretName == 'web-tls' && c.spec.issuerRef.name == 'self') && found('secret/web-tls')
        sees: >-
          cel.bind(s, get('certificate/web').spec, 'It asks the ' + s.issuerRef.?kind.orValue('Issuer') + ' ' + s.issuerRef.name + ' for the Secret ' + s.secretName)
    done: >-
      **The log shows the loop at work.** The controller saw that the Secret did not exist, made a CertificateRequest,
      and stored the signed result. No line says "done": look for Ready turning True. Ctrl-C stops the log.
    hints:
      - It is the file that was just refused, with one more field.
      - "`spec` needs `secretName`, `issuerRef` with a `name` inside it, and `dnsNames`."
      - "`dnsNames` is a `<[]string>`, so even one name is a list: `dnsNames: [web.example.com]`."
    solution: |
      cat > web.yaml <<EOF
      apiVersion: cert-manager.io/v1
      kind: Certificate
      metadata:
        name: web
      spec:
        secretName: web-tls
        issuerRef:
          name: self
        dnsNames:
          - web.example.com
      EOF
      kubectl apply -f web.yaml
      kubectl wait --for=condition=Ready certificate/web
    alternatives:
      - |
        echo '{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: web}, spec: {secretName: web-tls, commonName: web.example.com,
          dnsNames: [web.example.com], issuerRef: {name: self, kind: Issuer, group: cert-manager.io}}}' | kubectl create -f -
    mistakes:
      - |
        echo '{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: web},
          spec: {secretName: web-tls, commonName: web.example.com, issuerRef: {name: self}}}' | kubectl apply -f -
      - |
        echo '{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: web},
          spec: {secretName: web-tls, dnsNames: [web.example.com], issuerRef: {name: self, kind: ClusterIssuer}}}' | kubectl apply -f -
      - |
        echo '{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: web},
          spec: {secretName: web-tls, dnsNames: web.example.com, issuerRef: {name: self}}}' | kubectl apply -f -

  - id: prove
    phase: try
    title: Change it, and prove it
    text: |
      This reads the names in the certificate itself. The Secret's key is `tls.crt`, and the backslash stops its dot from meaning "go inside".

      ```sh
      kubectl get secret web-tls -o jsonpath='{.data.tls\.crt}' | base64 -d | openssl x509 -noout -ext subjectAltName
      ```

      Add `www.example.com` to web's names. Then save that command's new output in `proof.txt`.
    lab: {help: false}
    board: {only: [Certificate], children: true, fields: [spec.dnsNames, status.revision]}
    goals:
      - say: web is issued again, for both names
        check: >-
          ready(get('certificate/web')) && ['web.example.com', 'www.example.com'].all(n, n in get('certificate/web').spec.dnsNames &&
          n in get('secret/web-tls').metadata.annotations['cert-manager.io/alt-names'].split(','))
        sees: "'It was issued for ' + get('secret/web-tls').metadata.annotations['cert-manager.io/alt-names']"
      - say: proof.txt has openssl's list of both
        then: true
        check: file('proof.txt').contains('DNS:web.example.com') && file('proof.txt').contains('DNS:www.example.com')
        sees: >-
          file('proof.txt') == '' ? 'proof.txt is missing or empty' :
          file('proof.txt').contains('DNS:') ? 'It shows an older certificate' : 'That is not what openssl prints'
    done: >-
      **You changed the wish, and the operator signed a new certificate** into the same Secret.
      Try the command without its backslash: kubectl finds nothing and says nothing, and openssl takes the blame.
    hints:
      - Change the Certificate. The Secret is the operator's to write.
      - Add a second item to `dnsNames` in your file and apply it again, or use `kubectl edit`.
      - Once it is applied, run the command in the text again, with `> proof.txt` at the end.
    solution: |
      echo '    - www.example.com' >> web.yaml
      kubectl apply -f web.yaml
      sleep 5
      kubectl get secret web-tls -o jsonpath='{.data.tls\.crt}' | base64 -d | openssl x509 -noout -ext subjectAltName > proof.txt
      cat proof.txt
    alternatives:
      - |
        kubectl patch certificate web --type=merge -p '{"spec":{"dnsNames":["www.example.com","web.example.com"]}}'
        sleep 5
        kubectl get secret web-tls -o json | jq -r '.data["tls.crt"]' | base64 -d | openssl x509 -noout -text > proof.txt
    mistakes:
      - |
        kubectl get secret web-tls -o jsonpath='{.data.tls\.crt}' | base64 -d | openssl x509 -noout -ext subjectAltName > proof.txt
        echo '    - www.example.com' >> web.yaml
        kubectl apply -f web.yaml
      - |
        echo '    - www.example.com' >> web.yaml
        kubectl apply -f web.yaml
        sleep 5
        kubectl get secret web-tls -o jsonpath='{.data.tls.crt}' | base64 -d | openssl x509 -noout -ext subjectAltName > proof.txt
      - |
        kubectl patch certificate web --type=merge -p '{"spec":{"dnsNames":["www.example.com"]}}'
        sleep 5
        kubectl get secret web-tls -o jsonpath='{.data.tls\.crt}' | base64 -d | openssl x509 -noout -ext subjectAltName > proof.txt
    remember:
      - {run: "kubectl get secret web-tls -o jsonpath='{.data.tls\\.crt}' | base64 -d", does: Decode a Secret's key that has a dot}

  - id: two-groups
    phase: try
    title: One name, two kinds
    text: |
      A colleague has added a Calico NetworkPolicy in this namespace, to guard your site. Look for it:

      ```sh
      kubectl get networkpolicies
      ```

      Two [[API groups|API group]] may each have a kind of the same name. To say which you mean, write the plural, a dot, and the group.
    setup: |
      kubectl apply --server-side -f https://raw.githubusercontent.com/projectcalico/calico/v3.32.1/manifests/v1_crd_projectcalico_org.yaml
      kubectl apply -f policy.yaml
    lab: {help: false}
    board: {only: [Certificate]}
    goals:
      - id: other
        say: Which group did kubectl just look in?
        answer: "['networking.k8s.io', 'networking.k8s.io/v1']"
        lookup: kubectl explain networkpolicies | head -3
      - id: policy
        say: What is your colleague's policy called?
        answer: objects('networkpolicies.crd.projectcalico.org').map(p, string(p.metadata.name))
        lookup: |
          kubectl api-resources -o name | grep '^networkpolicies'
          kubectl get networkpolicies.crd.projectcalico.org
    done: >-
      **It was there all along.** kubectl takes the first group that has the name, and gives no warning. Built-in groups come first.
      For `explain`, choose with `--api-version=crd.projectcalico.org/v1`.
    hints:
      - "`kubectl explain networkpolicies` starts by naming the group that it chose."
      - Pass `kubectl api-resources` to `grep -w NetworkPolicy` to see both groups.
      - Run `kubectl get networkpolicies.crd.projectcalico.org`.

  - id: recap
    phase: recap
    title: Ask the cluster
    text: |
      - `explain` gives the group, the version and the fields. `--recursive` gives the outline.
      - Start with what is `-required-`, apply it, and let the errors tell you the rest.
      - Check what the operator made, as well as its [[status]].
      - When a name could mean two kinds, add the group.
    lab: {help: false}
    board: {only: [Issuer, Certificate]}
    deeper: |
      Kubernetes documents [kubectl explain](https://kubernetes.io/docs/reference/kubectl/generated/kubectl_explain/) and
      [JSONPath](https://kubernetes.io/docs/reference/kubectl/jsonpath/). cert-manager documents
      [self-signing issuers](https://cert-manager.io/docs/configuration/selfsigned/) and
      [the Certificate kind](https://cert-manager.io/docs/usage/certificate/). No browser trusts a self-signed certificate,
      so it suits tests, or the root of your own certificate authority.

      Your two files work on a real [kind](https://kind.sigs.k8s.io/) cluster. There the Issuer's outline runs to nearly 500 lines, so read it one level at a time.

      ```
      kind create cluster
      helm repo add jetstack https://charts.jetstack.io
      helm install cert-manager jetstack/cert-manager -n cert-manager --create-namespace --set crds.enabled=true
      kubectl explain issuer.spec
      kubectl apply -f issuer.yaml -f web.yaml
      kubectl wait --for=condition=Ready certificate/web
      kubectl get secret web-tls -o jsonpath='{.data.tls\.crt}' | base64 -d | openssl x509 -noout -text
      ```

review:
  - id: outline
    step: outline
    ask: You must write an object of a kind that you have never seen, with no documentation. Which command lists all of its fields?
    right: "`kubectl explain KIND.spec --recursive`. Its first lines also give the group and the version."
  - id: required
    step: required-only
    ask: Your object has every field that `kubectl explain` marks `-required-`. Can it still be refused?
    right: Yes. A webhook, or a rule across several fields, can ask for more
    wrong: [No. Every other field has a default, "No. It is stored, and any problem shows in its status"]
    why: The mark covers single fields. It cannot say "at least one of these".
  - id: dot
    step: prove
    ask: "`-o jsonpath='{.data.tls.crt}'` prints nothing for a Secret that has the key `tls.crt`. Why?"
    right: The dot in the key needs a backslash
    wrong: [kubectl hides a Secret's values, The value has to be decoded first]
    why: As written, it looks for `crt` inside `tls`. Write `{.data.tls\.crt}`.
  - id: two-groups
    step: two-groups
    ask: Kubernetes and Calico each have a kind called NetworkPolicy. What does `kubectl get networkpolicies` list?
    right: Only the built-in ones, with no warning
    wrong: [The objects of both kinds, Nothing. It asks you to choose]
    why: kubectl takes the first match. Add the group, as in `networkpolicies.crd.projectcalico.org`.
