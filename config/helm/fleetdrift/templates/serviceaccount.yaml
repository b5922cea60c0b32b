apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "fleetdrift.metadata" . | nindent 2 }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
