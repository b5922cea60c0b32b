# Volumes and their attachments, and what an instance's state repeats of them.
- name: a-volume-as-declared
  state: &pet {aws_instance.web: {}, aws_ebs_volume.data: {}, aws_volume_attachment.data: {}}
  live: {instances: [{}], volumes: [{}, {Device: /dev/sdf}]}
  expect: []
  status: {vol-00000000000000002: in_sync}

- name: a-volume-that-nothing-declares-is-not-unmanaged
  terraform: {}
  live: {instances: [{}], volumes: [{}, {InstanceId: null}]}
  expect: []
  never: [vol-00000000000000002]

- name: a-volume-grown-by-hand-cannot-shrink
  state: *pet
  live: {instances: [{}], volumes: [{}, {Device: /dev/sdf, Size: 200}]}
  expect: [{kind: drift, id: vol-00000000000000002, fields: {Size: [replace, refuse]}}]
  says: ["Replacing it loses the volume's data", "set size to 200", "aws ec2 create-snapshot"]

- name: a-volume-that-has-yet-to-grow
  state: {aws_ebs_volume.data: {size: 50}}
  live: {instances: [], volumes: [{Device: null, InstanceId: null}, {InstanceId: null}]}
  expect: [{kind: drift, replacement: none, fields: {Size: [in_place, in_place]}}]
  never: [loses, create-snapshot]

- name: another-type-brings-its-own-speed
  state: *pet
  live: {instances: [{}], volumes: [{}, {Device: /dev/sdf, VolumeType: gp2, Iops: 100, Throughput: null}]}
  expect: [{kind: drift, fields: {VolumeType: [in_place, in_place]}}]

- name: terraform-replaces-a-volume-for-multi-attach
  state: {aws_instance.web: {}, aws_ebs_volume.data: {multi_attach_enabled: false}}
  live: {instances: [{}], volumes: [{}, {InstanceId: null, MultiAttachEnabled: true}]}
  expect: [{kind: drift, replacement: by_tool, fields: {MultiAttachEnabled: [in_place, replace]}}]
  says: ["That loses the volume's data"]

- name: a-plan-that-destroys-a-volume
  plan: {aws_instance.web: {actions: [no-op]}, aws_ebs_volume.data: {actions: [delete]}, aws_volume_attachment.data: {actions: [delete]}}
  live: {instances: [{}], volumes: [{}, {Device: /dev/sdf}]}
  expect: [{kind: drift, id: vol-00000000000000002, replacement: by_tool, fields: {Lifecycle: []}}]
  says: ["That loses the volume's data"]

- name: replacing-an-instance-names-the-data-volume-that-goes-with-it
  terraform: {ami: ami-00000002}
  live: {instances: [{}], volumes: [{}, {Device: /dev/sdf}, {Device: /dev/sdg, DeleteOnTermination: false}]}
  expect: [{kind: drift, fields: {ImageId: [replace, replace]}}]
  says: ["loses the data on vol-00000000000000002"]
  never: [vol-00000000000000001, vol-00000000000000003]

- name: a-volumes-tags
  state: {aws_instance.web: {}, aws_ebs_volume.data: {tags: {team: data}}, aws_ec2_tag.backup: {resource_id: vol-00000000000000002, key: backup}}
  live:
    instances: [{}]
    volumes: [{}, {InstanceId: null, Tags: [{Key: team, Value: web}, {Key: backup, Value: daily}, {Key: stray, Value: x}]}]
  expect: [{kind: drift, fields: {"Tags[team]": [in_place], "Tags[stray]": [in_place]}}]

- name: a-detached-volume-is-one-finding
  state:
    <<: *pet
    aws_instance.web: &saw_it
      ebs_block_device: [{device_name: /dev/sdf, volume_id: vol-00000000000000002, volume_size: 30, volume_type: gp3, delete_on_termination: false}]
  live: {instances: [{}], volumes: [{}, {InstanceId: null}]}
  expect: [{kind: drift, id: vol-00000000000000002, replacement: none, fields: {"Attachments[i-0000000000000000a]": [in_place, in_place]}}]
  says: ["remove aws_volume_attachment.data", "aws ec2 attach-volume --region us-east-1 --volume-id vol-00000000000000002 --instance-id i-0000000000000000a --device /dev/sdf"]
  status: {i-0000000000000000a: in_sync}

- name: a-volume-that-another-instance-has-gets-no-command
  state: *pet
  live: {instances: [{}], volumes: [{}, {Device: /dev/sdf, InstanceId: i-0000000000000000b}]}
  expect: [{kind: drift, fields: {"Attachments[i-0000000000000000a]": [in_place]}}]
  says: [unmount it there]
  never: [aws ec2]

- name: a-device-needs-no-prefix
  state: {<<: *pet, aws_volume_attachment.data: {device_name: sdf}}
  live: {instances: [{}], volumes: [{}, {Device: /dev/sdf}]}
  expect: []

- name: a-deleted-volume-is-one-finding
  state: {<<: *pet, aws_instance.web: *saw_it}
  live: {instances: [{}]}
  expect: [{kind: missing, id: vol-00000000000000002}]

- name: a-terminated-instance-is-one-finding
  state: *pet
  live: {instances: [{State: {Name: terminated}}], volumes: [{InstanceId: null}, {InstanceId: null}]}
  expect: [{kind: missing, id: i-0000000000000000a}]

- name: a-volume-that-terraform-grew-after-it-read-the-instance
  state: {<<: *pet, aws_instance.web: *saw_it, aws_ebs_volume.data: {size: 200}}
  live: {instances: [{}], volumes: [{}, {Device: /dev/sdf, Size: 200, DeleteOnTermination: false}]}
  expect: []
  status: {i-0000000000000000a: in_sync, vol-00000000000000002: in_sync}

- name: a-pods-volume-that-left
  terraform: *saw_it
  live: {instances: [{}], volumes: [{}, {InstanceId: null, Tags: &csi [{Key: ebs.csi.aws.com/cluster, Value: "true"}]}]}
  expect: []
  status: {i-0000000000000000a: in_sync}

- name: a-pods-volume-that-grew
  terraform: *saw_it
  live: {instances: [{}], volumes: [{}, {Device: /dev/sdf, Size: 60, DeleteOnTermination: false, Tags: *csi}]}
  expect: []

- name: a-volume-that-came-after-the-launch-and-is-gone
  terraform: *saw_it
  live: {instances: [{}]}
  expect: []
  unverified: ["BlockDeviceMappings[/dev/sdf]*"]

- name: an-instances-own-volume-that-was-detached
  terraform: *saw_it
  live: {instances: [{}], volumes: [{}, {InstanceId: null}]}
  expect: [{kind: drift, id: i-0000000000000000a}]

- name: an-instances-own-volume-that-was-deleted
  terraform: {ebs_block_device: [{device_name: /dev/sdf, volume_id: vol-00000000000000002, volume_size: 30, delete_on_termination: true}]}
  live: {instances: [{}]}
  expect: [{kind: drift, id: i-0000000000000000a}]

- name: volumes-that-were-not-recorded
  state: *pet
  live: {instances: [{}], omit: [volumes]}
  expect: []
  status: {vol-00000000000000002: not_compared}
  says: [aws ec2 describe-volumes]

- name: a-stacks-volume-and-attachment
  files:
    web.yaml: |
      Resources:
        Web: {Type: AWS::EC2::Instance, Properties: {InstanceType: t3.small}}
        Data:
          Type: AWS::EC2::Volume
          Properties: {AvailabilityZone: !GetAtt Web.AvailabilityZone, Size: "30", VolumeType: gp3, Encrypted: true}
        Mount:
          Type: AWS::EC2::VolumeAttachment
          Properties: {InstanceId: !Ref Web, VolumeId: !Ref Data, Device: /dev/sdf}
  live:
    instances: [{}]
    volumes: [{}, {Device: /dev/sdg}]
    stack:
      resources:
        Web: [AWS::EC2::Instance, i-0000000000000000a]
        Data: [AWS::EC2::Volume, vol-00000000000000002]
        Mount: [AWS::EC2::VolumeAttachment, vol-00000000000000002|i-0000000000000000a]
  expect:
  - {kind: drift, id: vol-00000000000000002, fields: {Encrypted: [replace, refuse]}}
  - {kind: drift, id: vol-00000000000000002, replacement: none, fields: {"Attachments[i-0000000000000000a]": [in_place, in_place]}}

- name: a-deleted-volume-that-a-stacks-instance-names-is-one-finding
  files:
    web.yaml: |
      Resources:
        Web: {Type: AWS::EC2::Instance, Properties: {InstanceType: t3.small, Volumes: [{Device: /dev/sdf, VolumeId: !Ref Data}]}}
        Data: {Type: AWS::EC2::Volume, Properties: {AvailabilityZone: us-east-1a, Size: 30}}
  live:
    instances: [{}]
    stack: {resources: {Web: [AWS::EC2::Instance, i-0000000000000000a], Data: [AWS::EC2::Volume, vol-00000000000000002]}}
  expect: [{kind: missing, id: vol-00000000000000002}]

- name: provider-aws-never-updates-a-volume
  files:
    data.yaml: |
      apiVersion: ec2.aws.crossplane.io/v1alpha1
      kind: Volume
      metadata: {name: data, annotations: {crossplane.io/external-name: vol-00000000000000001}}
      spec:
        forProvider:
          region: us-east-1
          availabilityZone: us-east-1a
          size: 50
          volumeType: gp3
          tagSpecifications: [{resourceType: volume, tags: [{key: team, value: data}]}]
  live: {instances: [], volumes: [{InstanceId: null}]}
  expect: [{kind: drift, fields: {Size: [in_place, ignore], "Tags[team]": [in_place, ignore]}}]

- name: upjets-attachment-refers-to-its-instance-and-volume
  files:
    all.yaml: |
      apiVersion: ec2.aws.upbound.io/v1beta2
      kind: Instance
      metadata: {name: web, labels: {role: web}, annotations: {crossplane.io/external-name: i-0000000000000000a}}
      spec: {forProvider: {region: us-east-1, tags: {Name: web}}}
      ---
      apiVersion: ec2.aws.upbound.io/v1beta1
      kind: EBSVolume
      metadata: {name: data, annotations: {crossplane.io/external-name: vol-00000000000000002}}
      spec: {forProvider: {region: us-east-1, availabilityZone: us-east-1a, size: 30, type: gp3}}
      ---
      apiVersion: ec2.aws.upbound.io/v1beta1
      kind: VolumeAttachment
      metadata: {name: data}
      spec:
        forProvider:
          region: us-east-1
          deviceName: /dev/sdf
          volumeIdRef: {name: data}
          instanceIdSelector: {matchLabels: {role: web}}
  live: {instances: [{}], volumes: [{}, {InstanceId: null}]}
  expect: [{kind: drift, id: vol-00000000000000002, fields: {"Attachments[i-0000000000000000a]": [in_place, in_place]}}]

- name: with-the-code-a-refresh-absorbs-no-growth-and-no-detachment
  state: {aws_instance.web: *saw_it, aws_ebs_volume.data: {size: 200}}
  files:
    main.tf: |
      resource "aws_instance" "web" {
        ami  = "ami-00000001"
        tags = { Name = "web" }
      }
      resource "aws_ebs_volume" "data" {
        availability_zone = "us-east-1a"
        size              = 30
      }
      resource "aws_volume_attachment" "data" {
        device_name = "/dev/sdf"
        instance_id = aws_instance.web.id
        volume_id   = aws_ebs_volume.data.id
      }
  live: {instances: [{}], volumes: [{}, {InstanceId: null, Size: 200, Iops: 6000}]}
  expect:
  - {kind: drift, id: vol-00000000000000002, fields: {Size: [replace, refuse]}}
  - {kind: drift, id: vol-00000000000000002, fields: {"Attachments[i-0000000000000000a]": [in_place]}}
  ignored: [Iops]

- name: an-attachment-that-left-the-code
  state: {aws_ebs_volume.data: {}, aws_volume_attachment.data: {}}
  files:
    main.tf: &only_the_volume |
      resource "aws_ebs_volume" "data" {
        availability_zone = "us-east-1a"
        size              = 30
      }
  live: {instances: [], volumes: [{InstanceId: null}, {Device: /dev/sdf}]}
  expect: [{kind: drift, id: vol-00000000000000002, replacement: none, fields: {"Attachments[i-0000000000000000a]": [in_place]}}]
  says: [put aws_volume_attachment.data back in the code, unmount it before]
  never: [attach-volume]

- name: an-attachment-that-left-the-code-and-is-gone
  state: {aws_ebs_volume.data: {}, aws_volume_attachment.data: {}}
  files: {main.tf: *only_the_volume}
  live: {instances: [], volumes: [{InstanceId: null}, {InstanceId: null}]}
  expect: []
