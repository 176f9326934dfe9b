{{- $app := .Values.nameOverride | default .Chart.Name }}{{ $release := .Release.Name }}
{{- $name := .Values.fullnameOverride | default (ternary $release (print $release "-" $app) (contains $app $release)) }}
{{- $name = $name | trunc 63 | trimSuffix "-" }}
{{- $selector := dict "app" $app "release" $release }}
{{- $labels := dict "app" $app "release" $release "heritage" "Helm" "chart" (print .Chart.Name "-" .Chart.Version) }}
apiVersion: v1
kind: Service
metadata:
  name: {{ toJson $name }}
  labels: {{ toJson $labels }}
spec:
  type: {{ toJson .Values.service.type }}
  selector: {{ toJson $selector }}
  ports:
    - name: http
      port: {{ .Values.service.port }}
      targetPort: http
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ toJson $name }}
  labels: {{ toJson $labels }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels: {{ toJson $selector }}
  template:
    metadata:
      labels: {{ toJson $selector }}
    spec:
      containers:
        - name: {{ .Chart.Name }}
          image: {{ printf "%v:%v" .Values.image.repository .Values.image.tag | toJson }}
          imagePullPolicy: {{ toJson .Values.image.pullPolicy }}
          ports:
            - name: http
              containerPort: {{ .Values.containerPort }}
          resources: {{ toJson .Values.resources }}
      {{- range $field := list "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
