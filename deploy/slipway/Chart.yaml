apiVersion: v2
name: slipway
description: A self-service portal for Kubernetes clusters
type: application
version: 0.1.0
