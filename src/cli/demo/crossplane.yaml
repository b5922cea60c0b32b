apiVersion: ec2.aws.crossplane.io/v1alpha1
kind: Instance
metadata:
  name: orders-db
  annotations: {crossplane.io/external-name: i-0a41c7e9d2b35f601}
spec:
  forProvider:
    region: eu-west-1
    imageId: ami-0b7e41d09c6a2f835
    instanceType: r6i.xlarge
    disableAPITermination: true
    blockDeviceMappings:
      - deviceName: /dev/xvda
        ebs: {volumeSize: 50, encrypted: true}
---
apiVersion: ec2.aws.crossplane.io/v1alpha1
kind: Instance
metadata:
  name: bastion
  annotations: {crossplane.io/external-name: i-0b52d8fae3c460712}
spec:
  forProvider:
    region: eu-west-1
    instanceType: t3.micro
    metadataOptions: {httpTokens: required}
    securityGroupIds: [sg-05c1d7a94e3b2f860]
---
apiVersion: ec2.aws.crossplane.io/v1alpha1
kind: Instance
metadata:
  name: vpn
spec:
  forProvider:
    region: eu-west-1
    instanceType: t3.small
    securityGroupIds: [sg-05c1d7a94e3b2f860]
    subnetIdRef: {name: public-a}
    tags: [{key: Name, value: vpn}]
---
apiVersion: ec2.aws.crossplane.io/v1alpha1
kind: Instance
metadata:
  name: reports
  annotations: {crossplane.io/external-name: i-0d74fa1c05e682934}
spec:
  forProvider: {region: eu-west-1, instanceType: m6i.large}
---
apiVersion: ec2.aws.crossplane.io/v1alpha1
kind: Instance
metadata:
  name: build-agent
spec:
  forProvider:
    region: eu-west-1
    tags: [{key: Name, value: build-agent}]
---
apiVersion: ec2.aws.crossplane.io/v1alpha1
kind: LaunchTemplate
metadata:
  name: web
spec:
  forProvider:
    region: eu-west-1
    launchTemplateName: web
    launchTemplateData:
      imageID: ami-0c93f52e1ad7b4068
      instanceType: m6i.large
      metadataOptions: {httpTokens: required}
