# Security groups and their rules, inline and standalone, in each format.

# Terraform's state

- name: a-port-that-nothing-declares
  type: aws_security_group
  terraform: {ingress: [&https {protocol: tcp, from_port: 443, to_port: 443, cidr_blocks: [10.0.0.0/8], self: false, description: ""}]}
  live: {security_groups: [{in: [tcp 443 10.0.0.0/8, tcp 22 0.0.0.0/0]}]}
  expect: [{kind: drift, id: sg-0000000a, replacement: none, fields: {"Ingress[tcp 22 0.0.0.0/0]": [in_place]}}]
  says: [revoke-security-group-ingress, open_to_world]

- name: terraform-spells-rules-in-its-own-way
  type: aws_default_security_group
  terraform:
    id: sg-0000000a
    ingress:
      - {protocol: all, from_port: 0, to_port: 0, self: true, security_groups: [999988887777/sg-0000000f]}
      - {protocol: "17", from_port: 53, to_port: 53, ipv6_cidr_blocks: ["2001:DB8:0::1/32"], prefix_list_ids: [pl-1], description: dns}
      - {protocol: "50", from_port: 0, to_port: 0, cidr_blocks: [192.0.2.1/32]}
      - {protocol: "58", from_port: -1, to_port: -1, ipv6_cidr_blocks: ["::/0"]}
  live:
    security_groups:
      - in: [all sg-0000000a, all 999988887777/sg-0000000f, "udp 53 2001:db8::/32 dns", udp 53 pl-1 dns, 50 192.0.2.1/32, "icmpv6 -1 ::/0"]
        out: []
  expect: []
  status: {sg-0000000a: in_sync}

- name: icmp-type-0-is-not-any-type
  type: aws_security_group
  terraform: {ingress: [{protocol: icmp, from_port: 0, to_port: -1, cidr_blocks: [10.0.0.0/8]}]}
  live: {security_groups: [{in: [icmp -1 10.0.0.0/8]}]}
  expect: [{kind: drift, fields: {"Ingress[icmp 0 10.0.0.0/8]": [in_place], "Ingress[icmp any 10.0.0.0/8]": [in_place]}}]

- name: a-description-is-a-value-of-its-rule
  type: aws_security_group
  terraform: {ingress: [*https]}
  live: {security_groups: [{in: [tcp 443 10.0.0.0/8 for now]}]}
  expect: [{kind: drift, fields: {"Ingress[tcp 443 10.0.0.0/8].Description": [in_place, in_place]}}]
  never: [revoke-]

- name: a-widened-rule-is-not-to-be-revoked-before-the-declared-one-is-back
  state:
    aws_security_group.web: {}
    aws_security_group_rule.https: &rule {id: sgrule-1, type: ingress, security_group_id: sg-0000000a, protocol: tcp, from_port: 443, to_port: 443, cidr_blocks: [10.0.0.0/8]}
  live: {security_groups: [{in: [tcp 443 0.0.0.0/0]}]}
  expect:
    - {kind: drift, id: sg-0000000a, fields: {"Ingress[tcp 443 0.0.0.0/0]": [in_place]}}
    - {kind: drift, id: sg-0000000a, replacement: none, fields: {"Ingress[tcp 443 10.0.0.0/8]": [in_place, in_place]}}
  says: ["do not revoke Ingress[tcp 443 0.0.0.0/0] yet"]
  never: [revoke-]

- name: a-rule-that-is-gone-holds-back-no-command-for-other-ports
  state: {aws_security_group.web: {}, aws_security_group_rule.https: *rule}
  live: {security_groups: [{in: [tcp 3389 0.0.0.0/0]}]}
  expect: [{kind: drift}, {kind: drift}]
  says: [revoke-security-group-ingress, plan and apply]
  never: [do not revoke]

- name: a-revoked-standalone-rule-is-reported-once
  state: {aws_security_group.web: {ingress: [*https]}, aws_security_group_rule.https: *rule}
  live: {security_groups: [{}]}
  expect: [{kind: drift, id: sg-0000000a, fields: {"Ingress[tcp 443 10.0.0.0/8]": [in_place]}}]

- name: the-copy-of-a-destroyed-standalone-rule-is-no-drift
  state:
    aws_security_group.web: {ingress: [*https, {<<: *https, from_port: 80, to_port: 80}]}
    aws_security_group_rule.https: *rule
  live: {security_groups: [{in: [tcp 443 10.0.0.0/8]}]}
  expect: []
  unverified: ["Ingress[tcp 80 10.0.0.0/8]"]

- name: on-an-undeclared-group-only-the-declared-rules-count
  state:
    aws_security_group_rule.https: *rule
    aws_vpc_security_group_egress_rule.out: {id: sgr-2, security_group_id: sg-0000000a, ip_protocol: "-1", from_port: null, to_port: null, cidr_ipv6: "::/0"}
  live: {security_groups: [{in: [tcp 443 10.0.0.0/8, tcp 22 0.0.0.0/0]}, {GroupId: sg-0000000b}]}
  expect: [{kind: drift, id: sg-0000000a, fields: {"Egress[all ::/0]": [in_place, in_place]}}]
  never: [sg-0000000b]

- name: a-deleted-group-is-missing-once
  state: {aws_security_group.web: {}, aws_security_group_rule.https: *rule}
  live: {security_groups: [{GroupId: sg-0000000b}]}
  expect: [{kind: missing, id: sg-0000000a}]

- name: a-rule-whose-undeclared-group-was-deleted
  state: {aws_security_group_rule.https: *rule}
  live: {security_groups: [{GroupId: sg-0000000b}]}
  expect: [{kind: missing, id: sg-0000000a}]

- name: the-rules-of-controllers-come-and-go
  type: aws_security_group
  terraform: {ingress: [{<<: *https, description: kubernetes.io/rule/nlb/health=a1}]}
  live:
    security_groups:
      - in: ["tcp 8000:8100 sg-0000000c elbv2.k8s.aws/targetGroupBinding=shared", all sg-0000000b, tcp 22 sg-0000000b]
      - {GroupId: sg-0000000b, GroupName: k8s-elb-a1}
  expect: [{kind: drift, fields: {"Ingress[tcp 22 sg-0000000b]": [in_place]}}]
  ignored: ["Ingress[tcp 8000-8100 sg-0000000c]", "Ingress[all sg-0000000b]"]

- name: a-broken-file-may-declare-a-rule
  state: {aws_security_group.web: {}}
  files: {other.tfstate: '{"version": 4, "terraform_version": "1.9.0", "resources": ['}
  live: {security_groups: [{in: [tcp 22 0.0.0.0/0]}]}
  expect: []
  exit: 2

- name: the-groups-own-fields
  type: aws_security_group
  terraform: {description: front, tags_all: {team: web}}
  live: {security_groups: [{Tags: [{Key: team, Value: web}, {Key: by, Value: hand}]}]}
  expect: [{kind: drift, replacement: required, fields: {Description: [replace, replace], "Tags[by]": [in_place, in_place]}}]

- name: recordings-without-security-groups
  type: aws_security_group
  terraform: {}
  live: {instances: [{}], raw: {rules: {SecurityGroupRules: [{SecurityGroupRuleId: sgr-1, GroupId: sg-0000000a}]}}}
  expect: [{kind: unmanaged}]
  status: {sg-0000000a: not_compared}

# Terraform's code

- name: a-refresh-absorbs-no-rule-beside-inline-ones
  type: aws_security_group
  terraform: {ingress: [*https, &ssh {<<: *https, from_port: 22, to_port: 22, cidr_blocks: [0.0.0.0/0]}]}
  files:
    main.tf: |
      resource "aws_security_group" "web" {
        description = "web"
        dynamic "ingress" {
          for_each = [443, 8443]
          content {
            protocol    = "tcp"
            from_port   = ingress.value
            to_port     = ingress.value
            cidr_blocks = ["10.0.0.0/8"]
          }
        }
      }
  live: {security_groups: [{in: [tcp 443 10.0.0.0/8, tcp 22 0.0.0.0/0]}]}
  expect:
    - kind: drift
      fields:
        "Ingress[tcp 22 0.0.0.0/0]": [in_place, in_place]
        "Ingress[tcp 8443 10.0.0.0/8]": [in_place, in_place]
        "Egress[all 0.0.0.0/0]": [in_place, ignore]
  at: main.tf:9

- name: the-state-fills-in-only-what-the-code-leaves-unknown
  type: aws_security_group
  terraform: {ingress: [*https, *ssh], egress: []}
  files:
    main.tf: |
      variable "office" {}
      resource "aws_security_group" "web" {
        description = "web"
        ingress {
          protocol    = "tcp"
          from_port   = 443
          to_port     = 443
          cidr_blocks = [var.office]
        }
      }
  live: {security_groups: [{in: [tcp 443 10.0.0.0/8, tcp 443 192.0.2.0/24, tcp 22 0.0.0.0/0], out: []}]}
  expect: [{kind: drift, fields: {"Ingress[tcp 22 0.0.0.0/0]": [in_place], "Ingress[tcp 443 192.0.2.0/24]": [in_place]}}]
  unverified: ["Ingress[tcp 443 IPv4?]"]

- name: a-dynamic-block-that-is-not-known-leaves-the-states-rules
  type: aws_security_group
  terraform: {ingress: [*https], egress: []}
  files:
    main.tf: |
      variable "ports" {}
      resource "aws_security_group" "web" {
        description = "web"
        dynamic "ingress" {
          for_each = var.ports
          content {}
        }
      }
  live: {security_groups: [{in: [tcp 443 10.0.0.0/8, tcp 22 0.0.0.0/0], out: []}]}
  expect: [{kind: drift, fields: {"Ingress[tcp 22 0.0.0.0/0]": [in_place]}}]
  unverified: [Ingress]

- name: ignore-changes-covers-a-direction
  type: aws_security_group
  terraform: {}
  files:
    main.tf: |
      resource "aws_security_group" "web" {
        description = "web"
        lifecycle { ignore_changes = [ingress] }
      }
  live: {security_groups: [{in: [tcp 22 10.0.0.0/8]}]}
  expect: [{kind: drift, fields: {"Egress[all 0.0.0.0/0]": [in_place]}}]
  ignored: ["Ingress[tcp 22 10.0.0.0/8]"]

- name: standalone-rules-follow-their-code
  state:
    aws_security_group_rule.https: {<<: *rule, description: by hand}
    aws_security_group_rule.dropped: {<<: *rule, id: sgrule-2, from_port: 80, to_port: 80}
  files:
    main.tf: |
      resource "aws_security_group_rule" "https" {
        type              = "ingress"
        security_group_id = "sg-0000000a"
        protocol          = "tcp"
        from_port         = 443
        to_port           = 443
        cidr_blocks       = ["10.0.0.0/8"]
      }
      resource "aws_vpc_security_group_ingress_rule" "revoked_and_refreshed" {
        security_group_id = aws_security_group_rule.https.security_group_id
        ip_protocol       = "udp"
        from_port         = 53
        to_port           = 53
        cidr_ipv4         = "10.0.0.0/8"
      }
  live: {security_groups: [{in: [tcp 443 10.0.0.0/8 by hand, tcp 80 10.0.0.0/8]}]}
  expect:
    - {kind: drift, fields: {"Ingress[tcp 443 10.0.0.0/8].Description": [in_place, in_place]}}
    - {kind: drift, replacement: none, fields: {"Ingress[tcp 80 10.0.0.0/8]": [in_place, in_place]}}
    - {kind: drift, id: sg-0000000a, fields: {"Ingress[udp 53 10.0.0.0/8]": [in_place, in_place]}}
  at: main.tf:14

# CloudFormation

- name: cloudformation-spells-rules-in-its-own-way
  files:
    web.yaml: |
      Resources:
        Web:
          Type: AWS::EC2::SecurityGroup
          Properties:
            GroupDescription: web
            SecurityGroupIngress:
              - {IpProtocol: 6, FromPort: "443", ToPort: "443", CidrIp: 10.1.2.3/8}
              - {IpProtocol: TCP, FromPort: 443, ToPort: 443, CidrIp: 10.0.0.0/8}
              - {IpProtocol: -1, FromPort: 0, ToPort: 65535, CidrIpv6: "::0/0"}
              - !Ref AWS::NoValue
        Peers:
          Type: AWS::EC2::SecurityGroupIngress
          Properties: {GroupId: !GetAtt Web.GroupId, IpProtocol: icmp, FromPort: 8, ToPort: -1, SourceSecurityGroupId: !Ref Web}
  live:
    security_groups: [{in: [tcp 443 10.0.0.0/8, "all ::/0", "icmp 8:-1 sg-0000000a"], out: [all 0.0.0.0/0, "all ::/0"]}]
    stack: {resources: {Web: &group [AWS::EC2::SecurityGroup, sg-0000000a], Peers: [AWS::EC2::SecurityGroupIngress, sgr-1]}}
  expect: []
  status: {sg-0000000a: in_sync}

- name: the-default-egress-was-revoked
  files:
    web.yaml: |
      Resources:
        Web: {Type: AWS::EC2::SecurityGroup, Properties: {GroupDescription: front}}
  live: {security_groups: [{out: []}], stack: {resources: {Web: *group}}}
  expect: [{kind: drift, fields: {"Egress[all 0.0.0.0/0]": [in_place], Description: [replace, replace]}}]

- name: declared-egress-takes-the-place-of-the-default
  files:
    web.yaml: |
      Resources:
        Web:
          Type: AWS::EC2::SecurityGroup
          Properties:
            GroupDescription: web
            SecurityGroupEgress: [{IpProtocol: icmp, FromPort: 252, ToPort: 86, CidrIp: 255.255.255.255/32}]
  live: {security_groups: [{out: ["icmp 252:86 255.255.255.255/32", all 0.0.0.0/0]}], stack: {resources: {Web: *group}}}
  expect: [{kind: drift, fields: {"Egress[all 0.0.0.0/0]": [in_place, ignore]}}]
  never: [open_to_world]

- name: standalone-egress-may-remove-the-default
  files:
    web.yaml: |
      Resources:
        Web: {Type: AWS::EC2::SecurityGroup, Properties: {GroupDescription: web}}
        Out:
          Type: AWS::EC2::SecurityGroupEgress
          Properties: {GroupId: !Ref Web, IpProtocol: tcp, FromPort: 443, ToPort: 443, DestinationPrefixListId: pl-1}
  live: {security_groups: [{out: [tcp 443 pl-1]}], stack: {resources: {Web: *group, Out: [AWS::EC2::SecurityGroupEgress, sgr-1]}}}
  expect: []

- name: in-a-default-vpc-groups-go-by-name
  files:
    web.yaml: |
      Resources:
        Web: {Type: AWS::EC2::SecurityGroup, Properties: {GroupDescription: web}}
        Peers:
          Type: AWS::EC2::SecurityGroupIngress
          Properties: {GroupName: !Ref Web, IpProtocol: tcp, FromPort: 80, ToPort: 80, SourceSecurityGroupName: front door}
  live:
    security_groups: [{in: [tcp 80 sg-0000000b, tcp 80 sg-0000000c]}, {GroupId: sg-0000000b, GroupName: other}, {GroupId: sg-0000000c, GroupName: front door}]
    stack: {resources: {Web: [AWS::EC2::SecurityGroup, web], Peers: [AWS::EC2::SecurityGroupIngress, Peers]}}
  expect: [{kind: drift, id: sg-0000000a, fields: {"Ingress[tcp 80 sg-0000000b]": [in_place]}}]

- name: an-unknown-peer-hides-only-the-rules-that-fit-it
  files:
    web.yaml: |
      Resources:
        Web:
          Type: AWS::EC2::SecurityGroup
          Properties:
            GroupDescription: web
            SecurityGroupIngress: [{IpProtocol: tcp, FromPort: 443, ToPort: 443, CidrIp: "{{resolve:ssm:office}}"}]
  live: {security_groups: [{in: [tcp 443 192.0.2.0/24, "tcp 443 ::/0", tcp 22 192.0.2.0/24]}], stack: {resources: {Web: *group}}}
  expect: [{kind: drift, fields: {"Ingress[tcp 443 ::/0]": [in_place], "Ingress[tcp 22 192.0.2.0/24]": [in_place]}}]
  unverified: ["Ingress[tcp 443 IPv4?]", "Ingress[tcp 443 192.0.2.0/24]"]

- name: a-secret-description-is-withheld
  files:
    web.yaml: |
      Parameters: {Note: {Type: String, NoEcho: true}}
      Resources:
        Web:
          Type: AWS::EC2::SecurityGroup
          Properties:
            GroupDescription: web
            SecurityGroupIngress:
              - {IpProtocol: tcp, FromPort: 443, ToPort: 443, CidrIp: 10.0.0.0/8, Description: !Ref Note}
              - {IpProtocol: tcp, FromPort: 80, ToPort: 80, CidrIp: 10.0.0.0/8}
  live:
    security_groups: [{in: [tcp 443 10.0.0.0/8 hunter2, tcp 80 10.0.0.0/8 hunter2, tcp 81 sg-0000000b kubernetes.io/rule/nlb/client=a]}]
    stack: {resources: {Web: *group}, parameters: {Note: "****"}}
  expect: []
  secrets: [hunter2]

- name: a-secret-name-is-withheld
  files:
    web.yaml: |
      Parameters: {Name: {Type: String, NoEcho: true}}
      Resources:
        Web: {Type: AWS::EC2::SecurityGroup, Properties: {GroupName: !Ref Name, GroupDescription: web}}
  live: {security_groups: [{GroupName: hunter2}], stack: {resources: {Web: *group}, parameters: {Name: "****"}}}
  expect: []
  secrets: [hunter2]

- name: a-group-that-goes-by-name-keeps-its-secrets-too
  files:
    web.yaml: |
      Parameters: {Owner: {Type: String, NoEcho: true}}
      Resources:
        Web: {Type: AWS::EC2::SecurityGroup, Properties: {GroupDescription: web, Tags: [{Key: owner, Value: !Ref Owner}]}}
  live:
    security_groups: [{in: [tcp 22 10.0.0.0/8], Tags: [{Key: owner, Value: hunter2}]}]
    stack: {resources: {Web: [AWS::EC2::SecurityGroup, web]}, parameters: {Owner: "****"}}
  expect: [{kind: drift, id: sg-0000000a}]
  secrets: [hunter2]

- name: a-misspelt-key-of-a-rule-raises-no-drift
  files:
    web.yaml: |
      Resources:
        Web:
          Type: AWS::EC2::SecurityGroup
          Properties:
            GroupDescription: web
            SecurityGroupIngress: [{IpProtocol: tcp, FromPort: 443, ToPort: 443, CidrIP: 10.0.0.0/8}]
  live: {security_groups: [{in: [tcp 443 10.0.0.0/8]}], stack: {resources: {Web: *group}}}
  expect: []
  says: ["did you mean `CidrIp`?"]

- name: a-range-that-is-none
  files:
    web.yaml: |
      Resources:
        Web:
          Type: AWS::EC2::SecurityGroup
          Properties:
            GroupDescription: web
            SecurityGroupIngress: [{IpProtocol: tcp, FromPort: 443, ToPort: 443, CidrIp: 10.0.0.0/33}]
  live: {security_groups: [{in: [tcp 443 10.0.0.0/8]}], stack: {resources: {Web: *group}}}
  expect: []
  exit: 2
  says: [CidrIp must be a range such as 10.0.0.0/8]

- name: a-template-with-no-stack-excuses-no-rule
  state: {aws_security_group.web: {}}
  files:
    draft.yaml: |
      Resources:
        Ssh:
          Type: AWS::EC2::SecurityGroupIngress
          Properties: {GroupId: sg-0000000a, IpProtocol: tcp, FromPort: 22, ToPort: 22, CidrIp: 0.0.0.0/0}
  live: {security_groups: [{in: [tcp 22 0.0.0.0/0]}], stack: {resources: {Queue: [AWS::SQS::Queue, queue]}}}
  expect: [{kind: drift, id: sg-0000000a}, {kind: unbound}]

# Crossplane

- name: provider-aws-revokes-what-it-does-not-declare
  files:
    web.yaml: |
      apiVersion: ec2.aws.crossplane.io/v1beta1
      kind: SecurityGroup
      metadata: {name: web, annotations: {crossplane.io/external-name: sg-0000000a}}
      spec:
        forProvider:
          region: us-east-1
          groupName: web
          description: web
          ingress:
            - ipProtocol: tcp
              fromPort: 443
              toPort: 443
              ipRanges: [{cidrIp: 10.0.0.0/8, description: office}, {cidrIp: 172.16.0.0/12}]
              userIdGroupPairs: [{groupIdRef: {name: web}}]
  live: {security_groups: [{in: [tcp 443 10.0.0.0/8 office, tcp 443 sg-0000000a]}]}
  expect: [{kind: drift, fields: {"Ingress[tcp 443 172.16.0.0/12]": [in_place, in_place], "Egress[all 0.0.0.0/0]": [in_place, in_place]}}]

- name: provider-aws-with-standalone-rules
  files:
    web.yaml: |
      apiVersion: ec2.aws.crossplane.io/v1beta1
      kind: SecurityGroup
      metadata: {name: web, annotations: {crossplane.io/external-name: sg-0000000a}}
      spec: {forProvider: {region: us-east-1, groupName: web, description: web, ignoreIngress: true, ignoreEgress: true}}
      ---
      apiVersion: ec2.aws.crossplane.io/v1alpha1
      kind: SecurityGroupRule
      metadata: {name: https}
      spec: {forProvider: {region: us-east-1, type: ingress, protocol: tcp, fromPort: 443, toPort: 443, cidrBlock: 10.0.0.0/8, securityGroupIdRef: {name: web}}}
  live: {security_groups: [{in: [tcp 443 10.0.0.0/8, tcp 22 10.0.0.0/8]}]}
  expect: [{kind: drift, fields: {"Ingress[tcp 22 10.0.0.0/8]": [in_place, ignore]}}]

- name: rules-from-every-format-on-one-group
  state: {aws_security_group_rule.https: *rule}
  files:
    web.yaml: |
      apiVersion: ec2.aws.upbound.io/v1beta1
      kind: SecurityGroup
      metadata: {name: web, labels: {tier: web}, annotations: {crossplane.io/external-name: sg-0000000a}}
      spec: {forProvider: {region: us-east-1, name: web}}
      ---
      apiVersion: ec2.aws.upbound.io/v1beta1
      kind: SecurityGroupRule
      metadata: {name: peers}
      spec: {forProvider: {region: us-east-1, type: ingress, protocol: "-1", fromPort: 0, toPort: 0, self: true, securityGroupIdSelector: {matchLabels: {tier: web}}}}
      ---
      apiVersion: ec2.aws.m.upbound.io/v1beta1
      kind: SecurityGroupEgressRule
      metadata: {name: out, namespace: web}
      spec: {forProvider: {region: us-east-1, ipProtocol: "-1", cidrIpv4: 0.0.0.0/0, securityGroupId: sg-0000000a}}
    stack.yaml: |
      Resources:
        Ssh:
          Type: AWS::EC2::SecurityGroupIngress
          Properties: {GroupId: sg-0000000a, IpProtocol: tcp, FromPort: 22, ToPort: 22, CidrIp: 192.0.2.0/24}
  live:
    security_groups: [{in: [tcp 443 10.0.0.0/8, all sg-0000000a, tcp 22 192.0.2.0/24]}]
    stack: {resources: {Ssh: [AWS::EC2::SecurityGroupIngress, sgr-1]}}
  expect: []
  status: {sg-0000000a: in_sync}

- name: a-rule-whose-group-is-not-known-may-be-any-groups
  state: {aws_security_group.web: {}}
  files:
    ssh.yaml: |
      apiVersion: ec2.aws.upbound.io/v1beta1
      kind: SecurityGroupIngressRule
      metadata: {name: ssh}
      spec: {forProvider: {region: us-east-1, ipProtocol: tcp, fromPort: 22, toPort: 22, cidrIpv4: 10.0.0.0/8, securityGroupIdRef: {name: elsewhere}}}
  live: {security_groups: [{in: [tcp 22 10.0.0.0/8, tcp 23 10.0.0.0/8]}]}
  expect: [{kind: unbound}, {kind: drift, fields: {"Ingress[tcp 23 10.0.0.0/8]": [in_place]}}]
  unverified: ["Ingress[tcp 22 10.0.0.0/8]"]
