- group: example.com
  version: v1
  kinds:
    - kind: Greeting
      about: A line of text, kept in a ConfigMap of the same name. This kind exists only in the lab.
      columns: |
        Text: .spec.text
        Ready: [Ready].status
        Age
      fields: |
        spec*: The greeting that you want.
          text*: What it says.
        status: What the operator last saw.
          observedGeneration int: The metadata.generation that the operator last acted on.
          conditions [] @condition: Ready says whether the ConfigMap has the text.
