{{- $in := .}}{{$rbac := "rbac.authorization.k8s.io/v1"}}
{{- $all := list "application-controller applicationset-controller dex-server notifications-controller redis repo-server server"}}
{{- $withRoles := list "application-controller applicationset-controller dex-server notifications-controller redis server"}}
{{- $clusterWide := list "application-controller applicationset-controller server"}}
{{- range $all}}
---
{{object "v1" "ServiceAccount" $in (print "argocd-" .)}}
{{- end}}
{{- range $withRoles}}
---
{{object $rbac "Role" $in (print "argocd-" .)}}
rules:
  {{- if eq . "application-controller" "applicationset-controller" "server"}}
  {{rule "argoproj.io" "applications applicationsets appprojects" "write"}}
  {{rule "" "events" "create list patch"}}
  {{- end}}
  {{rule "" "configmaps secrets" (or (and (eq . "server") "write") "read")}}
{{- end}}
{{- range $clusterWide}}
---
{{object $rbac "ClusterRole" "" (print "argocd-" .)}}
rules:
  {{- if eq . "application-controller"}}
  {{rule "*" "*" "*"}}
  {{- else}}
  {{rule "argoproj.io" "applications applicationsets" "read"}}
  {{- end}}
{{- end}}
{{- range $withRoles}}{{$name := print "argocd-" .}}
---
{{bind "Role" $in $name $name (print "/" $name)}}
{{- end}}
{{- range $clusterWide}}{{$name := print "argocd-" .}}
---
{{bind "ClusterRole" "" $name $name (print "argocd/" $name)}}
{{- end}}
{{- range list "cm cmd-params-cm gpg-keys-cm notifications-cm rbac-cm ssh-known-hosts-cm tls-certs-cm"}}
---
{{object "v1" "ConfigMap" $in (print "argocd-" .)}}
{{- end}}
{{- range list "notifications-secret secret"}}
---
{{object "v1" "Secret" $in (print "argocd-" .)}}
{{- end}}
{{- template "service" list (print "applicationset-controller applicationset-controller 7000,8080 " $in)}}
{{- template "service" list (print "dex-server dex-server 5556,5557,5558 " $in)}}
{{- template "service" list (print "metrics application-controller 8082 " $in)}}
{{- template "service" list (print "notifications-controller-metrics notifications-controller 9001 " $in)}}
{{- template "service" list (print "redis redis 6379 " $in)}}
{{- template "service" list (print "repo-server repo-server 8081,8084 " $in)}}
{{- template "service" list (print "server server 80,443 " $in)}}
{{- template "service" list (print "server-metrics server 8083 " $in)}}
{{- range list "applicationset-controller dex-server notifications-controller redis repo-server server application-controller"}}{{$name := print "argocd-" .}}
---
{{object "apps/v1" (or (and (eq . "application-controller") "StatefulSet") "Deployment") $in $name}}
  labels:
    app.kubernetes.io/name: {{$name}}
    app.kubernetes.io/part-of: argocd
spec:
  {{pods (print "app.kubernetes.io/name: " $name)}}
      serviceAccountName: {{$name}}
      {{- if eq . "dex-server" "repo-server" "redis"}}
      initContainers:
        - name: {{if eq . "redis"}}secret-init{{else}}copyutil{{end}}
          image: quay.io/argoproj/argocd:v3.5.1
      {{- end}}
      containers:
        {{- if eq . "redis"}}
        - name: redis
          image: public.ecr.aws/docker/library/redis:8.2.3-alpine
        {{- else if eq . "dex-server"}}
        - name: dex
          image: ghcr.io/dexidp/dex:v2.45.0
        {{- else}}
        - name: {{$name}}
          image: quay.io/argoproj/argocd:v3.5.1
          {{- /* The lab has a program only for these two commands, and would warn of any other. */}}
          {{- if eq . "application-controller" "server"}}
          args: [/usr/local/bin/{{$name}}]
          {{- end}}
        {{- end}}
{{- end}}

{{- /* It takes the Service's name, its pods' name, its ports, and its namespace if any. */}}
{{- define "service"}}{{$in := ""}}{{range slice . 3}}{{$in = .}}{{end}}
---
{{object "v1" "Service" $in (print "argocd-" (index . 0))}}
spec:
  selector:
    app.kubernetes.io/name: argocd-{{index . 1}}
  ports:
    {{- range list (index . 2)}}
    - {name: port-{{.}}, port: {{.}}}
    {{- end}}
{{- end}}
