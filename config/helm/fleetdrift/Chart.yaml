apiVersion: v2
name: fleetdrift
description: Read-only drift and replacement detection for EC2 and Alibaba ECS
version: 0.5.0
appVersion: 0.5.0
# A pod learns its shard from the label apps.kubernetes.io/pod-index.
kubeVersion: ">=1.28.0-0"
