#!/usr/bin/env bash
# Installs OLM: its CRDs first, then OLM itself, and then waits until all of it is up.
set -e

if [[ $# -lt 1 ]]; then
  echo "Usage: install.sh version"
  echo "The lab has v0.32.0."
  exit 1
fi
release=https://github.com/operator-framework/operator-lifecycle-manager/releases/download/$1

if kubectl get deployment olm-operator -n olm >/dev/null 2>&1; then
  echo "OLM is already installed in olm namespace. Exiting..."
  exit 1
fi

kubectl create -f "$release/crds.yaml"
kubectl wait --for=condition=Established -f "$release/crds.yaml"
kubectl create -f "$release/olm.yaml"
kubectl rollout status -n olm deployment/olm-operator
kubectl rollout status -n olm deployment/catalog-operator

seen=
for try in $(seq 30); do
  phase=$(kubectl get csv packageserver -n olm -o jsonpath='{.status.phase}')
  if [[ $phase != "$seen" ]]; then
    echo "Package server phase: $phase"
    seen=$phase
  fi
  if [[ $phase == Succeeded ]]; then
    kubectl rollout status -n olm deployment/packageserver
    exit
  fi
  sleep 10
done
echo 'CSV "packageserver" failed to reach phase succeeded'
exit 1
