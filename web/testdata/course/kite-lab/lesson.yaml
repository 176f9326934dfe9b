title: Fly a kite
steps:
  - id: no-terminal-yet
    phase: problem
    title: There are no kites
    text: This cluster has never heard of them.
  - id: teach-the-kite
    phase: try
    title: Teach it, then fly one
    text: |
      Write a CRD for `Kite` in `crd.yaml`, with the short name `kt`. Then apply `kite.yaml`.

      ```sh
      kubectl get kites
      ```
    lab:
      files: [crd.yaml, kite.yaml]
    goals:
      - say: The cluster knows the kind Kite
        check: learned('kite')
      - say: A Kite called mine is stored
        check: found('kite/mine')
    hints: [Start from `kubectl explain crd.spec`.]
    done: It is stored, and nothing flies it.
    solution: kubectl apply -f answer.yaml && kubectl apply -f kite.yaml
  - id: kite-unaided
    phase: try
    title: Now with no help
    text: Make another.
    lab:
      files: [kite.yaml]
      help: false
