title: Exam
steps:
  - id: two-maps
    title: Two ConfigMaps
    lesson: sampler
    text: Make the ConfigMaps `a` and `b`.
    goals:
      - {say: The first one exists, check: "found('configmap/a')"}
      - {say: The second one exists, check: "found('configmap/b')"}
    solution: kubectl create configmap a && kubectl create configmap b
  - id: hidden-word
    title: A word
    lesson: kite-lab
    setup: kubectl create configmap word --from-literal=is=marmalade
    text: Read the ConfigMap `word`.
    goals:
      - {id: word, say: "What does it hold?", answer: "get('configmap/word').data.is", lookup: kubectl get configmap word -o yaml}
