title: Be the controller
summary: Keep three pods alive by hand, on news that you cannot trust, then hand the job back.
minutes: 7
learn:
  - why a controller counts, and does not follow the news
  - what it does about changes that it missed
  - which faults it leaves alone
setup: |
  kubectl apply -f shop.yaml
  sed "s/OWNER/$(kubectl get replicaset shop -o jsonpath='{.metadata.uid}')/" pod-template.yaml > pod.yaml
terms:
  - term: level-triggered
    means: Acting on how things are now, as a thermostat does. The opposite, edge-triggered, acts on each change, and goes wrong if it misses one.

steps:
  - id: nobody-counts
    phase: problem
    title: Nobody is counting
    text: >-
      The [[ReplicaSet]] `shop` asks for three pods. That wish is only data, and we have switched off
      the [[controller]] that acts on it. Delete a pod with its bin.
    paused: [replicaset]
    board: {only: [ReplicaSet/shop]}
    goals:
      - say: shop has fewer pods than it asks for
        check: objects('pods', 'app=shop').size() < get('replicaset/shop').spec.replicas
    done: >-
      **No new pod comes.** The API server still holds `replicas: 3`, and does nothing about it.
      Somebody has to close that gap, and for now it is you.
    hints:
      - The pods are the tiles on the two workers.
      - Each running pod has a bin.
      - Press one bin, and wait for the tile to go.
    solution: kubectl delete $(kubectl get pods -o name | head -1)
    alternatives:
      - kubectl delete pods -l app=shop
    mistakes:
      - kubectl cordon dev-worker

  - id: take-over
    phase: try
    title: Take its place
    text: >-
      Each round brings news of a change. Add or remove pods until `shop` has the number that it asks for.
      Then press **Nothing to do**, which ends the round.
    paused: [replicaset]
    fresh: true
    board: {only: [ReplicaSet/shop]}
    control:
      moves:
        - id: add
          label: Add a pod
          run: kubectl create -f pod.yaml
          when: objects('pods', 'app=shop').filter(p, !has(p.metadata.deletionTimestamp)).size() < get('replicaset/shop').spec.replicas
          otherwise: "**Now there are too many.** A pod counts from the moment it is made, even while it is starting."
        - id: remove
          label: Remove a pod
          run: kubectl delete $(kubectl get pods -o name | head -1)
          when: objects('pods', 'app=shop').filter(p, !has(p.metadata.deletionTimestamp)).size() > get('replicaset/shop').spec.replicas
          otherwise: "**Now there are too few.** Compare `replicas` with the tiles on both workers."
        - id: rest
          label: Nothing to do
          when: objects('pods', 'app=shop').filter(p, !has(p.metadata.deletionTimestamp)).size() == get('replicaset/shop').spec.replicas
          otherwise: "**There is still a gap.** Read `replicas` on the ReplicaSet, then count the tiles on both workers."
      rounds:
        - say: A pod was deleted.
        - say: The wish went up by two.
          run: kubectl scale replicaset shop --replicas=5
        - say: The wish went down by one.
          run: kubectl scale replicaset shop --replicas=4
    done: >-
      **That is the whole job.** There were two ways to do it: follow the news, or count the pods.
      So far, both gave the same answer.
    hints:
      - The wish is `replicas`, on the ReplicaSet at the top of the board.
      - The pods are the tiles on the workers. Make the two numbers equal.
      - Add one, then add two, then remove one. Press **Nothing to do** after each round.

  - id: bad-news
    phase: try
    title: A busier day
    text: >-
      In a real cluster, the news is not so tidy. It can come late, or twice, or not at all.
      Keep `shop` at the number that it asks for, through four more rounds.
    paused: [replicaset]
    fresh: true
    board: {only: [ReplicaSet/shop]}
    control:
      moves:
        - id: add
          label: Add a pod
          run: kubectl create -f pod.yaml
          when: objects('pods', 'app=shop').filter(p, !has(p.metadata.deletionTimestamp)).size() < get('replicaset/shop').spec.replicas
          otherwise: "**Now there are too many.** Whatever the news said, no pod was missing. Count, and put it right."
        - id: remove
          label: Remove a pod
          run: kubectl delete $(kubectl get pods -o name | head -1)
          when: objects('pods', 'app=shop').filter(p, !has(p.metadata.deletionTimestamp)).size() > get('replicaset/shop').spec.replicas
          otherwise: "**Now there are too few.** Whatever the news said, there was no pod to spare. Count, and put it right."
        - id: rest
          label: Nothing to do
          when: objects('pods', 'app=shop').filter(p, !has(p.metadata.deletionTimestamp)).size() == get('replicaset/shop').spec.replicas
          otherwise: "**There is still a gap.** The news did not tell you everything. Read `replicas`, then count the tiles."
      rounds:
        - say: A pod was deleted.
          run: kubectl delete $(kubectl get pods -o name | head -1)
        - say: More news. A pod was deleted.
        - say: The wish went down by one.
          run: |
            kubectl scale replicaset shop --replicas=3
            kubectl delete $(kubectl get pods -o name | head -2)
        - say: Your connection dropped for a minute. No news came.
          run: kubectl scale replicaset shop --replicas=2
    done: >-
      **The news misled you three times, and counting never did.** So a controller takes news only as a reason to look.
      One look, and the action that follows, is a [[reconcile]].
    hints:
      - The news may be wrong. The board is not.
      - Ignore the message. Compare `replicas` with the number of tiles.
      - Add one. Then do nothing, since that message is a repeat. Then add one. Then remove one.

  - id: hand-back
    phase: predict
    title: Hand the job back
    text: |
      You left `shop` with two pods. With the controller still off, three things happened:

      1. The wish went from 2 to 6.
      2. A pod was deleted.
      3. The wish went from 6 to 4.

      Now the controller starts. What does it do?
    paused: [replicaset]
    fresh: true
    setup: |
      kubectl scale replicaset shop --replicas=6
      kubectl delete $(kubectl get pods -o name | head -1)
      kubectl scale replicaset shop --replicas=4
    board: {only: [ReplicaSet/shop]}
    predict:
      resumes: true
      run: |
        sleep 10
        kubectl get replicaset shop
      options:
        - id: replays
          say: "Catches up in order: adds 4, adds 1, removes 2"
          check: decisions('replicaset') == 3
          feedback: >-
            **It added three, in one decision.** No list of changes was waiting for it. It read what is stored now,
            so it never knew that the wish had been 6.
        - id: once
          say: Adds 3, and that is all
          right: true
          check: decisions('replicaset') == 1 && objects('pods', 'app=shop').filter(p, isNew(p)).size() == 3
          feedback: >-
            **Three changes, one decision.** It wanted four and saw one. It never knew that the wish had been 6,
            and had no need to.
        - id: missed
          say: Nothing, until the next change wakes it
          check: decisions('replicaset') == 0
          feedback: >-
            **It added three at once.** A controller that starts up looks at every object of its kind, changed or not.
            It missed the news, but the gap was still there to see.
    hints:
      - What did you do when your connection dropped?
      - A controller starts by reading what is stored now.
      - It wants four, and sees one.

  - id: crashing-pod
    phase: predict
    title: Break a pod
    text: >-
      The controller is running again, and `shop` has its four pods.
      We give one of them an image that crashes at every start. What does the controller do?
    fresh: true
    board: {only: [ReplicaSet/shop]}
    predict:
      run: |
        kubectl set image $(kubectl get pods -o name | head -1) web=oplab.example/crash
        sleep 30
        kubectl get replicaset shop
      options:
        - id: nothing
          say: It leaves the pod to crash
          right: true
          check: >-
            decisions('replicaset') == 0 && objects('pods', 'app=shop').size() == 4 &&
            objects('pods', 'app=shop').filter(p, ready(p)).size() == 3
          feedback: >-
            **It wants four and sees four.** This controller counts pods that exist, healthy or not.
            It reports that three are ready, and does no more. The restarts are the node's work.
        - id: replaces
          say: It deletes that pod, and makes another
          check: objects('pods', 'app=shop').size() == 4 && objects('pods', 'app=shop').exists(p, isNew(p))
          feedback: >-
            **It left the pod to crash.** A crashing pod still exists, so it wants four and sees four.
            The node keeps restarting the container, in the same pod.
        - id: adds
          say: It adds a fifth, so that four work
          check: objects('pods', 'app=shop').size() == 5
          feedback: >-
            **It added none.** `replicas` is a number of pods, not of healthy pods.
            It reports that three are ready, but it wants four and sees four.
        - id: repairs
          say: It puts the right image back
          check: objects('pods', 'app=shop').all(p, p.spec.containers[0].image == 'nginx:1.29')
          feedback: >-
            **The bad image stayed.** It uses its template only to make a new pod, and never compares an old one with it.
            It wants four and sees four.
    hints:
      - Play it yourself. What did you compare in each round?
      - You counted tiles. Did you ever look inside one?
      - A crashing pod is still a pod.

  - id: make-a-gap
    phase: try
    title: Give it a gap that it can see
    text: >-
      A controller fixes only the gap that it was written to measure, and this one measures a count.
      Use that to get `shop` back to four healthy pods.
    fresh: true
    board: {only: [ReplicaSet/shop]}
    goals:
      - say: shop has four pods, and all are healthy
        check: >-
          objects('pods', 'app=shop').size() == 4 &&
          objects('pods', 'app=shop').all(p, ready(p) && p.spec.containers[0].image == 'nginx:1.29')
        sees: string(objects('pods', 'app=shop').filter(p, ready(p) && p.spec.containers[0].image == 'nginx:1.29').size()) + ' healthy'
    done: >-
      **It saw three, and made a fourth from its template.** It never learnt why the pod went.
      To notice that a pod is sick, and know the cure, takes a controller written for that: an [[operator]].
    hints:
      - What is the one thing that this controller reacts to?
      - If it saw three pods, it would make a good one.
      - Press the bin on the pod that is crashing.
    solution: kubectl delete pod $(kubectl get pods | grep 0/1 | cut -d' ' -f1)
    alternatives:
      - kubectl delete pods -l app=shop
    mistakes:
      - kubectl scale replicaset shop --replicas=5
      - kubectl delete pod $(kubectl get pods | grep 1/1 | head -1 | cut -d' ' -f1)

  - id: recap
    phase: recap
    title: Look, compare, act
    text: |
      - News only tells a controller when to look.
      - Each [[reconcile]] starts from what exists now, so a missed or repeated message does no harm. This is called [[level-triggered]].
      - A controller closes only the gap that it measures.

      Every operator in this course is built on this loop.
    board: {only: [ReplicaSet/shop]}
    buttons:
      - id: compare
        label: Read the two numbers
        run: kubectl get rs shop -o custom-columns=WANT:.spec.replicas,SEE:.status.replicas
        optional: true
    remember:
      - {run: kubectl events --for replicaset/shop, does: See what a controller did about an object}
    deeper: |
      Kubernetes' own pages cover [controllers](https://kubernetes.io/docs/concepts/architecture/controller/) and
      [the ReplicaSet](https://kubernetes.io/docs/concepts/workloads/controllers/replicaset/).
      The news is a [watch](https://kubernetes.io/docs/reference/using-api/api-concepts/#efficient-detection-of-changes).

      On a real [kind](https://kind.sigs.k8s.io/) cluster, the built-in controllers all run in one pod.
      Move its file away to stop them, make three changes, and move it back:

      ```
      kind create cluster
      kubectl create deployment shop --image=nginx:1.29 --replicas=2
      kubectl rollout status deployment shop
      docker exec kind-control-plane mv /etc/kubernetes/manifests/kube-controller-manager.yaml /root/
      sleep 30
      kubectl scale deployment shop --replicas=6
      kubectl delete $(kubectl get pods -o name | head -1)
      kubectl scale deployment shop --replicas=4
      docker exec kind-control-plane mv /root/kube-controller-manager.yaml /etc/kubernetes/manifests/
      kubectl get pods --watch
      ```

      There are never six pods.

review:
  - id: missed-changes
    step: hand-back
    ask: A ReplicaSet has 3 pods. While its controller is down, `replicas` goes to 10 and then back to 3. What does the controller do when it starts?
    right: It leaves the pods alone
    wrong: [It adds 7 pods and then removes 7, It removes pods because the last change was downwards]
    why: It reads what is stored now. It wants three and sees three.
  - id: crashing-pod
    step: crashing-pod
    ask: One of a ReplicaSet's three pods is in CrashLoopBackOff. What does the ReplicaSet controller do?
    right: It keeps the same three pods
    wrong: [It replaces the crashing pod, It adds a fourth pod until that one recovers]
    why: It counts the pods that exist, and a crashing pod is one of them.
  - id: told-twice
    step: bad-news
    ask: A controller hears twice that the same pod was deleted. Why does it not make two new pods?
    right: The news only makes it look. The second time, it counts and finds no gap.
