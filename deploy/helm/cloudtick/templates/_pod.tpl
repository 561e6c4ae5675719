{{- define "cloudtick.podSecurity" -}}
runAsNonRoot: true
runAsUser: 1000
runAsGroup: 1000
fsGroup: 1000
seccompProfile: { type: RuntimeDefault }
{{- end -}}

{{- define "cloudtick.containerSecurity" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: { drop: [ALL] }
{{- end -}}

{{- define "cloudtick.tokenEnv" -}}
- name: CLOUDTICK_TOKEN
  valueFrom: { secretKeyRef: { name: {{ include "cloudtick.secretName" . }}, key: token } }
{{- end -}}

{{/* Where NATS is, and how to log in. The files that it names come from natsVolumes and natsMounts. */}}
{{- define "cloudtick.natsEnv" -}}
{{- with .Values.nats.external -}}
{{- if .url -}}
- { name: CLOUDTICK_NATS_URL, value: {{ .url | quote }} }
{{- range $kind, $key := (.secret | empty | ternary dict .keys) }}
{{- if and $key (has $kind (list "user" "password" "token")) }}
- name: CLOUDTICK_NATS_{{ upper $kind }}
  valueFrom: { secretKeyRef: { name: {{ $.Values.nats.external.secret | quote }}, key: {{ $key | quote }} } }
{{- else if $key }}
- { name: CLOUDTICK_NATS_{{ upper $kind }}, value: {{ printf "/etc/cloudtick/nats/%s" $key | quote }} }
{{- end }}
{{- end }}
{{- else -}}
- { name: CLOUDTICK_NATS_URL, value: "nats://{{ include "cloudtick.fullname" $ }}-nats:4222" }
- { name: CLOUDTICK_NATS_USER, value: cloudtick }
- name: CLOUDTICK_NATS_PASSWORD
  valueFrom: { secretKeyRef: { name: {{ include "cloudtick.secretName" $ }}, key: nats-password } }
{{- end -}}
{{- end -}}
{{- end -}}

{{- define "cloudtick.natsVolumes" -}}
{{- with .Values.nats.external.secret -}}
- { name: nats, secret: { secretName: {{ . | quote }} } }
{{- end -}}
{{- end -}}

{{- define "cloudtick.natsMounts" -}}
{{- if .Values.nats.external.secret -}}
- { name: nats, mountPath: /etc/cloudtick/nats, readOnly: true }
{{- end -}}
{{- end -}}
