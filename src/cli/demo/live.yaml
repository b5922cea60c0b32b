# The demo's estate, shaped as the AWS CLI prints it. Every id is made up.
Reservations:
  - OwnerId: "111122223333"
    Instances:
      - &instance
        InstanceId: i-0a41c7e9d2b35f601
        ImageId: ami-0b7e41d09c6a2f835
        InstanceType: r6i.xlarge
        State: {Name: running}
        Placement: {AvailabilityZone: eu-west-1a}
        SubnetId: subnet-07d2e5b81c4a3f960
        SecurityGroups: [&ssh {GroupId: sg-05c1d7a94e3b2f860, GroupName: ssh}]
        MetadataOptions: {HttpTokens: required}
        RootDeviceName: /dev/xvda
        RootDeviceType: ebs
        BlockDeviceMappings: [{DeviceName: /dev/xvda, Ebs: {VolumeId: vol-03e8b6c25d1f7a940}}]
        Tags: [{Key: Name, Value: orders-db}, {Key: team, Value: orders}]
      - &small
        <<: *instance
        InstanceId: i-0b52d8fae3c460712
        InstanceType: t3.large
        MetadataOptions: {HttpTokens: optional}
        BlockDeviceMappings: []
        Tags: [{Key: Name, Value: bastion}, {Key: team, Value: platform}]
      - <<: *small
        InstanceId: i-0c63e90bf4d571823
        InstanceType: t3.small
        SecurityGroups: [*ssh, {GroupId: sg-0f1e2d3c4b5a69780, GroupName: FMManagedSecurityGroup}]
        Tags: [{Key: Name, Value: vpn}, {Key: team, Value: platform}]
      - {<<: *small, InstanceId: i-0e850b2d16f793a45, Tags: [{Key: Name, Value: build-agent}]}
      - {<<: *small, InstanceId: i-0f961c3e2708a4b56, Tags: [{Key: Name, Value: build-agent}]}
      - &old-member
        <<: *instance
        InstanceId: i-01a72d4f3819b5c67
        InstanceType: m6i.large
        SecurityGroups: [{GroupId: sg-06d2e8ba5f4c30971, GroupName: web}]
        BlockDeviceMappings: []
        Tags:
          - &in-web {Key: "aws:autoscaling:groupName", Value: web}
          - &from-web {Key: "aws:ec2launchtemplate:id", Value: lt-08f3a6d1e9c2b7405}
          - {Key: "aws:ec2launchtemplate:version", Value: "4"}
      - {<<: *old-member, InstanceId: i-02b83e50492ac6d78}
      - {<<: *old-member, InstanceId: i-03c94f615a3bd7e89}
      - <<: *old-member
        InstanceId: i-04da50726b4ce8f9a
        ImageId: ami-0c93f52e1ad7b4068
        Tags: [*in-web, *from-web, {Key: "aws:ec2launchtemplate:version", Value: "6"}]
      - &node
        <<: *small
        InstanceId: i-05eb61837c5df90ab
        ImageId: ami-0d18a6c3f72e95b40
        Tags: [{Key: karpenter.sh/nodepool, Value: default}]
      - {<<: *node, InstanceId: i-06fc72948d6e0a1bc}
      - <<: *small
        InstanceId: i-070d83a59e7f1b2cd
        BlockDeviceMappings: [{DeviceName: /dev/xvda, Ebs: {VolumeId: vol-04f9c7d36e208ba51}}]
        Tags: [{Key: Name, Value: search-indexer}]
      - {<<: *small, InstanceId: i-081e94b6af802c3de, SourceDestCheck: true, Tags: [{Key: Name, Value: nat}]}
---
Volumes:
  - {VolumeId: vol-04f9c7d36e208ba51, Size: 100, VolumeType: gp3, Encrypted: true}
  - {VolumeId: vol-03e8b6c25d1f7a940, Size: 50, VolumeType: gp3, Encrypted: false}
---
SecurityGroups:
  - GroupId: sg-06d2e8ba5f4c30971
    GroupName: web
    IpPermissions:
      - {IpProtocol: tcp, FromPort: 443, ToPort: 443, IpRanges: [{CidrIp: 10.0.0.0/8}]}
      - {IpProtocol: tcp, FromPort: 22, ToPort: 22, IpRanges: [{CidrIp: 0.0.0.0/0}]}
---
InstanceId: i-0a41c7e9d2b35f601
DisableApiTermination: {Value: true}
---
LaunchTemplates:
  - {LaunchTemplateId: lt-08f3a6d1e9c2b7405, LaunchTemplateName: web, DefaultVersionNumber: 4, LatestVersionNumber: 6}
  - {LaunchTemplateId: lt-09a4b7e2fad3c8516, LaunchTemplateName: batch, DefaultVersionNumber: 2, LatestVersionNumber: 2}
  - {LaunchTemplateId: lt-0ab5c8f30be4d9627, LaunchTemplateName: nodes, DefaultVersionNumber: 3, LatestVersionNumber: 3}
---
LaunchTemplateVersions:
  - LaunchTemplateId: lt-08f3a6d1e9c2b7405
    VersionNumber: 4
    LaunchTemplateData: &data {ImageId: ami-0b7e41d09c6a2f835, InstanceType: m6i.large, MetadataOptions: {HttpTokens: required}}
  - LaunchTemplateId: lt-08f3a6d1e9c2b7405
    VersionNumber: 6
    LaunchTemplateData: {<<: *data, ImageId: ami-0c93f52e1ad7b4068}
  - LaunchTemplateId: lt-09a4b7e2fad3c8516
    VersionNumber: 2
    LaunchTemplateData: {<<: *data, ImageId: ami-0e29b7d4083fa6c51}
  - LaunchTemplateId: lt-0ab5c8f30be4d9627
    VersionNumber: 2
    LaunchTemplateData: {BlockDeviceMappings: [{DeviceName: /dev/xvda, Ebs: {VolumeSize: 20}}]}
  - LaunchTemplateId: lt-0ab5c8f30be4d9627
    VersionNumber: 3
    LaunchTemplateData: {BlockDeviceMappings: [{DeviceName: /dev/xvda, Ebs: {VolumeSize: 100}}]}
---
AutoScalingGroups:
  - AutoScalingGroupName: web
    LaunchTemplate: {LaunchTemplateId: lt-08f3a6d1e9c2b7405, Version: $Latest}
    VPCZoneIdentifier: subnet-07d2e5b81c4a3f960
  - AutoScalingGroupName: batch
    LaunchTemplate: {LaunchTemplateId: lt-09a4b7e2fad3c8516, Version: $Default}
    VPCZoneIdentifier: subnet-07d2e5b81c4a3f960
---
nodegroup:
  clusterName: prod
  nodegroupName: system
  status: ACTIVE
  version: "1.34"
  releaseVersion: 1.34.1-20261101
  amiType: AL2023_x86_64_STANDARD
  launchTemplate: {id: lt-0ab5c8f30be4d9627, name: nodes, version: "2"}
---
Parameters:
  - Name: /aws/service/eks/optimized-ami/1.34/amazon-linux-2023/x86_64/standard/recommended/release_version
    Value: 1.34.1-20261101
---
Fleets:
  - FleetId: fleet-3d1c9a70-52be-4f68-a4c1-8e07b6d2f935
    FleetState: active
    Type: maintain
    TargetCapacitySpecification: {TotalTargetCapacity: 0, DefaultTargetCapacityType: spot}
---
Stacks:
  - StackName: search
    StackId: arn:aws:cloudformation:eu-west-1:111122223333:stack/search/7b2e4c10
    StackStatus: UPDATE_COMPLETE
    Parameters: [{ParameterKey: Capacity, ParameterValue: "0"}]
---
StackResourceSummaries:
  - {LogicalResourceId: Indexer, ResourceType: "AWS::EC2::Instance", PhysicalResourceId: i-070d83a59e7f1b2cd}
  - {LogicalResourceId: Workers, ResourceType: "AWS::EC2::EC2Fleet", PhysicalResourceId: fleet-3d1c9a70-52be-4f68-a4c1-8e07b6d2f935}
---
# And as the aliyun CLI prints it.
Instances:
  Instance:
    - &golden
      InstanceId: i-bp1golden0source0001
      InstanceName: render-golden
      InstanceType: ecs.g7.large
      ImageId: m-bp1render20261220
      RegionId: cn-hangzhou
      Status: Running
    - {<<: *golden, InstanceId: i-bp1render0clone00001, InstanceName: render001, ImageId: m-bp1render20260915}
    - {<<: *golden, InstanceId: i-bp1render0clone00002, InstanceName: render002}
---
Disks:
  Disk:
    - &system {InstanceId: i-bp1golden0source0001, Type: system, Size: 40}
    - {<<: *system, InstanceId: i-bp1render0clone00001}
    - {<<: *system, InstanceId: i-bp1render0clone00002}
---
{StackName: render, StackId: 5f0c2b1e, Status: CREATE_COMPLETE, RegionId: cn-hangzhou}
---
StackName: render
StackId: 5f0c2b1e
Status: CREATE_COMPLETE
LogicalResourceId: Clones
ResourceType: ALIYUN::ECS::InstanceGroupClone
ResourceAttributes:
  - {ResourceAttributeKey: InstanceIds, ResourceAttributeValue: [i-bp1render0clone00001, i-bp1render0clone00002]}
