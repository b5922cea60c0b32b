# Network interfaces, Elastic IP addresses, and the other resources that act on an instance or a group.
- name: an-interface-as-declared
  state:
    aws_instance.web: {}
    aws_network_interface.nic: &nic
      id: eni-0000000000000000a
      subnet_id: subnet-0000000a
      description: ""
      private_ip: 10.0.0.10
      private_ips: [10.0.0.10]
      private_ip_list: [10.0.0.10]
      private_ips_count: 0
      security_groups: [sg-0000000a]
      source_dest_check: true
      interface_type: interface
      enable_primary_ipv6: null
      attachment: [{attachment_id: eni-attach-1, instance: i-0000000000000000a, device_index: 0, network_card_index: 0}]
      tags: {}
  live:
    instances: [{}]
    raw:
      interfaces:
        NetworkInterfaces:
        - &live_nic
          NetworkInterfaceId: eni-0000000000000000a
          AvailabilityZone: us-east-1a
          SubnetId: subnet-0000000a
          Description: ""
          InterfaceType: interface
          PrivateIpAddress: 10.0.0.10
          PrivateIpAddresses: [{PrivateIpAddress: 10.0.0.10, Primary: true}, {PrivateIpAddress: 10.0.0.77, Primary: false}]
          Groups: [{GroupId: sg-0000000a}]
          SourceDestCheck: true
          Attachment: {InstanceId: i-0000000000000000a, DeviceIndex: 0}
          TagSet: []
        - {NetworkInterfaceId: eni-0000000000000000f, AvailabilityZone: us-east-1a}
  expect: []
  status: {eni-0000000000000000a: in_sync}
  never: [eni-0000000000000000f]

- name: an-interface-edited-by-hand-is-one-finding
  state: {aws_instance.web: {source_dest_check: true}, aws_network_interface.nic: *nic}
  live:
    instances: [{SourceDestCheck: false, SecurityGroups: &other_group [{GroupId: sg-0000000b}]}]
    raw: {interfaces: {NetworkInterfaces: [{<<: *live_nic, Groups: *other_group, SourceDestCheck: false, Description: edited, TagSet: [{Key: stray, Value: x}]}]}}
  expect:
  - kind: drift
    id: eni-0000000000000000a
    replacement: none
    fields: {Groups: [in_place, in_place], SourceDestCheck: [in_place], Description: [in_place], "Tags[stray]": [in_place]}

- name: terraform-replaces-an-interface-whose-primary-address-the-code-lacks
  state: {aws_network_interface.nic: *nic}
  files:
    main.tf: |
      resource "aws_network_interface" "nic" {
        subnet_id   = "subnet-0000000a"
        private_ips = ["10.0.0.11"]
      }
  live: {instances: [], raw: {interfaces: {NetworkInterfaces: [*live_nic]}}}
  expect: [{kind: drift, id: eni-0000000000000000a, fields: {"PrivateIpAddresses*": [in_place, replace]}}]

- name: groups-that-terraform-changed-on-the-interface
  state: &regrouped {aws_instance.web: {}, aws_network_interface.nic: {<<: *nic, security_groups: [sg-0000000b]}}
  live:
    instances: [{SecurityGroups: *other_group}]
    raw: {interfaces: {NetworkInterfaces: [{<<: *live_nic, Groups: *other_group}]}}
  expect: []

- name: with-no-interfaces-recorded-the-instance-is-held-to-its-interfaces-groups
  state: *regrouped
  live: {instances: [{SecurityGroups: *other_group}]}
  expect: []
  status: {eni-0000000000000000a: not_compared, i-0000000000000000a: in_sync}
  says: ["ec2:DescribeNetworkInterfaces"]

- name: with-no-interfaces-recorded-other-groups-still-show
  state: *regrouped
  live: {instances: [{}]}
  expect: [{kind: drift, id: i-0000000000000000a, fields: {SecurityGroupIds: [in_place]}}]

- name: a-group-that-its-own-resource-attaches
  state: &with_group
    aws_instance.web: {primary_network_interface_id: eni-0000000000000000a}
    aws_network_interface_sg_attachment.ssh: {id: sg-0000000b_eni-0000000000000000a, network_interface_id: eni-0000000000000000a, security_group_id: sg-0000000b}
  live:
    instances: [{SecurityGroups: &both_groups [{GroupId: sg-0000000a}, {GroupId: sg-0000000b}]}]
    raw: {interfaces: {NetworkInterfaces: [{<<: *live_nic, Groups: *both_groups}]}}
  expect: []

- name: an-attached-group-that-was-taken-off-is-one-finding
  state: *with_group
  live: {instances: [{}], raw: {interfaces: {NetworkInterfaces: [*live_nic]}}}
  expect: [{kind: drift, id: eni-0000000000000000a, fields: {"Groups[sg-0000000b]": [in_place, in_place]}}]

- name: a-detached-interface-is-one-finding
  state:
    aws_instance.web: {}
    aws_network_interface.nic: &second {<<: *nic, id: eni-0000000000000000b, attachment: [{instance: i-0000000000000000a, device_index: 1}]}
    aws_network_interface_attachment.nic: {id: eni-attach-2, network_interface_id: eni-0000000000000000b, instance_id: i-0000000000000000a, device_index: 1, status: attached}
  live:
    instances: [{}]
    raw: &detached {interfaces: {NetworkInterfaces: [{<<: *live_nic, NetworkInterfaceId: eni-0000000000000000b, Attachment: null}]}}
  expect: [{kind: drift, id: eni-0000000000000000b, replacement: none, fields: {Attachment: [in_place, in_place]}}]
  says: [remove aws_network_interface_attachment.nic]

- name: an-interface-whose-instance-terraform-replaced
  state:
    aws_instance.web: {network_interface: [{device_index: 0, network_interface_id: eni-0000000000000000a}]}
    aws_network_interface.nic: {<<: *nic, attachment: [{instance: i-00000000000000009, device_index: 0}]}
  live: {instances: [{}], raw: {interfaces: {NetworkInterfaces: [*live_nic]}}}
  expect: []
  status: {eni-0000000000000000a: in_sync}

- name: a-stacks-interface-and-attachment
  files:
    web.yaml: |
      Resources:
        Web: {Type: AWS::EC2::Instance, Properties: {InstanceType: t3.small}}
        Nic:
          Type: AWS::EC2::NetworkInterface
          Properties:
            SubnetId: subnet-0000000b
            GroupSet: [sg-0000000a]
            PrivateIpAddresses: [{PrivateIpAddress: 10.0.0.10, Primary: true}]
            SecondaryPrivateIpAddressCount: 1
        Plug:
          Type: AWS::EC2::NetworkInterfaceAttachment
          Properties: {InstanceId: !Ref Web, NetworkInterfaceId: !Ref Nic, DeviceIndex: "1"}
  live:
    instances: [{}]
    raw: *detached
    stack:
      resources:
        Web: [AWS::EC2::Instance, i-0000000000000000a]
        Nic: [AWS::EC2::NetworkInterface, eni-0000000000000000b]
        Plug: [AWS::EC2::NetworkInterfaceAttachment, eni-attach-2]
  expect:
  - {kind: drift, id: eni-0000000000000000b, fields: {SubnetId: [replace, replace]}}
  - {kind: drift, id: eni-0000000000000000b, replacement: none, fields: {Attachment: [in_place, in_place]}}

- name: an-address-as-declared
  state: &bastion
    aws_instance.web: {associate_public_ip_address: true}
    aws_eip.web: &eip {id: eipalloc-0000000a, domain: vpc, instance: i-0000000000000000a, network_interface: eni-0000000000000000a, public_ip: 192.0.2.10, tags: {}}
  live:
    instances: [{PublicIpAddress: 192.0.2.10}]
    raw: &held
      addresses: {Addresses: [&live_eip {AllocationId: eipalloc-0000000a, PublicIp: 192.0.2.10, InstanceId: i-0000000000000000a, NetworkInterfaceId: eni-0000000000000000a}]}
  expect: []
  status: {eipalloc-0000000a: in_sync}

- name: an-address-taken-away-is-one-finding
  state: *bastion
  live:
    instances: [{}]
    raw: &free {addresses: {Addresses: [{AllocationId: eipalloc-0000000a, PublicIp: 192.0.2.10}]}}
  expect: [{kind: drift, id: eipalloc-0000000a, replacement: none, fields: {Association: [in_place, in_place]}}]

- name: an-address-released-is-one-finding
  state: {<<: *bastion, aws_eip_association.web: &association {id: eipassoc-1, allocation_id: eipalloc-0000000a, instance_id: i-0000000000000000a}}
  live: {instances: [{}], raw: {addresses: {Addresses: []}}}
  expect: [{kind: missing, id: eipalloc-0000000a}]

- name: an-association-that-terraform-moved
  state:
    aws_instance.web: {}
    aws_eip.web: {<<: *eip, instance: i-0000000000000000b, network_interface: eni-0000000000000000b}
    aws_eip_association.web: *association
  live: {instances: [{}], raw: *held}
  expect: []
  status: {eipalloc-0000000a: in_sync}

- name: an-address-follows-its-interface-to-another-instance
  state: {aws_instance.web: {}, aws_eip.web: {<<: *eip, instance: i-0000000000000000b}}
  live: {instances: [{}], raw: *held}
  expect: []
  verified: [Association]

- name: an-address-that-a-nat-gateway-had
  state: {aws_eip.nat: {<<: *eip, instance: "", network_interface: eni-0000000000000000c}}
  live: {instances: [], raw: *free}
  expect: []
  unverified: [Association]

- name: addresses-that-were-not-recorded
  state: *bastion
  live: {instances: [{}]}
  expect: []
  status: {eipalloc-0000000a: not_compared}
  says: ["ec2:DescribeAddresses"]

- name: with-the-code-a-refresh-absorbs-no-move-of-an-address
  state:
    aws_instance.web: {}
    aws_eip.web: {<<: *eip, instance: i-0000000000000000b, network_interface: eni-0000000000000000b}
  files:
    main.tf: |
      resource "aws_instance" "web" {
        ami  = "ami-00000001"
        tags = { Name = "web" }
      }
      resource "aws_eip" "web" { instance = aws_instance.web.id }
  live:
    instances: [{}]
    raw: {addresses: {Addresses: [{<<: *live_eip, InstanceId: i-0000000000000000b, NetworkInterfaceId: eni-0000000000000000b}]}}
  expect: [{kind: drift, id: eipalloc-0000000a, fields: {Association: [in_place, in_place]}}]

- name: an-association-that-the-code-does-not-ask-for
  state: {aws_eip.web: *eip}
  files: {main.tf: 'resource "aws_eip" "web" {}'}
  live: {instances: [], raw: *free}
  expect: []

- name: an-interfaces-code-sets-its-addresses-and-defaults
  state: {aws_network_interface.nic: {<<: *nic, source_dest_check: false}}
  files:
    main.tf: |
      resource "aws_network_interface" "nic" {
        subnet_id   = "subnet-0000000a"
        private_ips = ["10.0.0.10"]
      }
  live: {instances: [], raw: {interfaces: {NetworkInterfaces: [{<<: *live_nic, SourceDestCheck: false}]}}}
  expect: [{kind: drift, fields: {"PrivateIpAddresses*": [in_place], SourceDestCheck: [in_place]}}]

- name: an-association-that-left-the-code
  state: {aws_eip.web: *eip, aws_eip_association.web: *association}
  files: {main.tf: 'resource "aws_eip" "web" {}'}
  live: {instances: [], raw: *held}
  expect: [{kind: drift, id: eipalloc-0000000a, fields: {Association: [in_place]}}]
  says: [put aws_eip_association.web back in the code]

- name: a-stack-knows-an-address-by-its-public-ip
  files: &template
    web.yaml: |
      Resources:
        Web: {Type: AWS::EC2::Instance, Properties: {InstanceType: t3.small}}
        Ip: {Type: AWS::EC2::EIP, Properties: {Domain: vpc}}
        Link:
          Type: AWS::EC2::EIPAssociation
          Properties: {AllocationId: !GetAtt Ip.AllocationId, InstanceId: !Ref Web}
  live:
    instances: [{}]
    raw: *free
    stack: &stack
      resources:
        Web: [AWS::EC2::Instance, i-0000000000000000a]
        Ip: [AWS::EC2::EIP, 192.0.2.10]
        Link: [AWS::EC2::EIPAssociation, eipassoc-1]
  expect: [{kind: drift, id: eipalloc-0000000a, replacement: none, fields: {Association: [in_place, in_place]}}]

- name: a-stacks-address-that-was-released
  files: *template
  live: {instances: [{}], raw: {addresses: {Addresses: []}}, stack: *stack}
  expect: [{kind: missing, id: 192.0.2.10}]

- name: a-stacks-address-that-was-not-recorded
  files: *template
  live: {instances: [{}], stack: *stack}
  expect: []

- name: crossplanes-addresses-and-interfaces
  files:
    all.yaml: |
      apiVersion: ec2.aws.crossplane.io/v1beta1
      kind: Address
      metadata: {name: old, annotations: {crossplane.io/external-name: eipalloc-0000000b}}
      spec: {forProvider: {region: us-east-1, domain: standard, tags: [{key: team, value: web}]}}
      ---
      apiVersion: ec2.aws.upbound.io/v1beta1
      kind: EIP
      metadata: {name: web, annotations: {crossplane.io/external-name: eipalloc-0000000a}}
      spec: {forProvider: {region: us-east-1, domain: vpc}}
      ---
      apiVersion: ec2.aws.upbound.io/v1beta1
      kind: NetworkInterface
      metadata: {name: web, annotations: {crossplane.io/external-name: eni-0000000000000000a}}
      spec: {forProvider: {region: us-east-1, subnetId: subnet-0000000a, sourceDestCheck: false}}
      ---
      apiVersion: ec2.aws.upbound.io/v1beta1
      kind: EIPAssociation
      metadata: {name: web}
      spec: {forProvider: {region: us-east-1, allocationIdRef: {name: web}, networkInterfaceIdRef: {name: web}}}
  live:
    instances: []
    raw:
      interfaces: {NetworkInterfaces: [*live_nic]}
      addresses: {Addresses: [{<<: *live_eip, NetworkInterfaceId: eni-0000000000000000b}, {AllocationId: eipalloc-0000000b, PublicIp: 192.0.2.11}]}
  expect:
  - {kind: drift, id: eipalloc-0000000b, fields: {"Tags[team]": [in_place, in_place]}}
  - {kind: drift, id: eni-0000000000000000a, fields: {SourceDestCheck: [in_place, in_place]}}
  - {kind: drift, id: eipalloc-0000000a, fields: {Association: [in_place, in_place]}}

- name: a-stopped-instance-that-should-run
  state: &runs {aws_instance.web: {}, aws_ec2_instance_state.web: {id: i-0000000000000000a, instance_id: i-0000000000000000a, state: running}}
  live: {instances: [{State: {Name: stopped}}]}
  expect: [{kind: drift, id: i-0000000000000000a, replacement: none, fields: {State: [in_place, in_place]}}]

- name: a-running-instance-that-should-run
  state: *runs
  live: {instances: [{}]}
  expect: []
  status: {i-0000000000000000a: in_sync}

- name: an-instance-that-is-stopping-as-declared
  state: {aws_instance.web: {}, aws_ec2_instance_state.web: {id: i-0000000000000000a, instance_id: i-0000000000000000a, state: stopped}}
  live: {instances: [{State: {Name: stopping}}]}
  expect: []

- name: a-stopped-instance-of-which-nothing-says-that-it-runs
  terraform: {instance_state: running}
  live: {instances: [{State: {Name: stopped}}]}
  expect: []

- name: a-target-group-attachment-that-terraform-moved
  state: &moved
    aws_autoscaling_group.web: {target_group_arns: [blue], traffic_source: [{identifier: blue, type: elbv2}]}
    aws_autoscaling_attachment.web: {autoscaling_group_name: web, lb_target_group_arn: green}
  live:
    groups: [{TargetGroupARNs: [green], TrafficSources: [{Identifier: green}]}]
    templates: &templates [{versions: {1: {}}}]
  expect: []

- name: a-moved-attachment-excuses-no-other-target-group
  state: *moved
  live: {groups: [{TargetGroupARNs: [green, red], TrafficSources: [{Identifier: green}, {Identifier: red}]}], templates: *templates}
  expect: [{kind: drift, id: web}]

- name: a-moved-attachment-that-was-detached
  state: *moved
  live: {groups: [{TargetGroupARNs: [], TrafficSources: []}], templates: *templates}
  expect: [{kind: drift, id: web}]
