{{- define "slipway.name" -}}
{{ ternary .Release.Name (print .Release.Name "-slipway") (contains "slipway" .Release.Name) | trunc 55 | trimSuffix "-" }}
{{- end }}

{{- define "slipway.serviceAccount" -}}
{{ .Values.serviceAccount.name | default (include "slipway.name" .) }}
{{- end }}

{{- define "slipway.selector" -}}
app.kubernetes.io/name: slipway
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "slipway.labels" -}}
{{ include "slipway.selector" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "slipway.metadata" -}}
name: {{ include "slipway.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "slipway.labels" . | nindent 2 }}
{{- end }}

{{/* Empty with PostgreSQL. */}}
{{- define "slipway.sqlite" -}}
{{ if not .Values.config.database }}true{{ end }}
{{- end }}
