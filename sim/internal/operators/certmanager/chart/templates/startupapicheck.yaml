{{- if .Values.startupapicheck.enabled }}
{{- $this := list . "startupapicheck" }}{{ $own := include "account" $this }}
{{- include "head" (concat $this (list "v1" "ServiceAccount" $own .Release.Namespace)) }}
{{- include "hook" -5 }}
{{- if .Values.global.rbac.create }}
{{- include "grant" (concat $this (list "-startupapicheck:create-cert" .Release.Namespace "cert-manager.io certificaterequests create")) }}
{{- end }}
{{- include "head" (concat $this (list "batch/v1" "Job" $own .Release.Namespace)) }}
{{- include "hook" 1 }}
spec:
  backoffLimit: 4
  template:
    metadata:
      labels:
        {{- include "labels" $this | nindent 8 }}
    spec:
      restartPolicy: OnFailure
      serviceAccountName: {{ $own }}
      {{- include "security" . | nindent 6 }}
      containers:
        - name: cert-manager-startupapicheck
          image: {{ include "image" $this }}:{{ .Chart.AppVersion }}
          args: [check, api, --wait=1m, -v]
          {{- include "confined" . | nindent 10 }}
{{- end }}
