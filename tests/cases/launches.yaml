# Findings that need no declaration: a launch that would fail, an old image, and a host that is retiring.
- name: the-image-is-gone
  live:
    instances: [&member {Tags: {"aws:autoscaling:groupName": web, "aws:ec2launchtemplate:id": lt-0000000000000000a, "aws:ec2launchtemplate:version": "1"}}]
    groups: [{}]
    templates: &one [{versions: {1: {ImageId: ami-00000001}}}]
    images: [{ImageId: ami-00000007}]
  expect: [{kind: cannot_launch, id: web, replacement: none, fields: {ImageId: [new_version]}}]
  status: {web: cannot_launch}

- name: recordings-with-no-images-prove-nothing
  live: {instances: [*member], groups: [{}], templates: [{versions: {1: {ImageId: ami-00000001, KeyName: ops, SecurityGroupIds: [sg-0000000a]}}}]}
  expect: []
  status: {i-0000000000000000a: in_sync}

- name: no-roll-is-advised-for-a-disabled-image
  live: &disabled
    instances: [*member]
    groups: [{}]
    templates: [{versions: {1: {ImageId: ami-00000001}, 2: {ImageId: ami-00000002}}}]
    images: [{}, {ImageId: ami-00000002, State: disabled}]
  expect: [{kind: cannot_launch, id: web}, {kind: outdated}]
  says: [which is disabled, web cannot launch another]
  never: [start-instance-refresh, terminate-instance]

- name: nor-when-the-finding-is-ignored
  config: 'ignore = [{kind = "cannot_launch", field = "ImageId", reason = "known"}]'
  live: *disabled
  expect: [{kind: outdated}]
  never: [start-instance-refresh, terminate-instance]

- name: a-rule-that-accepts-other-images-hides-no-failing-launch
  config: 'ignore = [{field = "ImageId", reason = "images move on"}]'
  live: *disabled
  expect: [{kind: cannot_launch, id: web}]

- name: a-deprecated-or-audited-image-still-launches
  live: {instances: [*member], groups: [{}], templates: *one, images: [{DeprecationTime: "2025-01-01T00:00:00.000Z", ImageAllowed: false}]}
  expect: []

- name: an-image-that-is-still-being-made
  live: {instances: [*member], groups: [{}], templates: *one, images: [{State: pending}]}
  expect: []

- name: the-image-behind-a-parameter-is-gone
  live:
    groups: [{}]
    templates: [{versions: {1: {ImageId: "resolve:ssm:/images/web"}}}]
    images: [{}]
    raw: {parameters: {Parameters: [{Name: /images/web, Value: ami-00000002}]}}
  expect: [{kind: cannot_launch, fields: {ImageId: [new_version]}}]

- name: a-pinned-version-is-gone
  live: {groups: [{LaunchTemplate: {Version: "2"}}], templates: [{versions: {1: {}, 3: {}}}]}
  expect: [{kind: cannot_launch, id: web, fields: {LaunchTemplate.Version: [in_place]}}]

- name: a-version-that-never-was
  live: {groups: [{LaunchTemplate: {Version: "9"}}], templates: *one}
  expect: [{kind: cannot_launch, id: web, fields: {LaunchTemplate.Version: [in_place]}}]

- name: a-declared-groups-template-is-gone
  type: aws_autoscaling_group
  terraform: {}
  live: {groups: [{}]}
  expect: [{kind: cannot_launch, id: web, fields: {LaunchTemplate.LaunchTemplateId: [in_place]}}]
  status: {web: cannot_launch}

- name: a-group-that-is-being-deleted
  live: {instances: [*member], groups: [{Status: Delete in progress}]}
  expect: []

- name: each-thing-that-is-gone-is-a-field
  live:
    groups: [{VPCZoneIdentifier: "subnet-0000000a,subnet-0000000b"}]
    templates: [{versions: {1: {KeyName: old, NetworkInterfaces: [{DeviceIndex: 0, Groups: [sg-0000000a, sg-0000000b]}]}}}]
    security_groups: [{}]
    raw: &others {keys: {KeyPairs: [{KeyName: ops}]}, subnets: {Subnets: [{SubnetId: subnet-0000000a}]}}
  expect: [{kind: cannot_launch, fields: {KeyName: [new_version], SecurityGroupIds: [new_version], VPCZoneIdentifier: [in_place]}}]

- name: a-group-overrules-its-templates-subnet-and-a-security-group-can-go-by-name
  live:
    instances: [*member]
    groups: [{}]
    templates: [{versions: {1: {SecurityGroups: [web], NetworkInterfaces: [{DeviceIndex: 0, SubnetId: subnet-0000000b}]}}}]
    security_groups: [{}]
    raw: *others
  expect: []

- name: a-fleets-overrides-count-in-place-of-its-template
  live:
    fleets:
      - LaunchTemplateConfigs:
          - LaunchTemplateSpecification: {LaunchTemplateId: lt-0000000000000000a, Version: "1"}
            Overrides: [{ImageId: ami-00000002, SubnetId: "subnet-0000000a, subnet-0000000b"}]
    templates: *one
    images: [{ImageId: ami-00000002}]
    raw: *others
  expect: [{kind: cannot_launch, fields: {SubnetId: [in_place]}}]

- name: fleets-that-launch-no-more
  crossplane: {keyName: ops}
  live:
    instances: [{}]
    fleets: [{FleetId: fleet-1, Type: instant}, {FleetId: fleet-2, FleetState: deleted_running}, {FleetId: fleet-3, ValidUntil: "2020-01-01T00:00:00Z"}]
  expect: []

- name: an-old-image-beside-an-outdated-one
  args: [--max-image-age, 90d]
  live: {instances: [*member], groups: [{}], templates: [{versions: {1: {ImageId: ami-00000001}, 2: {ImageId: ami-00000002}}}], images: [&old {CreationDate: "2023-01-01T00:00:00.000Z"}, {ImageId: ami-00000002}]}
  expect: [{kind: old_image, replacement: required, fields: {ImageId: [replace]}}, {kind: outdated}]
  says: [base-1 was created on 2023-01-01]

- name: a-declared-member-has-one-old-image-finding
  config: 'images = {max_age = "90d"}'
  crossplane: {keyName: ops}
  live: {instances: [*member], groups: [{}], templates: *one, images: [*old]}
  expect: [{kind: old_image}]

- name: an-age-that-cannot-be-known-is-unverified
  args: [--max-image-age, 90d]
  live: {instances: [*member], groups: [{}], templates: *one}
  expect: []
  unverified: [ImageAge]
  status: {i-0000000000000000a: partial}

- name: a-host-is-retiring
  crossplane: {keyName: ops}
  live:
    instances: [{}]
    raw: &retiring {statuses: {InstanceStatuses: [{InstanceId: i-0000000000000000a, Events: [{Code: instance-retirement, Description: Degraded, NotBefore: "2040-01-10T01:00:00+01:00"}]}]}}
  expect: [{kind: retiring, replacement: none, fields: {ScheduledEvent: [restart]}}]
  says: ["2040-01-10T00:00:00Z", start-instances]

- name: an-instance-store-root-is-lost-with-its-host
  crossplane: {keyName: ops}
  live: {instances: [{RootDeviceType: instance-store}], raw: *retiring}
  expect: [{kind: retiring, replacement: required, fields: {ScheduledEvent: [replace]}}]
  never: [stop-instances]

- name: a-retiring-member-is-not-told-to-stop
  live: {instances: [*member], groups: [{}], templates: *one, raw: *retiring}
  expect: [{kind: retiring}]
  never: [stop-instances]

- name: reboots-and-finished-events
  crossplane: {keyName: ops}
  live:
    instances: [{}]
    raw:
      statuses:
        InstanceStatuses:
          - InstanceId: i-0000000000000000a
            Events:
              - {Code: system-reboot, Description: Scheduled, NotBefore: "2040-01-10T00:00:00+00:00"}
              - {Code: instance-stop, Description: "[Completed] Degraded", NotBefore: "2026-01-10T00:00:00+00:00"}
              - {Code: instance-retirement, Description: "[Canceled] Degraded", NotBefore: "2040-01-10T00:00:00+00:00"}
  expect: []

- name: the-parameter-that-names-the-image-is-gone
  live:
    templates: [{versions: {1: {ImageId: "resolve:ssm:/images/web"}}}]
    groups: [{}]
    raw: {parameters: {Parameters: [], InvalidParameters: [/images/web]}}
  expect: [{kind: cannot_launch, id: web, fields: {ImageId: [new_version]}}]
