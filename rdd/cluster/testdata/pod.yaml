metadata:
  labels: {team: data}
spec:
  nodeSelector: {disk: ssd}
  volumes: [{name: fast, hostPath: {path: /mnt/fast}}]
  containers:
    - volumeMounts: [{name: fast, mountPath: /tmp}]
