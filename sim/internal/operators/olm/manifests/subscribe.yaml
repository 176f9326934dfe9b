{{- $channel := index .Channels 0}}{{$own := print "my-" .Name}}{{$namespace := "operators"}}
{{- if $channel.Local}}{{$namespace = $own}}
{{namespace $own}}
---
{{object "operators.coreos.com/v1" "OperatorGroup" $own "operatorgroup"}}
spec:
  targetNamespaces:
    - {{$own}}
---
{{- end}}
{{object "operators.coreos.com/v1alpha1" "Subscription" $namespace $own}}
spec:
  channel: {{$channel.Name}}
  name: {{.Name}}
  source: operatorhubio-catalog
  sourceNamespace: olm
