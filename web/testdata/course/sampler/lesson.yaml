title: Sampler
setup: kubectl create configmap flag --from-literal=colour=Teal
steps:
  - id: match
    phase: problem
    title: Match them
    text: Which is which?
    pairs:
      - {id: pod, prompt: Runs containers, match: Pod, why: It does.}
      - {id: secret, prompt: Holds a password, match: Secret, why: It does.}
  - id: look-up
    phase: try
    title: Look it up
    text: Find the colour of `flag`, and put it in a file.
    lab: {}
    switches:
      - id: lamp
        label: The lamp
        isOn: found('configmap/lamp')
        turnOn: kubectl create configmap lamp
        turnOff: kubectl delete configmap lamp
    goals:
      - id: colour
        say: What colour is it?
        answer: get('configmap/flag').data.colour
        lookup: kubectl get configmap flag -o yaml
      - {say: The lamp has been on, check: "found('configmap/lamp') && isNew(get('configmap/lamp'))", once: true}
      - {say: notes.txt has it, check: "file('notes.txt').contains('Teal')", then: true}
    notes:
      - {when: "reply == 'red'", say: That was the old one.}
    solution: kubectl create configmap lamp && echo Teal > notes.txt
  - id: steer
    phase: try
    title: Keep the flag
    text: There must be a ConfigMap called `flag`.
    control:
      moves:
        - {id: make, label: Make it, run: kubectl create configmap flag, when: "!found('configmap/flag')", otherwise: It was there.}
        - {id: rest, label: Nothing to do, when: "found('configmap/flag')", otherwise: It is gone.}
      rounds:
        - {say: Something happened., run: kubectl delete configmap flag}
        - {say: Nothing happened.}
  - id: guess
    phase: predict
    title: Guess
    text: Is `flag` there?
    predict:
      run: kubectl get configmap flag
      options:
        - {id: there, say: It is, right: true, check: "found('configmap/flag')", feedback: So it is.}
        - {id: gone, say: It is not, check: "!found('configmap/flag')", feedback: It is.}
  - id: repair
    phase: recap
    title: Put it back
    text: Make the ConfigMap `((name))`.
    lab: {}
    draw: [{id: a, with: {name: north}}, {id: b, with: {name: south}}]
    goals: [{say: It exists, check: "found('configmap/((name))')"}]
    solution: kubectl create configmap ((name))
review:
  - {id: recall, ask: "What runs containers?", right: A Pod does.}
  - {id: choose, step: guess, ask: "Was the flag there?", right: All along, wrong: [Never], why: You made it.}
