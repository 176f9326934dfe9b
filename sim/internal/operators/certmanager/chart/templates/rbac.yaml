{{- if .Values.global.rbac.create }}
{{- $name := include "fullname" . }}{{ $leases := .Values.global.leaderElection.namespace }}
{{- $events := "core events create,patch" }}{{ $secrets := "core secrets read,create,update,patch,delete" }}
{{- range list "issuers" "clusterissuers" }}
{{- include "grant" (list $ "controller" (print "-controller-" .) "" (printf "cert-manager.io %s,%s/status update,patch" . .) (printf "cert-manager.io %s read" .) $secrets $events) }}
{{- end }}
{{- include "grant" (list . "controller" "-controller-certificates" ""
  "cert-manager.io certificates,certificates/status,certificaterequests,certificaterequests/status update,patch"
  "cert-manager.io certificates,certificaterequests,clusterissuers,issuers read"
  "cert-manager.io certificates/finalizers,certificaterequests/finalizers update"
  "acme.cert-manager.io orders read,create,delete" $secrets $events) }}
{{- include "grant" (list . "controller" "-controller-ingress-shim" ""
  "cert-manager.io certificates,certificaterequests create,update,delete"
  "cert-manager.io certificates,certificaterequests,clusterissuers,issuers read"
  "networking.k8s.io ingresses read" "networking.k8s.io ingresses/finalizers update" "gateway.networking.k8s.io gateways,httproutes read" $events) }}
{{- include "grant" (list . "controller" "-controller-orders" ""
  "acme.cert-manager.io orders,orders/status update,patch" "acme.cert-manager.io orders,challenges read"
  "acme.cert-manager.io challenges create,delete" "cert-manager.io clusterissuers,issuers read" "core secrets read" $events) }}
{{- include "grant" (list . "controller" "-controller-challenges" ""
  "acme.cert-manager.io challenges,challenges/status read,update,patch" "cert-manager.io clusterissuers,issuers read"
  "core pods,services read,create,delete" "networking.k8s.io ingresses read,create,update,delete" "core secrets read" $events) }}
{{- include "grant" (list . "controller" "-controller-approve:cert-manager-io" ""
  "cert-manager.io signers approve issuers.cert-manager.io/* clusterissuers.cert-manager.io/*") }}
{{- include "grant" (list . "controller" "-controller-certificatesigningrequests" ""
  "certificates.k8s.io certificatesigningrequests,certificatesigningrequests/status read,update,patch"
  "certificates.k8s.io signers sign issuers.cert-manager.io/* clusterissuers.cert-manager.io/*" "authorization.k8s.io subjectaccessreviews create") }}
{{- include "grant" (list . "controller" ":leaderelection" $leases
  "coordination.k8s.io leases get,update,patch cert-manager-controller" "coordination.k8s.io leases create") }}

{{- if .Values.cainjector.enabled }}
{{- include "grant" (list . "cainjector" "-cainjector" "" "cert-manager.io certificates read" "core secrets read" $events
  "admissionregistration.k8s.io validatingwebhookconfigurations,mutatingwebhookconfigurations read,update,patch"
  "apiregistration.k8s.io apiservices read,update,patch" "apiextensions.k8s.io customresourcedefinitions read,update,patch") }}
{{- include "grant" (list . "cainjector" "-cainjector:leaderelection" $leases
  "coordination.k8s.io leases get,update,patch cert-manager-cainjector-leader-election" "coordination.k8s.io leases create") }}
{{- end }}

{{- include "grant" (list . "webhook" "-webhook:subjectaccessreviews" "" "authorization.k8s.io subjectaccessreviews create") }}
{{- include "grant" (list . "webhook" "-webhook:dynamic-serving" .Release.Namespace (printf "core secrets read,update %s-webhook-ca" $name) "core secrets create") }}

{{- range $role, $into := dict "view" (list "view" "edit" "admin") "edit" (list "edit" "admin") "cluster-view" (list "cluster-reader") }}
{{- include "head" (list $ "controller" "rbac.authorization.k8s.io/v1" "ClusterRole" (print $name "-" $role) "") }}
    {{- range $into }}
    rbac.authorization.k8s.io/aggregate-to-{{ . }}: "true"
    {{- end }}
{{- $verbs := ternary "create,delete,deletecollection,patch,update" "read" (eq $role "edit") }}
{{- include "rules" (ternary (list "cert-manager.io clusterissuers read")
  (list (print "cert-manager.io certificates,certificaterequests,issuers " $verbs) (print "acme.cert-manager.io challenges,orders " $verbs)) (eq $role "cluster-view")) }}
{{- end }}
{{- end }}
