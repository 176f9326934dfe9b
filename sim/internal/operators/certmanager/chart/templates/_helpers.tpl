{{- define "fullname" }}{{ ternary .Release.Name (print .Release.Name "-cert-manager") (contains "cert-manager" .Release.Name) }}{{ end }}

{{- /* These take a list: the chart's context, and a component. */}}
{{- define "selector" }}
{{- $component := index . 1 -}}
app.kubernetes.io/name: {{ ternary "cert-manager" $component (has $component (list "controller" "crds")) }}
app.kubernetes.io/instance: {{ (first .).Release.Name }}
app.kubernetes.io/component: {{ $component }}
{{- end }}

{{- define "labels" }}
{{- $ := first . -}}
app: {{ ternary "cert-manager" (index . 1) (has (index . 1) (list "controller" "crds")) }}
{{ include "selector" . }}
app.kubernetes.io/version: {{ $.Chart.AppVersion }}
{{- with $.Release.Service }}
app.kubernetes.io/managed-by: {{ . }}
helm.sh/chart: cert-manager-{{ $.Chart.Version }}
{{- end }}
{{- end }}

{{- define "image" }}{{ (first .).Values.imageRegistry }}/{{ (first .).Values.imageNamespace }}/cert-manager-{{ index . 1 }}{{ end }}

{{- /* The list goes on with the object's apiVersion, kind, name and namespace. */}}
{{- define "head" }}
---
apiVersion: {{ index . 2 }}
kind: {{ index . 3 }}
metadata:
  name: {{ index . 4 }}
  {{- with index . 5 }}
  namespace: {{ . }}
  {{- end }}
  labels:
    {{- include "labels" . | nindent 4 }}
{{- end }}

{{- define "crd" }}
{{- include "head" (list (first .) "crds" "apiextensions.k8s.io/v1" "CustomResourceDefinition" (last .) "") }}
{{- if (first .).Values.crds.keep }}
  annotations:
    helm.sh/resource-policy: keep
{{- end }}
{{- end }}

{{- define "account" }}{{ include "fullname" (first .) }}{{ if ne (index . 1) "controller" }}-{{ index . 1 }}{{ end }}{{ end }}

{{- define "security" -}}
nodeSelector:
  kubernetes.io/os: linux
securityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
{{- end }}

{{- define "confined" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
{{- end }}

{{- define "hook" }}
  annotations:
    helm.sh/hook: post-install
    helm.sh/hook-weight: "{{ . }}"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}

{{- /* A role and its binding. The list goes on with their name, their namespace if any, and rules as "GROUP RESOURCES VERBS". */}}
{{- define "grant" }}
{{- $ := first . }}{{ $component := index . 1 }}{{ $name := print (include "fullname" $) (index . 2) }}{{ $namespace := index . 3 }}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) }}{{ $isHook := eq $component "startupapicheck" }}
{{- include "head" (list $ $component "rbac.authorization.k8s.io/v1" $kind $name $namespace) }}
{{- if $isHook }}{{ include "hook" -5 }}{{ end }}
{{- include "rules" (slice . 4) }}
{{- include "head" (list $ $component "rbac.authorization.k8s.io/v1" (print $kind "Binding") $name $namespace) }}
{{- if $isHook }}{{ include "hook" -5 }}{{ end }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "account" . }}
    namespace: {{ $.Release.Namespace }}
{{- end }}

{{- define "rules" }}
rules:
  {{- range . }}{{ $parts := splitList " " . }}
  - apiGroups: [{{ first $parts | trimPrefix "core" | quote }}]
    resources: [{{ index $parts 1 | replace "," ", " }}]
    verbs: [{{ index $parts 2 | replace "read" "get,list,watch" | replace "," ", " }}]
    {{- if gt (len $parts) 3 }}
    resourceNames: {{ slice $parts 3 | toJson }}
    {{- end }}
  {{- end }}
{{- end }}
