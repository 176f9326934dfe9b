title: Playground
steps:
  # It has the playground's id, so that "Open in Operator Lab" keeps the cluster.
  - id: play
    phase: try
    title: Try it on a simulated cluster
    lab: {}
    text: Edit a file and press Apply, or type any `kubectl` command. Reset gives you a new cluster.
