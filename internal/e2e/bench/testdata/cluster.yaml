# What Cluster API's controllers make of one cluster, written for the benchmarks. The Cluster is merged over Slipway's.
# In each copy, "pattern" becomes the cluster's name and "xxxxx" a generated suffix. Conditions are given by their types.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: pattern
  labels: {cluster.x-k8s.io/cluster-name: pattern, topology.cluster.x-k8s.io/owned: ""}
spec:
  controlPlaneEndpoint: {host: pattern-xxxxx.lb.example.com, port: 6443}
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: pattern-xxxxx}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DevCluster, name: pattern-xxxxx}
status:
  observedGeneration: 1
  phase: Provisioned
  initialization: {infrastructureProvisioned: true, controlPlaneInitialized: true}
  controlPlane: &replicas {desiredReplicas: 1, replicas: 1, readyReplicas: 1, availableReplicas: 1, upToDateReplicas: 1}
  workers: *replicas
  conditions: [Available, RemoteConnectionProbe, InfrastructureReady, ControlPlaneInitialized, ControlPlaneAvailable, WorkersAvailable,
    ControlPlaneMachinesReady, WorkerMachinesReady, ControlPlaneMachinesUpToDate, WorkerMachinesUpToDate, TopologyReconciled,
    NotRollingOut, NotRemediating, NotScalingDown, NotScalingUp, NotPaused, NotDeleting]
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: pattern-xxxxx
  labels: {cluster.x-k8s.io/cluster-name: pattern, topology.cluster.x-k8s.io/owned: ""}
  annotations: {cluster.x-k8s.io/cloned-from-groupkind: KubeadmControlPlaneTemplate.controlplane.cluster.x-k8s.io, cluster.x-k8s.io/cloned-from-name: starter}
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: pattern, uid: some-uid, controller: true, blockOwnerDeletion: true}]
spec:
  replicas: 1
  version: VERSION
  rollout: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}}
  machineTemplate:
    metadata: {labels: {cluster.x-k8s.io/cluster-name: pattern, topology.cluster.x-k8s.io/owned: ""}}
    spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DevMachineTemplate, name: pattern-xxxxx}}
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        certSANs: [localhost, 127.0.0.1, pattern-xxxxx.lb.example.com]
        extraArgs: [{name: audit-log-maxage, value: "30"}, {name: audit-log-path, value: /var/log/audit.log}, {name: cloud-provider, value: external}]
    initConfiguration: &node {nodeRegistration: {kubeletExtraArgs: [{name: eviction-hard, value: "nodefs.available<5%,imagefs.available<5%"}]}}
    joinConfiguration: *node
status:
  {observedGeneration: 1, version: VERSION, replicas: 1, readyReplicas: 1, availableReplicas: 1, upToDateReplicas: 1,
  initialization: {controlPlaneInitialized: true}, selector: "cluster.x-k8s.io/cluster-name=pattern,cluster.x-k8s.io/control-plane",
  conditions: [Available, CertificatesAvailable, Initialized, EtcdClusterHealthy, ControlPlaneComponentsHealthy, MachinesReady, MachinesUpToDate,
    NotRollingOut, NotRemediating, NotScalingDown, NotScalingUp, NotPaused, NotDeleting]}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: pattern-workers-xxxxx
  labels: &labels {cluster.x-k8s.io/cluster-name: pattern, topology.cluster.x-k8s.io/owned: "", topology.cluster.x-k8s.io/deployment-name: workers}
  annotations: {machinedeployment.clusters.x-k8s.io/revision: "1"}
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: pattern, uid: some-uid}]
spec:
  clusterName: pattern
  replicas: 1
  rollout: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}}
  selector: {matchLabels: *labels}
  template:
    metadata: {labels: *labels}
    spec:
      clusterName: pattern
      version: VERSION
      bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: pattern-workers-xxxxx}}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DevMachineTemplate, name: pattern-workers-xxxxx}
status:
  {observedGeneration: 1, phase: Running, replicas: 1, readyReplicas: 1, availableReplicas: 1, upToDateReplicas: 1,
  conditions: [Available, MachinesReady, MachinesUpToDate, NotRollingOut, NotRemediating, NotScalingDown, NotScalingUp, NotPaused, NotDeleting]}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: pattern-workers-xxxxx-xxxxx
  labels: {cluster.x-k8s.io/cluster-name: pattern, cluster.x-k8s.io/deployment-name: pattern-workers-xxxxx, cluster.x-k8s.io/set-name: pattern-workers-xxxxx}
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineSet, name: pattern-workers-xxxxx, uid: some-uid, controller: true}]
spec:
  clusterName: pattern
  version: VERSION
  providerID: dev:////pattern-workers-xxxxx-xxxxx
  bootstrap: {dataSecretName: pattern-workers-xxxxx, configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfig, name: pattern-workers-xxxxx}}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DevMachine, name: pattern-workers-xxxxx}
status:
  observedGeneration: 1
  phase: Running
  nodeRef: {name: pattern-workers-xxxxx-xxxxx}
  addresses: [{type: Hostname, address: pattern-workers-xxxxx-xxxxx}, {type: InternalIP, address: 172.18.0.5}]
  initialization: {infrastructureProvisioned: true, bootstrapDataSecretCreated: true}
  conditions: [Available, Ready, UpToDate, BootstrapConfigReady, InfrastructureReady, NodeHealthy, NodeReady, HealthCheckSucceeded, NotUpdating, NotPaused, NotDeleting]
