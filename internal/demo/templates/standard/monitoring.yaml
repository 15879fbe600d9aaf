apiVersion: v1
kind: ConfigMap
metadata:
  name: ${CLUSTER_NAME}-monitoring
data:
  namespace.yaml: |
    apiVersion: v1
    kind: Namespace
    metadata:
      name: monitoring
---
apiVersion: addons.cluster.x-k8s.io/v1beta2
kind: ClusterResourceSet
metadata:
  name: ${CLUSTER_NAME}-monitoring
spec:
  strategy: Reconcile
  clusterSelector:
    matchLabels:
      slipway.dev/cluster: ${CLUSTER_NAME}
  resources:
    - kind: ConfigMap
      name: ${CLUSTER_NAME}-monitoring
