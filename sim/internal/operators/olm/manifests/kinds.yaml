- group: operators.coreos.com
  version: v1alpha1
  categories: [olm]
  shapes:
    owned: |
      owned []: Those that it brings.
        name*: The resource's name.
        group: Its API group.
        version*: Its version.
        kind*: Its kind.
        deploymentName: The Deployment that serves it.
        ~ containerPort
        = description displayName resources specDescriptors statusDescriptors
      ~ required
    permission: |
      serviceAccountName*: Who needs them.
      rules* [] open: The rules, as in a Role.
  kinds:
    - kind: CatalogSource
      about: A catalog of operators that can be subscribed to. One in the olm namespace serves the whole cluster.
      short: [catsrc]
      columns: |
        Display: .spec.displayName
        Type: .spec.sourceType
        Publisher: .spec.publisher
        Age
      fields: |
        spec*: Where the catalog is.
          sourceType* ~(configmap|internal): How it is served. Use grpc.
          image: The image that holds it. In the lab, any but OperatorHub's is empty.
          displayName: Its name for people.
          publisher: Who makes it.
          ~ address grpcPodConfig priority secrets
          = updateStrategy
        status: What catalog-operator last saw.
          connectionState: Whether it answers.
            address: Where it is asked.
            lastObservedState: READY, if it does.
    - kind: ClusterServiceVersion
      about: One version of one operator, with what it needs and how to run it. Deleting it removes the operator, but not its CRDs.
      short: [csv, csvs]
      ignoredAnnotations: [olm.skipRange]
      columns: |
        Display: .spec.displayName
        Version: .spec.version
        Replaces: .spec.replaces
        Phase: .status.phase
      fields: |
        spec*: The operator.
          displayName*: Its name for people.
          description: What it does.
          version: Its version.
          replaces: The ClusterServiceVersion that it upgrades.
          installModes []: Which sets of namespaces it can watch.
            type*: OwnNamespace, SingleNamespace, MultiNamespace or AllNamespaces.
            supported* bool: Whether it can.
          customresourcedefinitions @owned: Its CRDs.
          apiservicedefinitions @owned: The APIs that it serves itself.
          webhookdefinitions [] open: Its admission webhooks. OLM gives them a Service and a certificate.
            type ~(ConversionWebhook): ValidatingAdmissionWebhook, MutatingAdmissionWebhook or ConversionWebhook.
            generateName: The webhook's name.
            deploymentName: The Deployment that serves it.
            webhookPath: The path that is called.
            failurePolicy: Fail or Ignore.
            rules [] open: The requests that it is called for.
            ~ containerPort conversionCRDs matchPolicy objectSelector reinvocationPolicy targetPort timeoutSeconds
            = admissionReviewVersions sideEffects
          install*: How to run it.
            strategy*: Always deployment.
            spec: What to create.
              deployments []: Its Deployments.
                name*: The Deployment's name.
                spec* open: The Deployment's spec.
              permissions [] @permission: What it may do in its own namespace.
              clusterPermissions [] @permission: What it may do everywhere.
          ~ minKubeVersion skips
          = icon keywords labels links maintainers maturity provider relatedImages selector
        status: How far olm-operator has come with it.
          phase: Pending, InstallReady, Installing and then Succeeded; or Failed, Replacing or Deleting.
          reason: Why, in one word.
          message: Why, for people.
          lastTransitionTime time: When the phase last changed.
    - kind: InstallPlan
      about: The objects that one version of an operator needs. They are created once it is approved.
      short: [ip]
      columns: |
        CSV: .spec.clusterServiceVersionNames[0]
        Approval: .spec.approval
        Approved: boolean .spec.approved
      fields: |
        spec*: What is to be installed.
          clusterServiceVersionNames* []: The versions.
          approval*: Automatic or Manual.
          approved* bool: Set this to true to let a Manual plan run.
        status: How far it has come.
          phase: RequiresApproval, Installing, Complete or Failed.
          message: Why it failed.
          startTime time: When it began to run.
          plan []: A step for each object.
            resolving*: The version that needs it.
            resource* open: The object's group, version, kind and name.
            status*: Unknown until it runs, and then Created or Present.
    - kind: OLMConfig
      about: OLM's own settings.
      versions: [v1]
      cluster: true
      fields: |
        spec: The settings. The lab always uses the defaults.
          ~ features
        status open: The real OLM reports its settings here. The lab does not.
    - {kind: OperatorCondition, versions: [v2, v1], short: [condition], about: "What an operator tells OLM, such as that it must not be upgraded now."}
    - kind: OperatorGroup
      about: Which namespaces the operators of this namespace watch. A namespace needs exactly one before anything installs there.
      versions: [v1, v1alpha2]
      short: [og]
      fields: |
        spec: The namespaces. With neither field, it is all of them.
          targetNamespaces []: Their names.
          selector @selector: Their labels.
          ~ serviceAccountName staticProvidedAPIs upgradeStrategy
        status: What that comes to.
          namespaces []: The names, or one empty name for all.
    - kind: Operator
      about: A name, PACKAGE.NAMESPACE, for the parts of one installed operator. It comes back while any part has its label.
      versions: [v1]
      cluster: true
      fields: |
        spec open: It has no settings.
        status open: The real OLM lists the parts here. The lab does not.
    - kind: Subscription
      about: A wish for an operator from a catalog, and for its upgrades. Deleting it leaves the operator running.
      short: [sub, subs]
      columns: |
        Package: .spec.name
        Source: .spec.source
        Channel: .spec.channel
      fields: |
        spec*: What you want.
          name*: The package. kubectl get packagemanifests lists them.
          source*: The CatalogSource.
          sourceNamespace*: That CatalogSource's namespace.
          channel: The line of versions to follow. Each package has a default.
          startingCSV: The version to begin with, in place of the newest.
          installPlanApproval: Automatic, or Manual to approve each InstallPlan yourself.
          ~ config
        status: What catalog-operator last saw.
          state: UpgradePending or AtLatestKnown. It says nothing of the operator's health.
          currentCSV: The version that it is heading for.
          installedCSV: The version that exists.
          installPlanRef open: The latest InstallPlan.
          conditions [] @condition: What holds it up, such as ResolutionFailed.
