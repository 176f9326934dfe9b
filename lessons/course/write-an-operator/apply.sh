kubectl create configmap flight-operator -n flight-system --from-file=operator.star=flight.star --dry-run=client -o yaml | kubectl apply -f -
