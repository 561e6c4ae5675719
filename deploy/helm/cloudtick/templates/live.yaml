{{- if .Values.live.enabled }}
{{- $live := .Values.live }}
{{- $name := printf "%s-live" (include "cloudtick.fullname" .) }}
{{- $kinds := list }}
{{- range required "live.scenario needs services" $live.scenario.services }}
{{- $kinds = append $kinds (required "each of live.scenario.services needs a provider" .provider).kind }}
{{- if and $live.apply (not (and (hasKey (.replicas | default dict) "min") (hasKey (.replicas | default dict) "max"))) }}
{{- fail "live.apply needs replicas.min and replicas.max for each service" }}
{{- end }}
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  labels: {{- include "cloudtick.labels" . | nindent 4 }}
  annotations: {{ toJson $live.serviceAccountAnnotations }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- include "cloudtick.labels" . | nindent 4 }}
data:
  scenario.yaml: {{ toYaml $live.scenario | quote }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "cloudtick.labels" . | nindent 4 }}
spec:
  replicas: 1
  {{- if $live.existingClaim }}
  # The volume may not attach to two nodes.
  strategy: { type: Recreate }
  {{- end }}
  selector:
    matchLabels:
      {{- include "cloudtick.selector" . | nindent 6 }}
      app.kubernetes.io/component: live
  template:
    metadata:
      labels:
        {{- include "cloudtick.labels" . | nindent 8 }}
        app.kubernetes.io/component: live
      annotations:
        checksum/scenario: {{ toJson $live.scenario | sha256sum | quote }}
    spec:
      serviceAccountName: {{ $name }}
      automountServiceAccountToken: {{ has "kubernetes" $kinds }}
      enableServiceLinks: false
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      securityContext: {{- include "cloudtick.podSecurity" . | nindent 8 }}
      containers:
        - name: live
          image: {{ include "cloudtick.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          # Each start makes a new folder under runs/ here.
          workingDir: /var/lib/cloudtick
          args:
            - live
            - /etc/cloudtick/live/scenario.yaml
            - --host=0.0.0.0
            - --metrics-port=9464
            - --log-level=info
            {{- if $live.apply }}
            - --apply
            {{- end }}
            {{- if $live.nats }}
            - --nats=$(CLOUDTICK_NATS_URL)
            {{- end }}
            {{- range keys .Values.cluster.plugins | sortAlpha }}
            - {{ printf "--plugin=/etc/cloudtick/plugins/%s" . | quote }}
            {{- end }}
          env:
            {{- include "cloudtick.tokenEnv" . | nindent 12 }}
            {{- if $live.nats }}
            {{- include "cloudtick.natsEnv" . | nindent 12 }}
            {{- end }}
            {{- with $live.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports: [{ name: metrics, containerPort: 9464 }]
          # The predictor trains on this thread during the warm-up, so the probes are patient.
          readinessProbe: { httpGet: { path: /readyz, port: metrics }, timeoutSeconds: 10 }
          livenessProbe: { httpGet: { path: /healthz, port: metrics }, timeoutSeconds: 10, failureThreshold: 30 }
          resources: {{ toJson $live.resources }}
          securityContext: {{- include "cloudtick.containerSecurity" . | nindent 12 }}
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            - { name: runs, mountPath: /var/lib/cloudtick }
            - { name: scenario, mountPath: /etc/cloudtick/live, readOnly: true }
            {{- if .Values.cluster.plugins }}
            - { name: plugins, mountPath: /etc/cloudtick/plugins, readOnly: true }
            {{- end }}
            {{- if $live.nats }}
            {{- include "cloudtick.natsMounts" . | nindent 12 }}
            {{- end }}
            {{- with $live.volumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - { name: tmp, emptyDir: {} }
        - { name: scenario, configMap: { name: {{ $name }} } }
        {{- if $live.existingClaim }}
        - { name: runs, persistentVolumeClaim: { claimName: {{ $live.existingClaim | quote }} } }
        {{- else }}
        - { name: runs, emptyDir: {} }
        {{- end }}
        {{- if .Values.cluster.plugins }}
        - { name: plugins, configMap: { name: {{ $name }}-plugins } }
        {{- end }}
        {{- if $live.nats }}
        {{- include "cloudtick.natsVolumes" . | nindent 8 }}
        {{- end }}
        {{- with $live.volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- with .Values.cluster.plugins }}
---
# The services' own copy is left out when the cluster is.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-plugins
  labels: {{- include "cloudtick.labels" $ | nindent 4 }}
data: {{ toJson . }}
{{- end }}
{{- end }}
