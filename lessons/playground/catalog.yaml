- name: Database
  about: The smallest operator, and the lab's own. It runs a database server.
  adds: [Database]
  install:
    - kubectl apply -f https://oplab.example/database/crds.yaml -f https://oplab.example/database/operator.yaml
  try:
    - kubectl apply -f https://oplab.example/database/sample.yaml
    - kubectl wait --for=condition=Ready database/orders

- name: Flight
  about: The lab's own. It books seats outside the cluster, and a finalizer cancels them.
  adds: [FlightTicket]
  install:
    - kubectl apply -f https://oplab.example/flight/crds.yaml -f https://oplab.example/flight/operator.yaml
  try:
    - kubectl apply -f https://oplab.example/flight/sample.yaml
    - curl https://oplab.example/flight/bookings

- name: cert-manager
  about: Issues TLS certificates into Secrets, and renews them.
  adds: [Certificate, CertificateRequest, Issuer, ClusterIssuer]
  install:
    - helm repo add jetstack https://charts.jetstack.io
    - helm install cert-manager jetstack/cert-manager -n cert-manager --create-namespace --set crds.enabled=true
  try:
    - kubectl apply -f https://oplab.example/cert-manager/sample.yaml
    - kubectl wait --for=condition=Ready certificate/web

- name: CloudNativePG
  about: Runs PostgreSQL, with failover, upgrades and backups.
  adds: [Cluster, Backup, ScheduledBackup]
  install:
    - kubectl apply --server-side -f https://raw.githubusercontent.com/cloudnative-pg/cloudnative-pg/release-1.30/releases/cnpg-1.30.0.yaml
    - kubectl rollout status deployment -n cnpg-system cnpg-controller-manager
  try:
    - kubectl apply -f https://oplab.example/cloudnative-pg/sample.yaml
    - kubectl wait --for=condition=Ready cluster/cluster-example --timeout=2m

- name: OLM
  about: Installs and upgrades other operators, from OperatorHub.
  adds: [Subscription, InstallPlan, ClusterServiceVersion, OperatorGroup, CatalogSource]
  install:
    - curl -sL https://github.com/operator-framework/operator-lifecycle-manager/releases/download/v0.32.0/install.sh | bash -s v0.32.0
  try:
    - kubectl get packagemanifests

- name: etcd
  about: Runs etcd, with backup and restore. Install OLM first. The public bundle no longer installs; this is a repaired one.
  adds: [EtcdCluster, EtcdBackup, EtcdRestore]
  install:
    - kubectl create -f https://operatorhub.io/install/etcd.yaml
    - kubectl wait -n my-etcd --for=create deployment/etcd-operator
  try:
    - kubectl apply -n my-etcd -f https://oplab.example/etcd/sample.yaml

- name: Argo CD
  about: Keeps a cluster like a folder in Git.
  adds: [Application, AppProject, ApplicationSet]
  install:
    - kubectl create namespace argocd
    - kubectl apply -n argocd --server-side --force-conflicts -f https://raw.githubusercontent.com/argoproj/argo-cd/stable/manifests/install.yaml
  try:
    - kubectl apply -f https://oplab.example/argo-cd/sample.yaml
    - kubectl patch app guestbook -n argocd --type=merge -p '{"operation":{"sync":{}}}'

- name: Prometheus Operator
  about: Runs Prometheus, and turns ServiceMonitors into its configuration.
  adds: [Prometheus, ServiceMonitor]
  install:
    - kubectl create -f https://github.com/prometheus-operator/prometheus-operator/releases/download/v0.93.0/bundle.yaml
  try:
    - kubectl apply -f https://oplab.example/prometheus/sample.yaml
    - kubectl wait --for=condition=Available prometheus/main

- name: Grafana
  about: Runs Grafana, and gives it the dashboards that select it.
  adds: [Grafana, GrafanaDashboard]
  install:
    - helm upgrade -i grafana-operator oci://ghcr.io/grafana/helm-charts/grafana-operator --version 5.24.0
  try:
    - kubectl apply -f https://oplab.example/grafana/sample.yaml
    - kubectl wait --for=condition=DashboardSynchronized grafanadashboard/sales

- name: MySQL
  about: Runs a group of MySQL servers, with a router in front.
  adds: [InnoDBCluster]
  install:
    - kubectl apply -f https://raw.githubusercontent.com/mysql/mysql-operator/9.1.0-2.2.2/deploy/deploy-crds.yaml
    - kubectl apply -f https://raw.githubusercontent.com/mysql/mysql-operator/9.1.0-2.2.2/deploy/deploy-operator.yaml
  try:
    - kubectl apply -f https://oplab.example/mysql/sample.yaml

- name: Istio (Sail)
  about: Installs the Istio service mesh, which adds a proxy to pods.
  adds: [Istio, IstioRevision, VirtualService]
  install:
    - helm repo add sail-operator https://istio-ecosystem.github.io/sail-operator
    - helm install sail-operator sail-operator/sail-operator -n sail-operator --create-namespace
  try:
    - kubectl apply -f https://oplab.example/sail/sample.yaml

- name: Calico
  about: Installs a cluster's network. Its pods route nothing here.
  adds: [Installation, TigeraStatus, IPPool]
  install:
    - kubectl create -f https://raw.githubusercontent.com/projectcalico/calico/v3.32.1/manifests/v1_crd_projectcalico_org.yaml
    - kubectl create -f https://raw.githubusercontent.com/projectcalico/calico/v3.32.1/manifests/tigera-operator.yaml
  try:
    - kubectl create -f https://raw.githubusercontent.com/projectcalico/calico/v3.32.1/manifests/custom-resources.yaml
    - kubectl get tigerastatus

- name: Greeting (write your own)
  about: A script of twenty lines. Change it, or copy it for a kind of your own.
  adds: [Greeting]
  install:
    - kubectl apply -f https://oplab.example/greeting/crds.yaml -f https://oplab.example/greeting/operator.yaml
  try:
    - kubectl apply -f https://oplab.example/greeting/sample.yaml
    - kubectl wait --for=condition=Ready greeting/hello
    - curl -O https://oplab.example/greeting/greeting.star
