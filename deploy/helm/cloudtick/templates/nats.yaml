{{- if and .Values.cluster.enabled (not .Values.nats.external.url) }}
{{- $name := printf "%s-nats" (include "cloudtick.fullname" .) }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "cloudtick.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "cloudtick.selector" . | nindent 4 }}
    app.kubernetes.io/component: nats
  ports: [{ name: client, port: 4222 }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- include "cloudtick.labels" . | nindent 4 }}
spec:
  replicas: 1
  serviceName: {{ $name }}
  selector:
    matchLabels:
      {{- include "cloudtick.selector" . | nindent 6 }}
      app.kubernetes.io/component: nats
  template:
    metadata:
      labels:
        {{- include "cloudtick.selector" . | nindent 8 }}
        app.kubernetes.io/component: nats
    spec:
      automountServiceAccountToken: false
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      securityContext: {{- include "cloudtick.podSecurity" . | nindent 8 }}
      containers:
        - name: nats
          image: {{ .Values.nats.image | quote }}
          command: [nats-server]
          args: [-js, -sd, /data, --port, "4222", --http_port, "8222", --user, cloudtick, --pass, $(PASSWORD)]
          env:
            - name: PASSWORD
              valueFrom: { secretKeyRef: { name: {{ include "cloudtick.secretName" . }}, key: nats-password } }
          ports:
            - { name: client, containerPort: 4222 }
            - { name: monitor, containerPort: 8222 }
          startupProbe: { httpGet: { path: /healthz, port: monitor }, periodSeconds: 2, failureThreshold: 150 }
          readinessProbe: { httpGet: { path: /healthz, port: monitor }, timeoutSeconds: 5 }
          livenessProbe: { httpGet: { path: /varz, port: monitor }, timeoutSeconds: 5, failureThreshold: 6 }
          resources: {{ toJson .Values.nats.resources }}
          securityContext: {{- include "cloudtick.containerSecurity" . | nindent 12 }}
          volumeMounts: [{ name: data, mountPath: /data }]
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.nats.storage.className }}
        storageClassName: {{ . | quote }}
        {{- end }}
        resources: { requests: { storage: {{ .Values.nats.storage.size | quote }} } }
{{- end }}
