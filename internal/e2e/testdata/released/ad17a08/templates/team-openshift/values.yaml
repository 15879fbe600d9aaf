openshiftVersion: 4.20.24
baseDomain: team.example.com
controlPlane:
  count: 3
workers:
  count: 2
