apiVersion: v2
name: cloudtick
description: Cloudtick's services and sweep workers, with NATS
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
