controlPlane:
  count: 3
workers:
  count: 3
