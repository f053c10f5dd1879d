# For the test cluster's local volumes. Bound at once, as they are without a class, they race the scheduler,
# which then leaves a pod pending for five minutes.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: local
  annotations: {storageclass.kubernetes.io/is-default-class: "true"}
provisioner: kubernetes.io/no-provisioner
volumeBindingMode: WaitForFirstConsumer
# Nothing resizes a local volume, but with this the API server accepts a larger claim.
allowVolumeExpansion: true
