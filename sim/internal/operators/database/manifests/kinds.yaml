- group: example.com
  version: v1
  kinds:
    - kind: Database
      about: A database server for an application. This kind exists only in the lab.
      short: [db]
      columns: |
        Engine: .spec.engine
        Replicas: integer .spec.replicas
        Ready: [Ready].status
        Age
      fields: |
        spec*: The database that you want.
          engine* (postgres|mysql): Which server to run.
          replicas int32 =1 >=1 <=9: How many pods run it.
        status: What the operator last saw.
          observedGeneration int: The metadata.generation that the operator last acted on.
          readyReplicas int32: How many pods are ready.
          conditions [] @condition: Ready says whether all of them are.
