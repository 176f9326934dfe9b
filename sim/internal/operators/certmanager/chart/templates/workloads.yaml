{{- $name := include "fullname" . }}{{ $namespace := .Release.Namespace }}
{{- range $component := without (list "cainjector" "controller" "webhook") (ternary "" "cainjector" .Values.cainjector.enabled) }}
{{- $this := list $ $component }}{{ $own := include "account" $this }}
{{- include "head" (list $ $component "v1" "ServiceAccount" $own $namespace) }}
{{- if or $.Values.prometheus.enabled (eq $component "webhook") }}
{{- include "head" (list $ $component "v1" "Service" $own $namespace) }}
spec:
  selector:
    {{- include "selector" $this | nindent 4 }}
  ports:
    {{- if eq $component "webhook" }}
    - {name: https, port: 443, targetPort: 10250}
    {{- end }}
    {{- if $.Values.prometheus.enabled }}
    - {name: metrics, port: 9402}
    {{- end }}
{{- end }}
{{- include "head" (list $ $component "apps/v1" "Deployment" $own $namespace) }}
spec:
  replicas: {{ (get $.Values $component | default $.Values).replicaCount }}
  selector:
    matchLabels:
      {{- include "selector" $this | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "labels" $this | nindent 8 }}
    spec:
      serviceAccountName: {{ $own }}
      {{- include "security" . | nindent 6 }}
      containers:
        - name: cert-manager-{{ $component }}
          image: {{ include "image" $this }}:{{ ternary $.Values.image.tag "" (eq $component "controller") | default $.Chart.AppVersion }}
          {{- include "confined" . | nindent 10 }}
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          args:
            - --v={{ $.Values.global.logLevel }}
            {{- if eq $component "webhook" }}
            - --secure-port=10250
            - --dynamic-serving-ca-secret-namespace=$(POD_NAMESPACE)
            - --dynamic-serving-ca-secret-name={{ $own }}-ca
          livenessProbe:
            httpGet: {path: /livez, port: 6080}
          readinessProbe:
            httpGet: {path: /healthz, port: 6080}
            initialDelaySeconds: 5
            {{- else if eq $component "cainjector" }}
            - --leader-election-namespace={{ $.Values.global.leaderElection.namespace }}
            {{- else }}
            - --cluster-resource-namespace=$(POD_NAMESPACE)
            - --leader-election-namespace={{ $.Values.global.leaderElection.namespace }}
            - --acme-http01-solver-image={{ include "image" (list $ "acmesolver") }}:{{ $.Chart.AppVersion }}
            - --max-concurrent-challenges=60
            {{- if $.Values.enableCertificateOwnerRef }}
            - --enable-certificate-owner-ref=true
            {{- end }}
            {{- range $.Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          livenessProbe:
            httpGet: {path: /livez, port: 9403}
            {{- end }}
{{- end }}
