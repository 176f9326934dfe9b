title: Schemas say no
summary: Write rules that stop a bad object at the door, and find out what still gets through.
minutes: 10
learn:
  - how to require, limit and default a field
  - how to write a rule about two fields
  - what happens to a field that the schema lacks
setup: kubectl apply -f crd.yaml
terms:
  - term: CEL
    means: The Common Expression Language, for one-line rules that the API server runs itself. In a schema, `self` is the value that the rule sits on.
  - term: pruning
    means: The API server's removal of every field that a kind's schema does not list, before it stores the object.

steps:
  - id: nonsense
    phase: problem
    title: Keep minus three copies
    text: >-
      A Snapshot asks for copies of a disk. `claim` names the disk, `schedule` says when, and `keep` says how many to keep.
      Its [[schema]] gives each a type, and no more. This one names no disk. Apply it.
    show: {file: careless.yaml, mark: ["keep:"]}
    board: {only: [Snapshot]}
    buttons:
      - id: apply
        label: Apply the file
        run: kubectl apply -f careless.yaml
    done: >-
      **Created, with no complaint.** Its author now believes that they have backups.
      The best moment to tell them otherwise was while they were still looking at the terminal.

  - id: rules
    phase: try
    title: Refuse it at the door
    text: |
      Add two rules near the end of `crd.yaml`, and apply it. A Snapshot must have a `claim`, and must `keep` at least 1.

      - `required: [claim]` goes on the object that holds the field, beside its `properties`.
      - `minimum` goes on the field, beside its `type`.
    lab: {files: [crd.yaml]}
    board: {only: [Snapshot]}
    goals:
      - say: A Snapshot with no `claim` is refused
        check: "!accepts('probes/no-claim.yaml')"
      - say: "`keep: 0` is refused"
        check: "!accepts('probes/zero.yaml')"
      - say: Good ones still get in
        then: true
        check: accepts('probes/one.yaml') && accepts('probes/good.yaml') && accepts('probes/once.yaml')
        sees: "accepts('probes/good.yaml') ? 'A Snapshot with a claim and keep: 1 is refused' : 'Even a good Snapshot is refused. Is required inside spec?'"
    done: >-
      **The next one will be refused, but careless is still there.** A schema checks writes.
      It does not go back over what is already stored.
    hints:
      - The object that holds `claim` is the inner `spec`, near the end of the file.
      - "`required` starts in the same column as the `properties` just above `claim`. The one that is there already makes `spec` itself required."
      - "Put `required: [claim]` above that `properties`, and `minimum: 1` under `type: integer`. Then run `kubectl apply -f crd.yaml`."
    solution: |
      cat >> crd.yaml <<EOF
                        minimum: 1
                    required: [claim]
      EOF
      kubectl apply -f crd.yaml
    alternatives:
      - |
        printf '                  minimum: 0\n                  exclusiveMinimum: true\n              required:\n                - claim\n' >> crd.yaml
        kubectl apply -f crd.yaml
    mistakes:
      - |
        sed -i 's/required: .spec./required: [spec, claim]/' crd.yaml
        echo '                  minimum: 1' >> crd.yaml
        kubectl apply -f crd.yaml && kubectl create --dry-run=server -f probes/good.yaml
      - |
        printf '                  minimum: 0\n              required: [claim]\n' >> crd.yaml
        kubectl apply -f crd.yaml

  - id: default
    phase: try
    title: Fill in the blank
    text: >-
      Someone who leaves out `keep` should not be refused, and nobody should have to guess what they meant.
      Give `keep` a `default` of 1, and apply the CRD.
    lab: {files: [crd.yaml]}
    board: {only: [Snapshot]}
    goals:
      - say: "A Snapshot with no `keep` is stored with `keep: 1`"
        check: stored('probes/no-keep.yaml').spec.keep == 1
        sees: >-
          !accepts('probes/no-keep.yaml') ? 'It is refused' :
          has(stored('probes/no-keep.yaml').spec.keep) ? 'It gets keep: ' + string(stored('probes/no-keep.yaml').spec.keep) : 'It is stored with no keep'
    done: >-
      **The API server writes the value in.** It does so before it checks the rules, so they can count on `keep` being there.
      So can every program that reads a Snapshot. Press the magnifier and open one of your writes to see what is filled in.
    hints:
      - A default belongs to one field, as `minimum` does.
      - It goes under `keep`, in the same column as `type` and `minimum`.
      - "Add `default: 1` under `minimum: 1`, then run `kubectl apply -f crd.yaml`."
    solution: |
      sed -i '/minimum: 1/{p;s/minimum/default/}' crd.yaml
      kubectl apply -f crd.yaml
    alternatives:
      - |
        kubectl patch crd snapshots.example.com --type=json -p '[{"op":"add","value":1,
          "path":"/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/keep/default"}]'
    mistakes:
      - |
        sed -i 's/required: .claim./required: [claim, keep]/' crd.yaml
        kubectl apply -f crd.yaml
      - |
        sed -i '/minimum: 1/{p;s/minimum: 1/default: "1"/}' crd.yaml
        kubectl apply -f crd.yaml

  - id: two-fields
    phase: try
    title: A rule about two fields
    text: |
      With no `schedule`, only one copy is ever taken, so `keep` must be 1. A [[CEL]] rule can say that.

      Add this one, lined up with `required: [claim]`. It demands a schedule every time,
      so extend it with `||` ("or") and a test of `self.keep`. Then apply.

      ```yaml
      x-kubernetes-validations:
        - rule: has(self.schedule)
          message: needs a schedule
      ```
    lab: {files: [crd.yaml]}
    board: {only: [Snapshot]}
    goals:
      - say: "No schedule with `keep` above 1 is refused"
        check: "!accepts('probes/once-many.yaml') && !accepts('probes/once-seven.yaml')"
      - say: "No schedule with `keep: 1` gets in"
        then: true
        check: accepts('probes/once.yaml')
        sees: "'It is refused too. The rule needs a second way to be true.'"
      - say: "A schedule with `keep: 7` gets in"
        then: true
        check: accepts('probes/good.yaml')
        sees: "'It is refused too. A schedule should be enough.'"
    done: >-
      **The rule sits on `spec`, so it can see both fields.** The API server runs it on each write,
      and whoever breaks it gets your message.
    hints:
      - A rule must be true of every good Snapshot. A good one has a schedule, or what?
      - "`self` is the `spec`, so `self.keep` is the number of copies. `==` compares."
      - "The rule is `has(self.schedule) || self.keep == 1`. Then run `kubectl apply -f crd.yaml`."
    solution: |
      cat >> crd.yaml <<EOF
                    x-kubernetes-validations:
                      - rule: has(self.schedule) || self.keep == 1
                        message: needs a schedule
      EOF
      kubectl apply -f crd.yaml
    alternatives:
      - |
        echo '          x-kubernetes-validations: [{rule: "self.spec.keep < 2 || has(self.spec.schedule)"}]' >> crd.yaml
        kubectl apply -f crd.yaml
    mistakes:
      - |
        echo '              x-kubernetes-validations: [{rule: "has(self.schedule) || self.keep != 2"}]' >> crd.yaml
        kubectl apply -f crd.yaml
      - |
        echo '              x-kubernetes-validations: [{rule: "has(self.schedule) || self.keep > 1"}]' >> crd.yaml
        kubectl apply -f crd.yaml
      - |
        echo '              x-kubernetes-validations: [{rule: "has(self.schedule)"}]' >> crd.yaml
        kubectl apply -f crd.yaml

  - id: fates
    phase: predict
    title: What gets through?
    text: >-
      Your schema: `claim` is a required string, `schedule` is a string, and `keep` is an integer of at least 1, with a default.
      Each card is one change to a good Snapshot. What does the API server do?
    fresh: true
    sort:
      boxes:
        - id: stored
          title: Stores it
          emblem: object
          holds: >-
            accepts('probes/' + {'keep: 0': 'zero', 'keep: "7"': 'quoted', 'keep is left out': 'no-keep', 'claim is left out': 'no-claim',
            'claim: ""': 'empty', 'claim: no-such-disk': 'ghost', 'schedule: banana': 'banana'}[card] + '.yaml')
        - id: refused
          title: Refuses it
          emblem: crd
          holds: >-
            !accepts('probes/' + {'keep: 0': 'zero', 'keep: "7"': 'quoted', 'keep is left out': 'no-keep', 'claim is left out': 'no-claim',
            'claim: ""': 'empty', 'claim: no-such-disk': 'ghost', 'schedule: banana': 'banana'}[card] + '.yaml')
      cards:
        - {id: zero, text: "keep: 0", box: refused, why: "**0 is below the minimum.** A default fills a missing value, and never corrects a bad one."}
        - {id: banana, text: "schedule: banana", box: stored, why: "**banana is a string,** and the schema asks for no more. A `pattern` could check its shape."}
        - {id: quoted, text: 'keep: "7"', box: refused, why: "**The quotes make it a string.** The API server does not convert between types."}
        - {id: no-keep, text: keep is left out, box: stored, why: "**The default fills it in,** and it is stored with `keep: 1`."}
        - {id: empty, text: 'claim: ""', box: stored, why: "**`required` means only that the field is there.** To refuse an empty one, add `minLength: 1`."}
        - {id: no-claim, text: claim is left out, box: refused, why: "**`claim` is required,** and has no default."}
        - {id: ghost, text: "claim: no-such-disk", box: stored, why: "**A schema sees only this one object.** It cannot look up whether the disk exists."}
    done: >-
      **A schema enforces what you wrote, not what you meant.** More rules could catch banana and the empty name.
      None can catch the missing disk, because a schema never looks at other objects.
    hints:
      - Ask which rule each card breaks, not whether it makes sense.
      - The API server knows nothing about disks or schedules. It knows strings and integers.
      - Three are refused. One is too low, one has the wrong type, and one lacks a field.

  - id: typo
    phase: predict
    title: One letter too many
    text: >-
      This file says `keeps`, not `keep`, and the apply fails with "unknown field".
      In a hurry, its author adds `--validate=warn` and tries again. What is stored?
    show: {file: nightly.yaml, mark: ["keeps:"]}
    board: {only: [Snapshot], fields: [spec.keep]}
    predict:
      run: |
        kubectl apply -f nightly.yaml --validate=warn
        kubectl get snapshot nightly -o yaml | yq .spec
      options:
        - id: kept
          say: "`keeps: 30`, as written"
          check: has(get('snapshot/nightly').spec.keeps) && !has(get('snapshot/nightly').spec.keep)
          feedback: >-
            **`keeps` is gone, and `keep` is 1.** The flag only turns the error into a warning. The API server still drops every field
            that the schema lacks, which is called [[pruning]]. Then the default filled the gap.
        - id: both
          say: "`keeps: 30` and `keep: 1`"
          check: has(get('snapshot/nightly').spec.keeps) && has(get('snapshot/nightly').spec.keep)
          feedback: >-
            **The default came, but `keeps` is gone.** The API server drops every field that the schema lacks, which is called [[pruning]].
            The author wanted thirty copies, and will have one.
        - id: pruned
          say: "`keep: 1`, and no `keeps`"
          right: true
          check: get('snapshot/nightly').spec.keep == 1 && !has(get('snapshot/nightly').spec.keeps)
          feedback: >-
            **The author wanted thirty copies, and will have one.** The API server dropped the unknown field, which is called [[pruning]],
            and the default filled the gap. The error that they switched off was their protection.
        - id: refused
          say: Nothing, as it is still refused
          check: "!found('snapshot/nightly')"
          feedback: >-
            **It was stored, with `keep: 1`.** An unknown field is an error only when the client asks for strict checks, as kubectl normally does.
            Otherwise the API server drops it, which is called [[pruning]]. Your other rules cannot be switched off.
    hints:
      - The flag decides how loudly you are told, and not what a Snapshot can hold.
      - The schema lists every field that can be stored.
      - Without `keeps`, this file has no `keep` at all.

  - id: two-errors
    phase: try
    title: Who is saying no?
    text: |
      `frequent.yaml` should take a copy every five minutes, and keep twelve. It has two faults, and only one is the schema's to find.
      Apply it, read each error, and repair the file until it is stored.

      ```sh fails
      kubectl apply -f frequent.yaml
      ```
    lab: {files: [frequent.yaml]}
    board: {only: [Snapshot], fields: [spec.keep]}
    goals:
      - say: frequent is stored, with its five-minute schedule
        check: get('snapshot/frequent').spec.schedule == '*/5 * * * *'
        sees: "found('snapshot/frequent') ? 'Its schedule is ' + get('snapshot/frequent').spec.?schedule.orValue('missing') : 'It is not stored yet'"
      - say: It keeps 12 copies
        check: get('snapshot/frequent').spec.keep == 12
        sees: "'It keeps ' + string(get('snapshot/frequent').spec.keep)"
    done: >-
      **"error parsing" came from kubectl, before anything was sent.** In YAML, a leading `*` refers to another value, so it needs quotes.
      "is invalid" came from the API server, and named the field.
    hints:
      - The first error gives a line, and no field. The file is not yet valid YAML.
      - A value that starts with `*` needs quotes. A number must not have them.
      - 'Write `schedule: "*/5 * * * *"` and `keep: 12`, then apply it again.'
    solution: |
      sed -i 's|schedule: .*|schedule: "*/5 * * * *"|' frequent.yaml
      sed -i 's/"12"/12/' frequent.yaml
      kubectl apply -f frequent.yaml
    alternatives:
      - |
        sed "s|schedule: .*|schedule: '*/5 * * * *'|; s/keep: .*/keep: 12/" frequent.yaml | kubectl create -f -
    mistakes:
      - |
        sed -i 's|schedule: .*|schedule: "*/5 * * * *"|' frequent.yaml
        kubectl apply -f frequent.yaml --validate=false
      - |
        sed -i 's|schedule: .*|schedule: "*/5 * * * *"|; /keep:/d' frequent.yaml
        kubectl apply -f frequent.yaml

  - id: recap
    phase: recap
    title: What a write goes through
    text: |
      1. kubectl parses the YAML.
      2. The API server refuses unknown fields, or else [[prunes|pruning]] them.
      3. It fills in defaults.
      4. It checks types, `required`, limits and [[CEL]] rules.

      A dry run does all four and stores nothing, so it shows what you would really get.
    board: {only: [Snapshot]}
    buttons:
      - id: dry-run
        label: Try careless again, under a new name
        run: sed s/careless/again/ careless.yaml | kubectl apply --dry-run=server -f -
        fails: true
        optional: true
    remember:
      - {run: kubectl apply -f frequent.yaml --dry-run=server -o yaml, does: "See what would be stored, without storing it"}
    deeper: |
      Many programs do not ask for strict checks, so for them pruning is the normal case.
      To let one part of an object hold any fields, mark it `x-kubernetes-preserve-unknown-fields: true`.
      A CEL rule can also compare a field with its old value: `self == oldSelf` stops it from changing.

      Kubernetes' own pages cover
      [validation, defaults and pruning](https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/#validation),
      [strict field checks](https://kubernetes.io/docs/reference/using-api/api-concepts/#field-validation) and
      [CEL](https://kubernetes.io/docs/reference/using-api/cel/).

      Your two files work unchanged on a real [kind](https://kind.sigs.k8s.io/) cluster:

      ```
      kind create cluster
      kubectl apply -f crd.yaml
      kubectl wait --for=condition=Established crd/snapshots.example.com
      kubectl apply -f frequent.yaml
      kubectl patch snapshot frequent --type=merge -p '{"spec":{"keep":0}}'
      kubectl patch snapshot frequent --type=merge -p '{"spec":{"schedule":null}}'
      kubectl patch snapshot frequent --type=merge -p '{"spec":{"keeps":30}}'
      ```

review:
  - id: pruned
    step: typo
    ask: You apply a custom resource that has a misspelt field, with `--validate=false`. What becomes of the field?
    right: It is dropped, and the rest is stored
    wrong: [It is stored but nothing reads it, The whole object is refused]
    why: The API server prunes what the schema does not list. The flag decides only whether you are told.
  - id: old-objects
    step: rules
    ask: "You add `minimum: 1` to a field. An object with -3 there is already stored. What happens to it?"
    right: It stays as it is
    wrong: [Its value is raised to 1, The change to the CRD is refused]
    why: A schema checks writes. It does not go back over what is stored.
  - id: one-object
    step: fates
    ask: A field holds the name of a Secret. Why can no schema rule check that the Secret exists?
    right: A schema, CEL rules included, sees only the object that is being written.
  - id: star
    step: two-errors
    ask: "A file with `schedule: */5 * * * *` fails with \"error converting YAML to JSON\". Who refused it, and what is the fix?"
    right: kubectl did, before it sent anything. Put the value in quotes.
