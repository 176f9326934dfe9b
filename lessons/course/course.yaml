chapters:
  - title: The loop
    idea: Compare, act, repeat.
    emblem: loop
    lessons: [tour]
