{{- if .Values.rbac.create }}
{{- $name := printf "%s:%s" .Release.Namespace (include "fleetdrift.name" .) }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ quote $name }}
  labels:
    {{- include "fleetdrift.selector" . | nindent 4 }}
rules:
  {{- range .Files.Get "files/rbac.yaml" | splitList "\n---\n" }}
  {{- with (fromYaml .).rules }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ quote $name }}
  labels:
    {{- include "fleetdrift.selector" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ quote $name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "fleetdrift.name" . }}
    namespace: {{ quote .Release.Namespace }}
{{- end }}
