{{/* Short enough to take a component's name, and a StatefulSet's hash after that. */}}
{{- define "cloudtick.fullname" -}}
{{- $name := contains "cloudtick" .Release.Name | ternary .Release.Name (printf "%s-cloudtick" .Release.Name) -}}
{{- $name | trunc 40 | trimSuffix "-" -}}
{{- end -}}

{{- define "cloudtick.selector" -}}
app.kubernetes.io/name: cloudtick
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "cloudtick.labels" -}}
{{ include "cloudtick.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "cloudtick.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end -}}

{{- define "cloudtick.secretName" -}}
{{ .Values.existingSecret | default (include "cloudtick.fullname" .) }}
{{- end -}}
