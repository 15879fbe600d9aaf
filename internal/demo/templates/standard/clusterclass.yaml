# The demo only simulates this class, so its variables patch nothing.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: standard
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevClusterTemplate, name: standard}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: standard}
    machineInfrastructure:
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevMachineTemplate, name: standard}
  workers:
    machineDeployments:
      - class: general
        bootstrap:
          templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: standard}
        infrastructure:
          templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevMachineTemplate, name: standard}
  variables:
    - name: region
      required: true
      schema:
        openAPIV3Schema:
          description: Where the machines run.
          type: string
          enum: [europe, america, asia]
          default: europe
          x-kubernetes-validations:
            - {rule: self == oldSelf, message: a cluster cannot move to another region}
    - name: controlPlaneMachine
      required: true
      schema:
        openAPIV3Schema:
          description: The type of the control plane's machines.
          type: string
          enum: [example.medium, example.large]
          default: example.medium
    - name: workerMachine
      required: true
      schema:
        openAPIV3Schema:
          description: The type of the workers.
          type: string
          enum: [example.medium, example.large, example.xlarge]
          default: example.medium
