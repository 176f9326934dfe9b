chapters:
  - title: The loop
    idea: Compare, act, repeat.
    emblem: loop
    lessons: [tour, be-the-controller, who-owns-what]
  - title: New kinds
    idea: A CRD adds a kind, and nothing else.
    emblem: crd
    lessons: [a-custom-api, follow-a-request, write-a-crd, schemas-say-no, stored-is-not-running]
  - title: Operators
    idea: Give the new kind its own loop.
    emblem: operator
    lessons: [a-controller-is-a-pod, install-in-order, lose-the-primary, back-up-and-restore, status-and-finalizers, write-an-operator]
  - title: Field work
    idea: A terminal, and operators that you will meet at work.
    emblem: terminal
    lessons: [install-with-helm, a-strange-schema, the-silent-resource, operatorhub-and-olm, the-same-loop, remove-it-safely]
