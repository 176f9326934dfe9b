# Each runs on whatever cluster a learner has, so it names nothing of a lesson's.
# A drill runs on steps that have a terminal. With "needs: nodes", it also runs where the board can close and reopen nodes.
- id: pods
  title: Delete every pod in default
  symptom: Your pods have been deleted. Which come back, and who brings them?
  repair: Pods with a working controller come back by themselves. No terminal is needed.
  needs: nodes
  run: kubectl delete pods --all --wait=false

- id: nodes
  title: Close both workers, then delete the pods
  symptom: No pod can start. Find out why, and fix it.
  repair: Reopen both workers on the board, or run kubectl uncordon dev-worker dev-worker2.
  needs: nodes
  run: |
    kubectl cordon dev-worker dev-worker2
    kubectl delete pods --all --wait=false

- id: operators
  title: Stop every operator
  symptom: Changes are stored, and nothing acts on them. Find out why, and fix it.
  repair: kubectl get deployments -A, then scale the operator's back to 1.
  run: |
    for namespace in $(kubectl get deployments -A --no-headers | awk '{print $1}' | sort -u); do
      case $namespace in
        default | kube-*) ;;
        *) kubectl scale deployment --all --replicas=0 --namespace "$namespace" ;;
      esac
    done

- id: permissions
  title: Take away the operators' permissions
  symptom: The operator gets nothing done, and its pod may restart. Find out why, and fix it.
  repair: Its log says "forbidden". Apply its manifest again, to bring back its ClusterRoleBinding.
  run: kubectl delete clusterrolebindings --selector '!kubernetes.io/bootstrapping' --wait=false
