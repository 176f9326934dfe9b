status:
  conditions:
    - type: Ready
      status: "True"
