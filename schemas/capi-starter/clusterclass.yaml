# The class has no namespace: install it, with its templates, in the namespace of each org that uses it.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: starter
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevClusterTemplate, name: starter}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: starter}
    machineInfrastructure:
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevMachineTemplate, name: starter}
  workers:
    machineDeployments:
      - class: general
        bootstrap:
          templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: starter-general}
        infrastructure:
          templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevMachineTemplate, name: starter}
      - class: batch
        bootstrap:
          templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: starter-batch}
        infrastructure:
          templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevMachineTemplate, name: starter}
  variables:
    - name: environment
      required: true
      schema:
        openAPIV3Schema:
          description: What the cluster is for. Workers carry it as their "environment" label.
          type: string
          enum: [development, staging, production]
          default: development
    - name: alwaysPullImages
      required: true
      schema:
        openAPIV3Schema:
          description: Pull a pod's images every time it starts, so that nobody can run a private image that a node has cached.
          type: boolean
          default: false
    - name: imageCleanup
      required: true
      schema:
        openAPIV3Schema:
          description: When workers delete unused images to free their disks.
          type: object
          default: {startPercent: 85, stopPercent: 80}
          properties:
            startPercent:
              description: Start when the disk is this full.
              type: integer
              minimum: 1
              maximum: 100
              default: 85
            stopPercent:
              description: Stop when it is only this full.
              type: integer
              minimum: 0
              maximum: 99
              default: 80
          x-kubernetes-validations:
            - rule: self.stopPercent < self.startPercent
              message: must be below the percentage at which cleanup starts
              fieldPath: .stopPercent
    - name: apiServerNames
      required: false
      schema:
        openAPIV3Schema:
          description: Further DNS names for the API server's certificate.
          type: array
          maxItems: 10
          items:
            type: string
            maxLength: 253
            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
            example: api.example.com
    - name: nodeLabels
      required: false
      schema:
        openAPIV3Schema:
          description: Further labels for every worker, for pods to select.
          type: object
          maxProperties: 20
          additionalProperties:
            type: string
            maxLength: 63
            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
  patches:
    - name: kubelet
      definitions:
        - selector:
            apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
            kind: KubeadmConfigTemplate
            matchResources:
              machineDeploymentClass:
                names: [general, batch]
          jsonPatches:
            - op: add
              path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs
              valueFrom:
                template: |
                  - name: node-labels
                    value: {{ $labels := printf "environment=%s" .environment }}{{ range $key, $value := .nodeLabels }}{{ $labels = printf "%s,%s=%s" $labels $key $value }}{{ end }}{{ toJson $labels }}
                  - name: image-gc-high-threshold
                    value: "{{ .imageCleanup.startPercent }}"
                  - name: image-gc-low-threshold
                    value: "{{ .imageCleanup.stopPercent }}"
    - name: apiServer
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: KubeadmControlPlaneTemplate
            matchResources:
              controlPlane: true
          jsonPatches:
            - op: add
              path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer
              valueFrom:
                template: |
                  certSANs: [localhost, 127.0.0.1{{ range .apiServerNames }}, {{ toJson . }}{{ end }}]
                  {{- if .alwaysPullImages }}
                  extraArgs:
                    - {name: enable-admission-plugins, value: "NodeRestriction,AlwaysPullImages"}
                  {{- end }}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevClusterTemplate
metadata:
  name: starter
spec:
  template:
    spec:
      backend:
        docker: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachineTemplate
metadata:
  name: starter
spec:
  template:
    spec:
      backend:
        docker: {}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata:
  name: starter
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration:
          apiServer:
            certSANs: [localhost, 127.0.0.1]
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: starter-general
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          imagePullPolicy: IfNotPresent
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: starter-batch
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          taints:
            - {key: workload, value: batch, effect: NoSchedule}
