- group: argoproj.io
  version: v1alpha1
  shapes:
    source: |
      repoURL*: The Git repository. The lab has https://github.com/argoproj/argocd-example-apps.git and https://oplab.example/git/shop.git.
      path: The folder in it, such as guestbook, helm-guestbook, kustomize-guestbook or shop.
      targetRevision: A branch, a tag or a commit. The default is HEAD.
      chart ~: A Helm chart's name, if repoURL is a chart repository.
      ref ~: A name by which another source can use this one's files.
      name: A name for people.
      helm: How to render a chart.
        releaseName: The release's name, in place of the Application's.
        valueFiles []: Files of values, in the repository.
        values: Values, as text.
        valuesObject open: Values, as YAML.
        parameters []: Single values, as with helm --set.
          name: The value's path.
          value: The value.
          forceString bool: Whether it stays a string, whatever it looks like.
        skipCrds bool: Whether to leave out the chart's crds folder.
        ignoreMissingValueFiles bool: Whether a file of values may be missing.
        = apiVersions kubeVersion namespace passCredentials skipSchemaValidation skipTests version
        ~ fileParameters
      kustomize: What to change in a kustomization.
        namePrefix: Goes before each name.
        nameSuffix: Goes after each name.
        images []: Images to change, each as NAME:TAG or NAME=OTHER:TAG.
        commonLabels map: Labels for every object.
        commonAnnotations map: Annotations for every object.
        namespace: The namespace for every object.
        replicas []: Numbers of replicas to change.
          name*: The Deployment.
          count* intstr: Its replicas.
        = apiVersions forceCommonAnnotations forceCommonLabels kubeVersion
        ~ commonAnnotationsEnvsubst components ignoreMissingComponents labelIncludeTemplates labelWithoutSelector patches version
      directory: Which plain files to read.
        recurse bool: Whether to read the folders below.
        include ~: A pattern for the files to read.
        exclude ~: A pattern for the files to skip.
        ~ jsonnet
      ~ plugin tagPrefix
    destination: |
      server: The cluster's address. https://kubernetes.default.svc is the one that Argo CD runs in.
      name: The cluster's name, in place of its address. That one is called in-cluster.
      namespace: The namespace for objects that name none.
    spec: |
      project*: The AppProject that says what it may read and where it may deploy. There is one called default.
      source @source: Where the objects come from.
      sources [] @source ~: Several sources, in place of one.
      destination* @destination: Where they go.
      syncPolicy: When and how to sync. With none, Argo CD only reports.
        automated: Sync each new revision without being asked.
          enabled bool: Set it to false to pause that.
          prune bool: Also delete what Git no longer has.
          selfHeal bool: Also undo changes that are made in the cluster.
          allowEmpty bool: Prune even when that leaves nothing.
        syncOptions [] ~(Delete=confirm|Delete=false|FailOnSharedResource=true|Force=true|Prune=confirm|Prune=false|PruneLast=true|PrunePropagationPolicy=orphan|Replace=true|RespectIgnoreDifferences=true|ServerSideApply=true): Switches, such as CreateNamespace=true.
        ~ managedNamespaceMetadata retry
      revisionHistoryLimit int: How many entries to keep in status.history. The default is 10.
      = info
      ~ ignoreDifferences sourceHydrator
    operation: |
      initiatedBy open: Who asked for it.
      sync: A sync.
        prune bool: Whether to delete what Git no longer has.
        revision: The revision to sync to, in place of the spec's targetRevision.
        autoHealAttemptsCount int: How many self-heals there have been in a row.
        dryRun bool: Whether to check the manifests and change nothing.
        ~ manifests resources revisions source sources syncOptions
        syncStrategy: How to apply the objects.
          apply @strategy: Without hooks.
          hook @strategy: With hooks, of which the lab's repositories have none.
      = info
      ~ retry
    strategy: |
      force bool ~(true): Whether to delete and create an object that cannot be patched.
    kindPattern: |
      group*: A pattern for the API group.
      kind*: A pattern for the kind.
      ~ name
    template: |
      metadata* open: The metadata of each Application.
      spec* @spec: The spec of each Application.
    generator: |
      template @template: Replaces parts of the ApplicationSet's template.
      ~ elements selector values repoURL revision directories files configMapRef labelSelector name github gitlab input requeueAfterSeconds
    generators: |
      clusterDecisionResource @generator: One for each cluster that another controller has chosen.
      clusters @generator: One for each cluster that Argo CD knows.
      git @generator: One for each folder or file in a repository.
      list @generator: One for each element of a list.
      plugin @generator: One for each answer of a plugin.
      pullRequest @generator: One for each open pull request.
      scmProvider @generator: One for each repository of an organization.
      ~ selector
    combination: |
      generators* [] @generators: The generators to combine.
      template @template: Replaces parts of the ApplicationSet's template.
      ~ mergeKeys
  kinds:
    - kind: Application
      about: A folder in Git, and the place in a cluster that should look like it.
      short: [app, apps]
      ignoredAnnotations: [argocd.argoproj.io/compare-options, argocd.argoproj.io/hydrate, argocd.argoproj.io/skip-reconcile, notifications.argoproj.io/*]
      noStatus: true
      columns: |
        Sync Status: .status.sync.status
        Health Status: .status.health.status
        Revision: wide .status.sync.revision
        Project: wide .spec.project
      fields: |
        spec* @spec: What to deploy, and where.
        operation @operation: A request to act. Write {"sync":{}} here to sync once.
        status: What the controller last saw.
          sync: Whether the cluster matches Git.
            status*: Synced, OutOfSync or Unknown.
            revision: The commit that it was compared with.
          health: Whether the objects work.
            status: Healthy, Progressing, Degraded, Missing or Unknown.
          sourceType: Directory, Helm or Kustomize.
          resources [] open: Each object, and whether it matches.
          conditions []: What is wrong.
            type*: Such as ComparisonError or InvalidSpecError.
            message*: The details.
          operationState open: How the latest sync went.
          history [] open: The latest revisions that were deployed.
    - kind: ApplicationSet
      about: Makes many Applications from one template. Each generator may have a template too, which is why this CRD is so large.
      short: [appset, appsets]
      idle: true
      fields: |
        spec*: What to make.
          generators* [] @generators: What to make an Application for.
            matrix @combination: One for each combination of two generators.
            merge @combination: One for each key that several generators share.
          template* @template: The Application to make.
          ~ applyNestedSelectors goTemplate goTemplateOptions ignoreApplicationDifferences preservedFields strategy syncPolicy templatePatch
        status open: What its controller would report.
    - kind: AppProject
      about: Limits on where a set of Applications may read from and deploy to.
      short: [appproj, appprojs]
      noStatus: true
      fields: |
        spec*: The limits.
          description: A note for people.
          sourceRepos []: Patterns for the repositories that are allowed. Only ** matches a slash, and a pattern that starts with ! denies.
          destinations [] @destination: Patterns for the places that are allowed. A pattern that starts with ! denies.
          clusterResourceWhitelist [] @kindPattern: The kinds without a namespace that are allowed. Left out, none is.
          clusterResourceBlacklist [] @kindPattern: The kinds without a namespace that are denied.
          namespaceResourceWhitelist [] @kindPattern: The kinds with a namespace that are allowed. Left out, all are.
          namespaceResourceBlacklist [] @kindPattern: The kinds with a namespace that are denied.
          = roles
          ~ destinationServiceAccounts orphanedResources permitOnlyProjectScopedClusters signatureKeys sourceIntegrity sourceNamespaces syncWindows
    - kind: ArgoCD
      versions: [v1beta1]
      about: One installation of Argo CD, which the Argo CD operator makes in this namespace.
      fields: |
        spec open: Its settings. The lab stores them, and always installs the same four parts.
          ~ applicationSet controller ha image rbac redis repo server sso version
        status: What the operator last saw.
          phase: Pending or Available.
