{{- if and (not .Values.rbac.only) .Values.metrics.enabled }}
# A Service of its own, so that a load balancer for the portal does not publish the metrics.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "slipway.name" . }}-metrics
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "slipway.labels" . | nindent 4 }}
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  selector:
    {{- include "slipway.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: 9090, targetPort: metrics}
{{- if .Values.metrics.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "slipway.metadata" . | nindent 2 }}
    {{- with .Values.metrics.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "slipway.selector" . | nindent 6 }}
      app.kubernetes.io/component: metrics
  endpoints:
    - port: metrics
{{- end }}
{{- else if and (not .Values.rbac.only) .Values.metrics.serviceMonitor.enabled }}
  {{- fail "metrics.serviceMonitor.enabled: needs metrics.enabled" }}
{{- end }}
