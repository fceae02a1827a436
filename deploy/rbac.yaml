# What a driver needs in its namespace: kubectl -n NAMESPACE apply -f deploy/rbac.yaml
# A driver in cluster mode runs as this service account. Whoever submits it also needs to create Pods.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: gosql
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: gosql
rules:
  - apiGroups: [batch] # the executors' controller
    resources: [jobs]
    verbs: [create, delete]
  - apiGroups: [""] # the application's secret, which is deleted with the Job
    resources: [secrets]
    verbs: [create]
  - apiGroups: [""] # to tell why executors do not start, and to replace one that hangs
    resources: [pods]
    verbs: [get, list, delete]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: gosql
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: gosql
subjects:
  - kind: ServiceAccount
    name: gosql
