{{/* Adds verbs on .resources, which are lists by API group, to .roles, which is verbs by namespace, group and resource. */}}
{{- define "slipway.allow" }}
  {{- range $group, $resources := .resources }}
    {{- range $resource := $resources }}
      {{- $verbs := dig $.namespace $group $resource list $.roles | concat $.verbs | uniq | sortAlpha }}
      {{- $_ := mergeOverwrite $.roles (dict $.namespace (dict $group (dict $resource $verbs))) }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* Fills .roles with what .config needs on .hub. The namespace "" stands for all. */}}
{{- define "slipway.needs" }}
  {{- $roles := .roles }}
  {{- include "slipway.allow" (dict "roles" $roles "namespace" "" "resources" (dict "" (list "events")) "verbs" (list "list" "watch")) }}
  {{- range $name := .hub.drivers }}
    {{- $driver := get $.drivers $name | required (printf "config.hubs: each driver must be one of %s" (keys $.drivers | sortAlpha | join ", ")) }}
    {{- include "slipway.allow" (dict "roles" $roles "namespace" "" "resources" $driver.reads "verbs" (list "get" "list" "watch")) }}
    {{- range $org := $.config.orgs }}
      {{- $namespace := $org.namespace | default (print "org-" $org.name) }}
      {{- range $target := $.config.targets }}
        {{- if and (has $target.name $org.targets) (eq ($target.hub | default "") $.hub.name) }}
          {{- $verbs := ternary (list "get" "create" "patch" "delete") (list "get") (empty $target.git) }}
          {{- include "slipway.allow" (dict "roles" $roles "namespace" $namespace "resources" $driver.inOrg "verbs" $verbs) }}
          {{- include "slipway.allow" (dict "roles" $roles "namespace" "" "resources" $driver.anywhere "verbs" $verbs) }}
          {{- if $org.kubeconfigRoles }}
            {{- $where := ternary $namespace "" (empty $driver.anywhere) }}
            {{- include "slipway.allow" (dict "roles" $roles "namespace" $where "resources" (dict "" (list "secrets")) "verbs" (list "get")) }}
          {{- end }}
          {{- if $target.git }}
            {{- $engines := dict "source.toolkit.fluxcd.io" (list "gitrepositories") "kustomize.toolkit.fluxcd.io" (list "kustomizations") "argoproj.io" (list "applications") }}
            {{- include "slipway.allow" (dict "roles" $roles "namespace" "" "resources" $engines "verbs" (list "list")) }}
          {{- else }}
            {{- range $driver.admission }}
              {{- include "slipway.allow" (dict "roles" $roles "namespace" "" "resources" (dict (first .apiGroups) .resources) "verbs" .verbs) }}
            {{- end }}
          {{- end }}
        {{- end }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
