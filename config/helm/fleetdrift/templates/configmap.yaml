apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "fleetdrift.metadata" . | nindent 2 }}
data:
  {{- range until (int .Values.shards) }}
  shard-{{ . }}.toml: {{ replace "{shard}" (toString .) $.Values.config | toJson }}
  {{- end }}
