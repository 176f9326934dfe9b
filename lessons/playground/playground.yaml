title: Playground
steps:
  - id: play
    phase: try
    title: A cluster of your own
    lab:
      files: [snack-crd.yaml, snack.yaml]
    text: |
      Type what you would type at work. Nothing here can break for good: Reset gives you a new cluster.

      **Run something**

      ```sh
      kubectl create deployment web --image=nginx --replicas=3
      ```

      **Teach it a kind, and use it**

      ```sh
      kubectl apply -f snack-crd.yaml
      ```

      ```sh
      kubectl apply -f snack.yaml
      ```

      **See what else there is**

      ```sh
      help
      ```
