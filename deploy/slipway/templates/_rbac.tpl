{{/* Adds verbs on .resources, which are lists by API group, to .roles, which is verbs by namespace, group and resource. */}}
{{- define "slipway.allow" }}
  {{- range $group, $resources := .resources }}
    {{- range $resource := $resources }}
      {{- $verbs := dig $.namespace $group $resource list $.roles | concat $.verbs | uniq | sortAlpha }}
      {{- $_ := mergeOverwrite $.roles (dict $.namespace (dict $group (dict $resource $verbs))) }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* Adds .verbs on the kind of an .addOn, and the right to read the kind that holds its state for one cluster. */}}
{{- define "slipway.addOn" }}
  {{- $capi := "addons.cluster.x-k8s.io" }}
  {{- $known := dict
    "ConfigMap" (dict "group" "" "resource" "configmaps")
    "HelmChartProxy" (dict "group" $capi "resource" "helmchartproxies" "state" "helmreleaseproxies")
    "ClusterResourceSet" (dict "group" $capi "resource" "clusterresourcesets" "state" "clusterresourcesetbindings")
    "HelmRelease" (dict "group" "helm.toolkit.fluxcd.io" "resource" "helmreleases")
    "Kustomization" (dict "group" "kustomize.toolkit.fluxcd.io" "resource" "kustomizations")
    "ExternalSecret" (dict "group" "external-secrets.io" "resource" "externalsecrets") }}
  {{- $kind := .addOn }}
  {{- if .addOn.kind }}
    {{- $kind = get $known .addOn.kind | required (printf "rbac.addOns: give a group and a resource, or a kind out of %s" (keys $known | sortAlpha | join ", ")) }}
  {{- end }}
  {{- $where := ternary "" (.addOn.namespace | default .namespace) (eq (.addOn.namespace | default "") "*") }}
  {{- $group := $kind.group | default "" }}
  {{- include "slipway.allow" (dict "roles" .roles "namespace" $where "resources" (dict $group (list $kind.resource)) "verbs" .verbs) }}
  {{- if $kind.state }}
    {{- include "slipway.allow" (dict "roles" .roles "namespace" $where "resources" (dict $group (list $kind.state)) "verbs" (list "get" "list")) }}
  {{- end }}
{{- end }}

{{/* Fills .roles with what .config needs on .hub. The namespace "" stands for all. */}}
{{- define "slipway.needs" }}
  {{- $roles := .roles }}
  {{- if .config.include }}{{ fail "config.include: Helm cannot read those files. Give it the output of slipway config check --flatten" }}{{ end }}
  {{- include "slipway.allow" (dict "roles" $roles "namespace" "" "resources" (dict "" (list "events")) "verbs" (list "list" "watch")) }}
  {{- range $name := .hub.drivers }}
    {{- $driver := get $.drivers $name | required (printf "config.hubs: each driver must be one of %s" (keys $.drivers | sortAlpha | join ", ")) }}
    {{- include "slipway.allow" (dict "roles" $roles "namespace" "" "resources" $driver.reads "verbs" (list "get" "list" "watch")) }}
    {{- range $own := $.config.orgs }}
      {{- $org := $.config.orgDefaults | default dict | toJson | replace "{org}" $own.name | fromJson }}
      {{- range $key, $value := $own }}{{ $_ := set $org $key $value }}{{ end }}
      {{- $namespace := $org.namespace | default (print "org-" $org.name) }}
      {{- range $target := $.config.targets }}
        {{- if and (has $target.name $org.targets) (eq ($target.hub | default "") $.hub.name) }}
          {{- $verbs := ternary (list "get" "create" "patch" "delete") (list "get") (empty $target.git) }}
          {{- include "slipway.allow" (dict "roles" $roles "namespace" $namespace "resources" $driver.inOrg "verbs" $verbs) }}
          {{- include "slipway.allow" (dict "roles" $roles "namespace" "" "resources" $driver.anywhere "verbs" $verbs) }}
          {{- range $.addOns }}
            {{- include "slipway.addOn" (dict "roles" $roles "namespace" $namespace "addOn" . "verbs" $verbs) }}
          {{- end }}
          {{- if or $org.kubeconfigRoles $org.access }}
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
