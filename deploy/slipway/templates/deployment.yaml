{{- if not .Values.rbac.only }}
{{- $sqlite := include "slipway.sqlite" . }}
{{- if and $sqlite (gt (int .Values.replicas) 1) }}
  {{- fail "replicas: SQLite allows only one. For more, put PostgreSQL under config.database" }}
{{- end }}
{{- $hubIsHere := false }}
{{- range .Values.config.hubs }}{{ $hubIsHere = or $hubIsHere (empty .kubeconfig) }}{{ end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "slipway.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    {{- if $sqlite }}
    type: Recreate
    {{- else }}
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
    {{- end }}
  selector:
    matchLabels:
      {{- include "slipway.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "slipway.labels" . | nindent 8 }}
      annotations:
        # Slipway reloads the rest of its config by itself.
        slipway.dev/database: {{ toJson .Values.config.database | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "slipway.serviceAccount" . }}
      automountServiceAccountToken: {{ $hubIsHere }}
      enableServiceLinks: false
      securityContext:
        {{- dict "runAsNonRoot" true "seccompProfile" (dict "type" "RuntimeDefault") | merge (deepCopy .Values.podSecurityContext) | toYaml | nindent 8 }}
      containers:
        - name: slipway
          image: "{{ required "image.repository: is required, since no image is published. Build one from the Dockerfile" .Values.image.repository }}:{{ required "image.tag: is required" .Values.image.tag }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [serve, --config, /etc/slipway/slipway.yaml]
          env:
            - {name: XDG_CACHE_HOME, value: /var/cache/slipway}
            - {name: TMPDIR, value: /var/cache/slipway}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
            {{- if .Values.metrics.enabled }}
            - {name: metrics, containerPort: 9090}
            {{- end }}
          # Migrations run before Slipway listens.
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 2, failureThreshold: 300}
          livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 5, timeoutSeconds: 5}
          {{- if semverCompare ">=1.30-0" .Capabilities.KubeVersion.Version }}
          lifecycle:
            # Requests keep coming until the pod has left the Service on every node.
            preStop: {sleep: {seconds: 5}}
          {{- end }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            - {name: config, mountPath: /etc/slipway, readOnly: true}
            - {name: cache, mountPath: /var/cache/slipway}
            {{- if $sqlite }}
            - {name: data, mountPath: /var/lib/slipway}
            {{- end }}
            {{- range $i, $name := .Values.secrets }}
            - {name: secret-{{ $i }}, mountPath: /secrets/{{ $name }}, readOnly: true}
            {{- end }}
            {{- with .Values.volumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - {name: config, configMap: {name: {{ include "slipway.name" . }}}}
        - {name: cache, emptyDir: {}}
        {{- if $sqlite }}
        - {name: data, persistentVolumeClaim: {claimName: {{ .Values.persistence.existingClaim | default (include "slipway.name" .) | quote }}}}
        {{- end }}
        {{- range $i, $name := .Values.secrets }}
        - {name: secret-{{ $i }}, secret: {secretName: {{ quote $name }}}}
        {{- end }}
        {{- with .Values.volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- if gt (int .Values.replicas) 1 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "slipway.selector" . | nindent 14 }}
      {{- end }}
      {{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $key }}
      {{ $key }}:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
{{- end }}
