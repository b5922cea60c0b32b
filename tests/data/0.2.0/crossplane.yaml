---
apiVersion: ec2.aws.crossplane.io/v1alpha1
kind: Instance
metadata:
  name: web
  annotations: {crossplane.io/external-name: i-a}
spec:
  forProvider: {region: us-east-1, keyName: new, subnetId: subnet-other}
---
apiVersion: ec2.aws.crossplane.io/v1alpha1
kind: Instance
metadata:
  name: fixed
  annotations: {crossplane.io/external-name: i-fixed}
spec:
  forProvider: {region: us-east-1, keyName: new}
---
apiVersion: ec2.aws.crossplane.io/v1alpha1
kind: Instance
metadata:
  name: gone
  annotations: {crossplane.io/external-name: i-gone}
spec:
  forProvider: {region: us-east-1, keyName: ops}
