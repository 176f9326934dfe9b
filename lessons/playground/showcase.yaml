title: A cluster that heals
steps:
  - id: heal
    phase: watch
    title: Delete a pod, and it comes back
    text: A controller keeps comparing what was asked for with what there is. Every Kubernetes operator works this way.
    setup: kubectl create deployment shop --image=nginx:1.29 --replicas=3
    board: {only: [Deployment/shop]}
