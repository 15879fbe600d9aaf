{{- if not .Values.rbac.only }}
{{- $config := deepCopy .Values.config }}
{{- range $key := list "url" "oidc" "targets" "orgs" }}
  {{- if not (get $config $key) }}{{ fail (printf "config.%s: is required" $key) }}{{ end }}
{{- end }}
{{- if or $config.listen $config.metrics ($config.database).path }}
  {{- fail "config: leave out listen, metrics and database.path, which the chart sets" }}
{{- end }}
{{- $_ := set $config "listen" ":8080" }}
{{- if .Values.metrics.enabled }}{{ $_ := set $config "metrics" (dict "listen" ":9090") }}{{ end }}
{{- if include "slipway.sqlite" . }}{{ $_ := set $config "database" (dict "path" "/var/lib/slipway/slipway.db") }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "slipway.metadata" . | nindent 2 }}
data:
  slipway.yaml: |
    {{- toYaml $config | nindent 4 }}
{{- end }}
