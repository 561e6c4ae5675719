{{- if not .Values.existingSecret }}
{{- $name := include "cloudtick.fullname" . }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace $name).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- include "cloudtick.labels" . | nindent 4 }}
data:
  {{- range list "token" "nats-password" }}
  {{ . }}: {{ get $kept . | default (randAlpha 40 | b64enc) }}
  {{- end }}
{{- end }}
