apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: edge-site
spec:
  kubernetesVersions: [v1.33.5, v1.34.1]
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: edge-site}
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevClusterTemplate, name: edge-site}
  workers:
    machineDeployments:
      - class: edge-worker
        bootstrap:
          templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: edge-site}
        infrastructure:
          templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevMachineTemplate, name: edge-site}
  variables:
    - name: site
      required: true
      schema:
        openAPIV3Schema:
          type: string
          description: Where the machines stand. It cannot change later.
          enum: [warehouse, factory, shop]
          default: warehouse
          x-kubernetes-validations:
            - rule: self == oldSelf
              message: a cluster cannot move to another site
    - name: imageCacheGiB
      required: false
      schema:
        openAPIV3Schema:
          type: integer
          description: Disk space on each node for images, so that workloads restart while the uplink is down.
          minimum: 10
          maximum: 500
          example: 50
