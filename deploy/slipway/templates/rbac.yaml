{{- $config := .Values.config }}
{{- with .Values.rbac.config }}
  {{- if not $.Values.rbac.only }}{{ fail "rbac.config: needs rbac.only" }}{{ end }}
  {{- $config = fromYaml . }}
  {{- with $config.Error }}{{ fail (print "rbac.config: " .) }}{{ end }}
{{- end }}
{{- $hub := dict }}
{{- range $config.hubs }}
  {{- if ternary (empty .kubeconfig) (eq .name $.Values.rbac.hub) (empty $.Values.rbac.hub) }}
    {{- if $hub }}{{ fail "config.hubs: only one hub can be without a kubeconfig, since that is the cluster that Slipway runs in" }}{{ end }}
    {{- $hub = . }}
  {{- end }}
{{- end }}
{{- if and (not $hub) (or .Values.rbac.hub .Values.rbac.only) }}
  {{- fail "rbac.hub: must be the name of one of config.hubs" }}
{{- end }}
{{- if and $hub .Values.rbac.create }}
{{- if not $hub.drivers }}
  {{- fail (printf "config.hubs: name the drivers of hub %s, such as drivers: [capi], so that only their rights are granted" $hub.name) }}
{{- end }}
{{- $roles := dict }}
{{- include "slipway.needs" (dict "roles" $roles "config" $config "hub" $hub "addOns" .Values.rbac.addOns "drivers" (.Files.Get "drivers.yaml" | fromYaml)) }}
{{- /* These lie outside the release's namespace, so their name holds it. */}}
{{- $name := printf "%s:%s" .Release.Namespace (include "slipway.name" .) }}
{{- range $namespace, $groups := $roles }}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "slipway.labels" $ | nindent 4 }}
rules:
  {{- range $group, $resources := $groups }}
  {{- range $resource, $verbs := $resources }}
  - {apiGroups: [{{ quote $group }}], resources: [{{ quote $resource }}], verbs: [{{ join ", " $verbs }}]}
  {{- end }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "slipway.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "slipway.serviceAccount" $ }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
{{- end }}
