{{/* A StatefulSet's name must leave 11 of a label's 63 characters for its revision. */}}
{{- define "fleetdrift.name" -}}
{{ contains "fleetdrift" .Release.Name | ternary .Release.Name (printf "%s-fleetdrift" .Release.Name) | trunc 52 | trimSuffix "-" }}
{{- end }}

{{- define "fleetdrift.selector" -}}
app.kubernetes.io/name: fleetdrift
app.kubernetes.io/instance: {{ quote .Release.Name }}
{{- end }}

{{- define "fleetdrift.metadata" -}}
name: {{ include "fleetdrift.name" . }}
namespace: {{ quote .Release.Namespace }}
labels:
  {{- include "fleetdrift.selector" . | nindent 2 }}
{{- end }}
