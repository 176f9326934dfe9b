chapters:
  - title: Field work
    emblem: crd
    lessons: [kite-lab, sampler]
