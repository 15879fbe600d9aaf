# What each driver needs on a hub, as resources by API group. A test holds this to what the drivers declare.
#   reads      are watched in all namespaces.
#   inOrg      are written to the org's namespace.
#   anywhere   are cluster-scoped, or are written to a namespace that is made for the cluster.
#   admission  is what the back end's webhooks ask of a writer.
capi:
  reads:
    cluster.x-k8s.io: [clusterclasses, clusters, machinedeployments, machinepools, machines]
    controlplane.cluster.x-k8s.io: ["*", kubeadmcontrolplanetemplates]
  inOrg:
    cluster.x-k8s.io: [clusters]
giantswarm:
  reads:
    application.giantswarm.io: [apps]
    release.giantswarm.io: [releases]
    cluster.x-k8s.io: [clusters, machinedeployments, machinepools, machines]
    controlplane.cluster.x-k8s.io: ["*"]
  inOrg:
    "": [configmaps]
    application.giantswarm.io: [apps]
hive:
  reads:
    hive.openshift.io: [clusterclaims, clusterdeployments, clusterimagesets, clusterpools, machinepools]
    cluster.open-cluster-management.io: [managedclusters]
    external-secrets.io: [externalsecrets]
  inOrg:
    hive.openshift.io: [clusterclaims, clusterpools]
  anywhere:
    "": [namespaces, secrets]
    hive.openshift.io: [clusterdeployments, machinepools]
    cluster.open-cluster-management.io: [managedclusters, managedclustersets]
    agent.open-cluster-management.io: [klusterletaddonconfigs]
    external-secrets.io: [externalsecrets]
  admission:
    - {apiGroups: [register.open-cluster-management.io], resources: [managedclusters/accept], verbs: [update]}
    - {apiGroups: [cluster.open-cluster-management.io], resources: [managedclustersets/join], verbs: [create]}
k0rdent:
  reads:
    "": [configmaps]
    k0rdent.mirantis.com: [clusterdeployments, clustertemplates, credentials, servicetemplates]
    lib.projectsveltos.io: [sveltosclusters]
    cluster.x-k8s.io: [clusters, machinedeployments, machinepools, machines]
    controlplane.cluster.x-k8s.io: ["*"]
  inOrg:
    k0rdent.mirantis.com: [clusterdeployments]
rosa:
  reads:
    cluster.x-k8s.io: [clusters, machinepools]
    controlplane.cluster.x-k8s.io: [rosacontrolplanes]
    infrastructure.cluster.x-k8s.io:
      [awsclustercontrolleridentities, awsclusterroleidentities, awsclusterstaticidentities, rosamachinepools, rosanetworks, rosaroleconfigs]
  anywhere:
    "": [namespaces]
    cluster.x-k8s.io: [clusters, machinepools]
    controlplane.cluster.x-k8s.io: [rosacontrolplanes]
    infrastructure.cluster.x-k8s.io: [rosaclusters, rosamachinepools, rosanetworks, rosaroleconfigs]
    external-secrets.io: [externalsecrets]
