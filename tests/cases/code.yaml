# A Terraform root module beside its state: how the code is laid over the state, and what only one of them has.

# Arguments that the code leaves out
- name: a-left-out-argument-that-the-provider-accepts-is-ignored
  terraform: {}
  files:
    main.tf: &plain |
      resource "aws_instance" "web" {
        ami           = "ami-00000001"
        instance_type = "t3.small"
        tags          = { Name = "web" }
      }
  live: {instances: [{IamInstanceProfile: {Arn: "arn:aws:iam::111122223333:instance-profile/admin"}}]}
  expect: []
  ignored: [IamInstanceProfile]

- name: a-left-out-argument-that-has-a-default-goes-back-to-it
  terraform: {source_dest_check: false}
  files: {main.tf: *plain}
  live: {instances: [{SourceDestCheck: false}]}
  expect: [{kind: drift, fields: {SourceDestCheck: [in_place]}}]

- name: null-and-the-empty-string-leave-an-argument-out
  terraform: {}
  files:
    main.tf: |
      resource "aws_instance" "web" {
        ami       = "ami-00000001"
        key_name  = ""
        subnet_id = null
        tags      = { Name = "web", Team = null }
      }
  live: {instances: [{}]}
  expect: []

- name: a-process-suspended-by-hand-survives-no-refresh
  type: aws_autoscaling_group
  terraform: {suspended_processes: [HealthCheck], max_size: 9, tag: [{key: Hand, value: x, propagate_at_launch: false}]}
  files:
    main.tf: |
      resource "aws_autoscaling_group" "web" {
        min_size = 1
        max_size = "4"
        launch_template {
          id      = "lt-0000000000000000a"
          version = "$Latest"
        }
      }
  live:
    templates: [{versions: {1: {ImageId: ami-00000001}}}]
    groups:
      - MaxSize: 9
        SuspendedProcesses: [{ProcessName: HealthCheck}]
        Tags: [{Key: Hand, Value: x, PropagateAtLaunch: false}]
  expect: [{kind: drift, fields: {MaxSize: [], "SuspendedProcesses*": [], "Tags[Hand]": []}}]

- name: a-list-that-is-left-out-is-empty-though-the-state-has-null
  type: aws_autoscaling_group
  terraform: {enabled_metrics: null}
  files:
    main.tf: resource "aws_autoscaling_group" "web" {}
  live:
    templates: [{versions: {1: {ImageId: ami-00000001}}}]
    groups: [{EnabledMetrics: [{Metric: GroupMinSize, Granularity: 1Minute}]}]
  expect: [{kind: drift, fields: {"EnabledMetrics*": [in_place]}}]
  at: main.tf:1

- name: an-edit-to-a-repeated-block-says-how-many-it-reaches
  state:
    "aws_instance.web[0]": {}
    "aws_instance.web[1]": {id: i-0000000000000000b}
  files:
    main.tf: |
      resource "aws_instance" "web" {
        count         = 2
        instance_type = "t3.small"
        tags          = { Name = "web" }
      }
  live: {instances: [{InstanceType: t3.large}, {InstanceId: i-0000000000000000b}]}
  expect: [{kind: drift, fields: {InstanceType: [restart]}}]
  says: [for this one alone, makes 1 other]

- name: a-template-version-made-by-hand-survives-no-refresh
  type: aws_launch_template
  terraform: {key_name: mine, latest_version: 2}
  files:
    main.tf: |
      resource "aws_launch_template" "web" {
        name          = "web"
        image_id      = "ami-00000001"
        instance_type = "t3.small"
      }
  live:
    templates:
      - versions:
          1: {ImageId: ami-00000001, InstanceType: t3.small}
          2: {ImageId: ami-00000001, InstanceType: t3.small, KeyName: mine}
  expect: [{kind: drift, fields: {KeyName: [new_version]}}]

# Tags
- name: tags-that-a-refresh-took-in
  terraform:
    tags: {Name: web, Hand: x, Env: edited}
    tags_all: {Name: web, Hand: x, Env: edited, FromEnvironment: y}
  files:
    provider.tf: |
      provider "aws" {
        default_tags {
          tags = {
            Env   = "prod"
            Owner = "platform"
            Name  = "unnamed"
          }
        }
      }
    main.tf: *plain
  live: {instances: [{Tags: {Hand: x, Env: edited, FromEnvironment: y}}]}
  expect: [{kind: drift, fields: {"Tags[Hand]": [], "Tags[Env]": [], "Tags[Owner]": []}}]
  at: provider.tf:5

- name: a-tag-that-is-merged-over-unknown-ones-is-known
  terraform: {tags: {Name: renamed, Team: ops, Early: b}, tags_all: {Name: renamed, Team: ops, Early: b}}
  files:
    main.tf: |
      variable "tags" { default = {} }
      resource "aws_instance" "web" {
        tags = merge({ Early = "a" }, var.tags, {
          Name = "web"
        })
      }
  live: {instances: [{Tags: {Name: renamed, Team: ops, Early: b}}]}
  expect: [{kind: drift, fields: {"Tags[Name]": []}}]

- name: ignore-tags-that-cannot-be-worked-out-raise-no-alarm-and-no-all-clear
  terraform: {}
  files:
    provider.tf: |
      variable "ignored" {}
      provider "aws" {
        ignore_tags { keys = var.ignored }
      }
    main.tf: *plain
  live: {instances: [{Tags: {Backup: daily}}]}
  expect: []
  unverified: ["Tags[Backup]"]

- name: another-provider-configurations-ignore-tags-do-not-count
  terraform: {}
  files:
    provider.tf: |
      provider "aws" {
        alias = "west"
        ignore_tags { keys = ["Backup"] }
      }
    main.tf: *plain
  live: {instances: [{Tags: {Backup: daily}}]}
  expect: [{kind: drift, fields: {"Tags[Backup]": []}}]

- name: a-tag-named-with-a-dot-is-not-ignored
  terraform: {}
  files:
    main.tf: |
      resource "aws_instance" "web" {
        tags = { Name = "web" }
        lifecycle { ignore_changes = [tags.Name] }
      }
  live: {instances: [{Tags: {Name: other}}]}
  expect: [{kind: drift, fields: {"Tags[Name]": []}}]
  says: [ignores nothing]

- name: a-sensitive-tag-that-the-code-has-dropped-stays-withheld
  terraform:
    tags: {Name: web, Token: example-token-one}
    tags_all: {Name: web, Token: example-token-one}
    sensitive_attributes: [[{type: get_attr, value: tags}, {type: index, value: {value: Token, type: string}}]]
  files: {main.tf: *plain}
  live: {instances: [{Tags: {Token: example-token-one}}]}
  expect: []
  secrets: [example-token-one]

- name: secrets-that-are-yet-to-be-applied-stay-out
  state:
    aws_instance.web: {}
    random_password.db: {id: none, result: example-password}
  files:
    terraform.tfvars: token = "example-token-two"
    main.tf: |
      variable "token" { sensitive = true }
      resource "random_password" "db" { length = 16 }
      resource "aws_instance" "web" {
        tags = { Name = "web", Token = upper(var.token), Password = random_password.db.result }
      }
  live: {instances: [{}]}
  expect: []
  secrets: [example-token-two, EXAMPLE-TOKEN-TWO, example-password]

# Nested blocks
- name: ignore-changes-reaches-into-a-block
  terraform: {root_block_device: [{volume_size: 30, volume_type: gp3}]}
  files:
    main.tf: |
      resource "aws_instance" "web" {
        tags = { Name = "web" }
        root_block_device {
          volume_size = 20
          volume_type = "gp2"
        }
        lifecycle { ignore_changes = [root_block_device[0].volume_size] }
      }
  live: {instances: [{}]}
  expect: [{kind: drift, fields: {"*VolumeType": []}}]
  ignored: ["*VolumeSize"]
  at: main.tf:5

- name: a-further-tag-on-a-root-volume-that-the-code-writes
  terraform: {root_block_device: [{volume_size: 30, tags: {Hand: x}, tags_all: {Hand: x}}]}
  files:
    main.tf: |
      resource "aws_instance" "web" {
        tags = { Name = "web" }
        root_block_device { volume_size = 30 }
      }
  live:
    instances: [{}]
    volumes: [{Tags: [{Key: Hand, Value: x}, {Key: Name, Value: web}, {Key: "aws:backup:source", Value: x}]}]
  expect: [{kind: drift, fields: {"*Tags[Hand]": [in_place]}}]

- name: ignore-changes-all
  terraform: {}
  files:
    main.tf: |
      resource "aws_instance" "web" {
        instance_type = "t3.small"
        lifecycle { ignore_changes = all }
      }
  live: {instances: [{InstanceType: m5.large, Tags: {Hand: x}}]}
  expect: []
  ignored: [InstanceType, "Tags[Hand]"]

- name: dynamic-blocks-are-paired-by-their-keys
  type: aws_autoscaling_group
  terraform:
    tag:
      - {key: A, value: from-data, propagate_at_launch: true}
      - {key: B, value: edited, propagate_at_launch: true}
  files:
    main.tf: |
      data "aws_region" "here" {}
      resource "aws_autoscaling_group" "web" {
        min_size = 1
        max_size = 4
        dynamic "tag" {
          for_each = [{ key = "B", value = "b" }, { key = "A", value = data.aws_region.here.name }]
          iterator = one
          content {
            key                 = one.value.key
            value               = one.value.value
            propagate_at_launch = true
          }
        }
      }
  live: &tagged_group
    templates: [{versions: {1: {ImageId: ami-00000001}}}]
    groups: [{Tags: [{Key: A, Value: from-data, PropagateAtLaunch: true}, {Key: B, Value: edited, PropagateAtLaunch: true}]}]
  expect: [{kind: drift, fields: {"Tags[B]": []}}]
  at: main.tf:10

- name: a-dynamic-block-that-cannot-be-expanded-leaves-the-states-blocks
  type: aws_autoscaling_group
  terraform:
    tag:
      - {key: A, value: from-data, propagate_at_launch: true}
      - {key: B, value: edited, propagate_at_launch: true}
  files:
    main.tf: |
      variable "tags" { default = {} }
      resource "aws_autoscaling_group" "web" {
        min_size = 1
        max_size = 4
        dynamic "tag" {
          for_each = var.tags
          content {
            key                 = tag.key
            value               = tag.value
            propagate_at_launch = true
          }
        }
      }
  live: *tagged_group
  expect: []
  verified: ["Tags*"]

- name: json-syntax-and-an-override
  terraform: {instance_type: m5.large, root_block_device: [{volume_size: 30}]}
  files:
    main.tf.json: |
      {"resource": {"aws_instance": {"web": {
        "instance_type": "m5.large",
        "tags": {"Name": "web"},
        "root_block_device": {"volume_size": 10},
        "lifecycle": {"ignore_changes": ["root_block_device"]}}}}}
    override.tf: |
      resource "aws_instance" "web" {
        instance_type = "t3.${"small"}"
      }
  live: {instances: [{InstanceType: m5.large}]}
  expect: [{kind: drift, fields: {InstanceType: [restart]}}]
  ignored: ["*VolumeSize"]
  at: override.tf:2

# References
- name: a-reference-is-followed-through-the-state-and-an-output
  state:
    aws_instance.web: {vpc_security_group_ids: [sg-0000000b], iam_instance_profile: by-hand}
    module.access.aws_iam_instance_profile.this[0]: {id: web, name: web}
  files:
    main.tf: |
      module "access" { source = "./access" }
      resource "aws_instance" "web" {
        iam_instance_profile = module.access.profile
        tags                 = { Name = "web" }
        vpc_security_group_ids = ["sg-0000000b"]
        lifecycle { ignore_changes = [vpc_security_group_ids] }
      }
    access/main.tf: |
      resource "aws_iam_instance_profile" "this" {
        count = 1
        name  = "web"
      }
      output "profile" { value = one(aws_iam_instance_profile.this[*].name) }
  live: {instances: [{IamInstanceProfile: {Arn: "arn:aws:iam::111122223333:instance-profile/by-hand"}}]}
  expect: [{kind: drift, fields: {IamInstanceProfile: []}}]

- name: drift-in-what-is-referred-to-does-not-spread
  state:
    aws_instance.web: {}
    aws_vpc.main: {id: vpc-0000000a, tags: {Name: renamed}}
  files:
    main.tf: |
      resource "aws_vpc" "main" { tags = { Name = "web" } }
      resource "aws_instance" "web" { tags = aws_vpc.main.tags }
  live: {instances: [{}]}
  expect: []

- name: a-set-that-is-known-in-part-still-wants-that-part
  terraform: {}
  files:
    main.tf: |
      variable "group" {}
      resource "aws_instance" "web" {
        vpc_security_group_ids = [var.group, "sg-0000000b"]
        tags                   = { Name = "web" }
      }
  live: {instances: [{}]}
  expect: [{kind: drift, fields: {SecurityGroupIds: []}}]

- name: a-set-that-a-refresh-made-longer-than-the-code-is-not-verified
  terraform: {vpc_security_group_ids: [sg-0000000a, sg-0000000b]}
  files:
    main.tf: |
      variable "group" {}
      resource "aws_instance" "web" {
        vpc_security_group_ids = [var.group]
        tags                   = { Name = "web" }
      }
  live: {instances: [{SecurityGroups: [{GroupId: sg-0000000a}, {GroupId: sg-0000000b}]}]}
  expect: []
  unverified: [SecurityGroupIds]

- name: locals-that-refer-to-each-other-leave-the-state
  terraform: {}
  files:
    main.tf: |
      locals {
        a = local.b
        b = local.a
      }
      resource "aws_instance" "web" {
        instance_type = local.a
        tags          = { Name = "web" }
      }
  live: {instances: [{InstanceType: t3.large}]}
  expect: [{kind: drift, fields: {InstanceType: [restart]}}]

# What only the code or only the state has
- name: a-machine-that-a-refresh-dropped-is-missing
  state: {"aws_instance.web[0]": {}}
  files:
    main.tf: |
      # The second was terminated by hand.
      resource "aws_instance" "web" {
        count = 2
        tags  = { Name = "web" }
      }
  live: {instances: [{}]}
  expect: [{kind: missing}]
  at: main.tf:2
  says: ["aws_instance.web[1]"]

- name: a-rule-that-a-refresh-dropped-finds-its-group-through-a-data-source
  state:
    aws_instance.web: {}
    data.terraform_remote_state.network:
      outputs: {type: [object], value: {group: sg-0000000a, password: example-password}}
  files:
    main.tf: *plain
    rule.tf: |
      data "terraform_remote_state" "network" {}
      resource "aws_vpc_security_group_ingress_rule" "https" {
        security_group_id = data.terraform_remote_state.network.outputs.group
        description       = data.terraform_remote_state.network.outputs.password
        ip_protocol       = "tcp"
        from_port         = 443
        to_port           = 443
        cidr_ipv4         = "10.0.0.0/8"
      }
  live: {instances: [{}], security_groups: [{}]}
  expect: [{kind: drift, id: sg-0000000a, fields: {"Ingress[tcp 443 10.0.0.0/8]": []}}]
  secrets: [example-password]

- name: a-count-that-is-not-known-makes-nothing-missing-and-destroys-nothing
  state: {"aws_instance.web[3]": {}}
  files:
    main.tf: |
      variable "machines" { default = 2 }
      resource "aws_instance" "web" {
        count = var.machines
        tags  = { Name = "web" }
      }
  live: {instances: [{}]}
  expect: []

- name: the-next-apply-destroys-what-the-code-has-dropped
  state: &two
    aws_instance.web: {}
    aws_instance.old: {id: i-0000000000000000b, arn: "arn:aws:ec2:us-east-1:111122223333:instance/i-0000000000000000b"}
  files: {main.tf: *plain}
  live: &both {instances: [{}, {InstanceId: i-0000000000000000b}]}
  expect: [{kind: drift, id: i-0000000000000000b, fields: {Lifecycle: []}}]

- name: a-removed-block-that-forgets-destroys-nothing
  state: *two
  files:
    main.tf: *plain
    removed.tf: |
      removed {
        from = aws_instance.old
        lifecycle { destroy = false }
      }
  live: *both
  expect: []

- name: a-block-in-a-file-that-cannot-be-read-is-not-dropped
  state: *two
  files:
    main.tf: *plain
    old.tf: resource "aws_instance" "old" {
  live: {instances: [{}, {InstanceId: i-0000000000000000b, InstanceType: t3.large}]}
  expect: [{kind: drift, id: i-0000000000000000b, fields: {InstanceType: [restart]}}]
  says: [old.tf]
  exit: 2

- name: moves-chain-into-a-module-and-count-implies-one
  state: {aws_instance.first: {instance_type: m5.large}}
  files:
    main.tf: |
      moved {
        from = aws_instance.second
        to   = module.pet["a"].aws_instance.this
      }
      moved {
        from = aws_instance.first
        to   = aws_instance.second
      }
      module "pet" {
        source   = "./pet"
        for_each = toset(["a"])
      }
    pet/main.tf: |
      resource "aws_instance" "this" {
        count         = 1
        instance_type = "t3.small"
        tags          = { Name = "web" }
      }
  live: {instances: [{InstanceType: m5.large}]}
  expect: [{kind: drift, fields: {InstanceType: [restart]}}]
  at: pet/main.tf:3

- name: what-is-yet-to-be-imported-is-not-missing
  terraform: {}
  files:
    main.tf: *plain
    import.tf: |
      import {
        to = aws_instance.adopted
        id = "i-0000000000000000b"
      }
      resource "aws_instance" "adopted" {}
  live: {instances: [{}]}
  expect: []

# Modules that `terraform init` downloads
- name: a-downloaded-modules-lifecycle-is-honoured
  state: &in_module {"module.web.aws_instance.this": {}}
  files:
    main.tf: |
      module "web" {
        source  = "example/machine/aws"
        version = "2.0.0"
      }
    .terraform/modules/modules.json: &manifest |
      {"Modules": [{"Key": "", "Source": "", "Dir": "."},
        {"Key": "web", "Source": "registry.example/example/machine/aws", "Version": "2.0.0", "Dir": ".terraform/modules/web"}]}
    .terraform/modules/web/main.tf: &downloaded |
      resource "aws_instance" "this" {
        instance_type = "t3.small"
        tags          = { Name = "web" }
        lifecycle { ignore_changes = [instance_type] }
      }
  live: {instances: [{InstanceType: m5.large}]}
  expect: []
  ignored: [InstanceType]

- name: a-download-of-another-version-is-not-trusted
  state: *in_module
  files:
    main.tf: |
      module "web" {
        source  = "example/machine/aws"
        version = "3.0.0"
      }
    .terraform/modules/modules.json: *manifest
    .terraform/modules/web/main.tf: *downloaded
  live: {instances: [{InstanceType: m5.large}]}
  expect: [{kind: drift, fields: {InstanceType: [restart]}}]
  at: declared/main.tf:1
  says: [terraform get]

- name: a-module-that-calls-itself-is-refused
  terraform: {}
  files:
    main.tf: *plain
    call.tf: |
      module "a" { source = "./loop" }
    loop/main.tf: |
      module "left" { source = "../loop" }
      module "right" { source = "../loop" }
  live: {instances: [{}]}
  expect: []
  says: [calls itself]
  exit: 2

# replace_triggered_by
- name: drift-in-one-machine-replaces-another
  state: *two
  files:
    main.tf: *plain
    old.tf: |
      resource "aws_instance" "old" {
        tags = { Name = "web" }
        lifecycle { replace_triggered_by = [aws_instance.web.instance_type] }
      }
  live: {instances: [{InstanceType: t3.large}, {InstanceId: i-0000000000000000b}]}
  expect:
    - {kind: drift, id: i-0000000000000000a, fields: {InstanceType: [restart]}}
    - {kind: drift, id: i-0000000000000000b, replacement: by_tool, fields: {Lifecycle: []}}

- name: a-release-that-is-yet-to-be-applied-replaces
  state:
    aws_instance.web: {}
    terraform_data.release: {id: a, input: {value: "1", type: string}}
  files:
    main.tf: |
      resource "terraform_data" "release" { input = "2" }
      resource "aws_instance" "web" {
        tags = { Name = "web" }
        lifecycle { replace_triggered_by = [terraform_data.release] }
      }
  live: {instances: [{}]}
  expect: [{kind: drift, replacement: by_tool, fields: {Lifecycle: []}}]

- name: a-release-that-was-applied-replaces-nothing
  state:
    aws_instance.web: {}
    terraform_data.release: {id: a, input: {value: 2, type: number}}
  files:
    main.tf: |
      resource "terraform_data" "release" { input = 1 + 1 }
      resource "aws_instance" "web" {
        tags = { Name = "web" }
        lifecycle { replace_triggered_by = [terraform_data.release] }
      }
  live: {instances: [{}]}
  expect: []

- name: a-root-whose-only-block-was-renamed-loses-its-machine
  state: {aws_instance.old: {}}
  files: {main.tf: *plain}
  live: {instances: [{}]}
  expect: [{kind: missing}, {kind: drift, fields: {Lifecycle: []}}]

- name: an-empty-state-is-no-all-clear
  state: {}
  files: {main.tf: *plain}
  live: {instances: [{}]}
  expect: [{kind: missing}, {kind: unmanaged}]

- name: a-variable-that-was-made-sensitive-since-the-last-apply-is-withheld
  terraform: {tags: {Name: web, Token: example-token}, tags_all: {Name: web, Token: example-token}, key_name: example-key}
  files:
    main.tf: |
      variable "token" { sensitive = true }
      resource "aws_instance" "web" {
        key_name = var.token
        tags     = { Name = "web", Token = var.token }
      }
  live: {instances: [{KeyName: example-other, Tags: {Token: example-edited}}]}
  expect: []
  secrets: [example-token, example-edited, example-key, example-other]

- name: a-plan-that-was-left-in-the-root-is-passed-over
  terraform: {}
  plan: {aws_instance.web: {actions: [delete, create]}}
  files: {main.tf: *plain}
  live: {instances: [{}]}
  expect: []
  says: [passed over]

# A group that follows its template's latest version
- name: a-group-that-a-pipeline-moved-to-the-latest-version-has-not-drifted
  state:
    aws_launch_template.web: {}
    aws_autoscaling_group.web: &on_version_1 {launch_template: [{id: lt-0000000000000000a, name: web, version: "1"}]}
  files:
    group.tf: &following |
      resource "aws_autoscaling_group" "web" {
        launch_template {
          id      = aws_launch_template.web.id
          version = aws_launch_template.web.latest_version
        }
      }
    template.tf: |
      resource "aws_launch_template" "web" {
        image_id      = "ami-00000001"
        instance_type = "t3.small"
        lifecycle { ignore_changes = [image_id] }
      }
  live:
    templates: &two_images
      - versions:
          1: {ImageId: ami-00000001, InstanceType: t3.small}
          2: {ImageId: ami-00000002, InstanceType: t3.small}
    groups: [{LaunchTemplate: {Version: "2"}}]
  expect: []

- name: a-group-is-not-sent-to-a-version-that-was-made-by-hand
  state:
    aws_launch_template.web: {image_id: ami-00000002, latest_version: 2}
    aws_autoscaling_group.web: *on_version_1
  files:
    group.tf: *following
    template.tf: |
      resource "aws_launch_template" "web" {
        image_id      = "ami-00000001"
        instance_type = "t3.small"
      }
  live: {templates: *two_images, groups: [{LaunchTemplate: {Version: "1"}}]}
  expect: [{kind: drift, id: lt-0000000000000000a, fields: {ImageId: [new_version]}}]

- name: a-group-that-was-pinned-back-has-drifted-whatever-a-refresh-took-in
  state:
    aws_launch_template.web: {image_id: ami-00000002, latest_version: 2}
    aws_autoscaling_group.web: *on_version_1
  files:
    group.tf: *following
    template.tf: |
      resource "aws_launch_template" "web" {
        image_id      = "ami-00000002"
        instance_type = "t3.small"
      }
  live: {templates: *two_images, groups: [{LaunchTemplate: {Version: "1"}}]}
  expect: [{kind: drift, id: web, fields: {LaunchTemplate.Version: [in_place]}}]

- name: one-unknown-range-does-not-stand-for-the-world-as-well
  state:
    aws_security_group.web:
      egress: []
      ingress: [{protocol: tcp, from_port: 22, to_port: 22, cidr_blocks: [10.0.0.0/16, 0.0.0.0/0]}]
  files:
    main.tf: |
      data "aws_vpc" "main" {}
      resource "aws_security_group" "web" {
        description = "web"
        ingress {
          protocol    = "tcp"
          from_port   = 22
          to_port     = 22
          cidr_blocks = [data.aws_vpc.main.cidr_block]
        }
      }
  live: {security_groups: [{in: [tcp 22 10.0.0.0/16, tcp 22 0.0.0.0/0], out: []}]}
  expect: [{kind: drift, fields: {"Ingress[tcp 22 0.0.0.0/0]": []}}]
