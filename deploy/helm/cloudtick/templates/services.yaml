{{- if .Values.cluster.enabled }}
{{- $name := include "cloudtick.fullname" . }}
{{- $cluster := .Values.cluster }}
{{- range $component, $service := .Values.services }}
{{- $gpu := $service.gpu | default dict }}
{{- $tls := eq $component "coordinator" | ternary $cluster.grpcTlsSecret "" }}
{{- $resources := deepCopy $service.resources }}
{{- if $gpu.enabled }}
{{- $resources = merge $resources (dict "limits" (dict $gpu.resource 1)) }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}-{{ $component }}
  labels: {{- include "cloudtick.labels" $ | nindent 4 }}
spec:
  replicas: {{ $service.replicas }}
  {{- if $gpu.enabled }}
  # A new pod could wait for ever for the GPU that the old one holds.
  strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } }
  {{- end }}
  selector:
    matchLabels:
      {{- include "cloudtick.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $component }}
  template:
    metadata:
      labels:
        {{- include "cloudtick.labels" $ | nindent 8 }}
        app.kubernetes.io/component: {{ $component }}
      annotations:
        checksum/plugins: {{ toJson $cluster.plugins | sha256sum | quote }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      imagePullSecrets: {{ toJson $.Values.image.pullSecrets }}
      securityContext: {{- include "cloudtick.podSecurity" $ | nindent 8 }}
      {{- with pick $service "nodeSelector" "tolerations" "affinity" }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
      {{- if and $gpu.enabled $gpu.runtimeClassName }}
      runtimeClassName: {{ $gpu.runtimeClassName | quote }}
      {{- end }}
      containers:
        - name: {{ $component }}
          image: "{{ include "cloudtick.image" $ }}{{ if $gpu.enabled }}{{ $gpu.tagSuffix }}{{ end }}"
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args:
            - serve
            - {{ $component }}
            - --host=0.0.0.0
            - --metrics-port=9464
            - --log-level={{ $cluster.logLevel }}
            - --patience={{ $cluster.patience }}
            - --retain={{ $cluster.retain }}
            {{- if eq $component "coordinator" }}
            - --grpc-port=50051
            {{- end }}
            {{- if $tls }}
            - --grpc-cert=/etc/cloudtick/tls/tls.crt
            - --grpc-key=/etc/cloudtick/tls/tls.key
            {{- end }}
            {{- range $cluster.allowHosts }}
            - {{ printf "--allow-host=%s" . | quote }}
            {{- end }}
            {{- range keys $cluster.plugins | sortAlpha }}
            - {{ printf "--plugin=/etc/cloudtick/plugins/%s" . | quote }}
            {{- end }}
          env:
            {{- include "cloudtick.natsEnv" $ | nindent 12 }}
            {{- include "cloudtick.tokenEnv" $ | nindent 12 }}
            {{- with $service.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - { name: metrics, containerPort: 9464 }
            {{- if eq $component "coordinator" }}
            - { name: grpc, containerPort: 50051 }
            {{- end }}
          startupProbe: { httpGet: { path: /healthz, port: metrics }, periodSeconds: 2, failureThreshold: 30 }
          readinessProbe: { httpGet: { path: /readyz, port: metrics }, timeoutSeconds: 5 }
          livenessProbe: { httpGet: { path: /healthz, port: metrics }, timeoutSeconds: 5, failureThreshold: 6 }
          resources: {{ toJson $resources }}
          securityContext: {{- include "cloudtick.containerSecurity" $ | nindent 12 }}
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            {{- if $cluster.plugins }}
            - { name: plugins, mountPath: /etc/cloudtick/plugins, readOnly: true }
            {{- end }}
            {{- if $tls }}
            - { name: tls, mountPath: /etc/cloudtick/tls, readOnly: true }
            {{- end }}
            {{- include "cloudtick.natsMounts" $ | nindent 12 }}
      volumes:
        - { name: tmp, emptyDir: {} }
        {{- if $cluster.plugins }}
        - { name: plugins, configMap: { name: {{ $name }}-plugins } }
        {{- end }}
        {{- if $tls }}
        - { name: tls, secret: { secretName: {{ $tls | quote }} } }
        {{- end }}
        {{- include "cloudtick.natsVolumes" $ | nindent 8 }}
{{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-coordinator
  labels: {{- include "cloudtick.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "cloudtick.selector" . | nindent 4 }}
    app.kubernetes.io/component: coordinator
  ports: [{ name: grpc, port: 50051, targetPort: grpc }]
{{- with $cluster.plugins }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-plugins
  labels: {{- include "cloudtick.labels" $ | nindent 4 }}
data: {{ toJson . }}
{{- end }}
{{- end }}
