{{- $webhook := include "account" (list . "webhook") }}
{{- range $kind, $path := dict "Mutating" "/mutate" "Validating" "/validate" }}
{{- include "head" (list $ "webhook" "admissionregistration.k8s.io/v1" (print $kind "WebhookConfiguration") $webhook "") }}
  annotations:
    cert-manager.io/inject-ca-from-secret: {{ $.Release.Namespace }}/{{ $webhook }}-ca
webhooks:
  - name: webhook.cert-manager.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: {{ $.Values.webhook.timeoutSeconds }}
    clientConfig:
      service: {name: {{ $webhook }}, namespace: {{ $.Release.Namespace }}, path: {{ $path }}}
    {{- if eq $kind "Mutating" }}
    rules:
      - {apiGroups: [cert-manager.io], apiVersions: [v1], operations: [CREATE], resources: [certificaterequests]}
    {{- else }}
    namespaceSelector:
      matchExpressions:
        - {key: cert-manager.io/disable-validation, operator: NotIn, values: ["true"]}
    rules:
      - {apiGroups: [cert-manager.io, acme.cert-manager.io], apiVersions: [v1], operations: [CREATE, UPDATE], resources: ["*/*"]}
    {{- end }}
{{- end }}
