{{- /* One role for each Kubernetes target of the scenario, with the calls that its provider makes and no others. */}}
{{- if .Values.live.enabled }}
{{- $live := .Values.live }}
{{- $account := printf "%s-live" (include "cloudtick.fullname" .) }}
{{- range $live.scenario.services }}
{{- with .provider }}
{{- if and (eq .kind "kubernetes") (not .kubeconfig) }}
{{- $kind := empty .deployment | ternary "statefulset" "deployment" }}
{{- $workload := .deployment | default .statefulSet | required "a kubernetes provider needs a deployment or a statefulSet" }}
{{- $name := printf "%s:%s:%s-%s" $.Release.Namespace $account $kind $workload }}
{{- $namespace := .namespace | default $.Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name | quote }}
  namespace: {{ $namespace | quote }}
  labels: {{- include "cloudtick.labels" $ | nindent 4 }}
rules:
  - { apiGroups: [apps], resources: [{{ $kind }}s], resourceNames: [{{ $workload | quote }}], verbs: [get] }
  # Any of them could be aimed at the workload.
  - { apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list] }
  {{- if $live.apply }}
  {{- if eq (.mode | default "") "hpa-floor" }}
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    resourceNames: [{{ get ($live.hpas | default dict) $workload | default $workload | quote }}]
    verbs: [patch]
  {{- else }}
  - { apiGroups: [apps], resources: [{{ $kind }}s/scale], resourceNames: [{{ $workload | quote }}], verbs: [get, update] }
  {{- end }}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ printf "cloudtick-%s-%s" $kind $workload | quote }}]
    verbs: [get, update]
  # Kubernetes cannot limit this verb by name.
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create] }
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name | quote }}
  namespace: {{ $namespace | quote }}
  labels: {{- include "cloudtick.labels" $ | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name | quote }} }
subjects: [{ kind: ServiceAccount, name: {{ $account }}, namespace: {{ $.Release.Namespace | quote }} }]
{{- end }}
{{- end }}
{{- end }}
{{- end }}
