# What tests/suite/terraform_on_apply needs to write a valid resource around each argument that it changes.

# A value that the provider takes, by the argument's name or by the end of its path. Other arguments get "probe", 2 or
# both flags, and those whose name ends in `arn` get an ARN.
values:
  accelerator_manufacturers: nvidia
  accelerator_names: t4
  accelerator_types: gpu
  affinity: host
  allocation_strategy: lowestPrice
  amd_sev_snp: enabled
  associate_carrier_ip_address: "true"
  associate_public_ip_address: "true"
  associate_with_private_ip: 10.0.0.5
  auto_recovery: disabled
  bandwidth_weighting: vpc-1
  bare_metal: included
  burstable_performance: included
  capacity_distribution_strategy: balanced-only
  capacity_reservation_preference: none
  cpu_credits: unlimited
  cpu_manufacturers: intel
  default_target_capacity_type: spot
  delete_on_termination: "true"
  desired_capacity_type: vcpu
  domain: vpc
  default_result: CONTINUE
  heartbeat_timeout: 60
  ebs_optimized: "true"
  encrypted: "true"
  excess_capacity_termination_policy: no-termination
  hostname_type: resource-name
  http_endpoint: disabled
  http_protocol_ipv6: enabled
  http_tokens: required
  instance_generations: current
  instance_initiated_shutdown_behavior: terminate
  instance_interruption_behavior: stop
  instance_metadata_tags: enabled
  instance_type: t3.small
  interface_type: efa
  secondary_interfaces.interface_type: secondary
  secondary_network_interface.interface_type: secondary
  iops: 3000
  ipv4_addresses: 10.0.0.5
  ipv4_prefixes: 10.0.1.0/28
  ipv6_address_list: "2001:db8::5"
  ipv6_addresses: "2001:db8::5"
  ipv6_prefixes: "2001:db8::/80"
  kms_key_id: arn:aws:kms:us-east-1:111122223333:key/probe
  launch_template.id: lt-0123456789abcdef0
  launch_template_id: lt-0123456789abcdef0
  lifecycle_transition: autoscaling:EC2_INSTANCE_LAUNCHING
  local_storage: included
  local_storage_types: ssd
  market_type: spot
  max_healthy_percentage: 110
  max_price: "0.5"
  max_total_price: "0.5"
  nested_virtualization: enabled
  pool_state: Running
  primary_ipv6: "true"
  private_ip: 10.0.0.5
  private_ip_address: 10.0.0.5
  private_ip_addresses: 10.0.0.5
  private_ip_list: 10.0.0.5
  private_ips: 10.0.0.5
  replacement_strategy: launch
  resource_type: instance
  secondary_private_ips: 10.0.0.5
  block_duration_minutes: 60
  spot_instance_type: persistent
  spot_max_price: "0.5"
  target_capacity_unit_type: vcpu
  tcp_established_timeout: 60
  tenancy: dedicated
  termination_delay: 120
  throughput: 200
  udp_stream_timeout: 60
  udp_timeout: 30
  usage_strategy: use-capacity-reservations-first
  user_data: cHJvYmUgZGF0YQ==
  user_data_base64: cHJvYmUgZGF0YQ==
  valid_from: "2030-01-01T00:00:00Z"
  valid_until: "2030-01-01T00:00:00Z"
  version: "2"
  volume_initialization_rate: 200
  volume_type: io1
  weighted_capacity: "2"
  aws_ebs_volume.type: io1
  aws_ec2_fleet.type: request
  aws_ec2_instance_state.state: stopped
  aws_eks_node_group.ami_type: AL2_x86_64
  aws_eks_node_group.capacity_type: SPOT
  node_repair_config_overrides.repair_action: Replace
  taint.effect: NO_SCHEDULE
  update_config.update_strategy: MINIMAL

# The changes to try, where an argument's type does not say enough.
changes:
  aws_autoscaling_group.tags:
    - from: [{key: probe, value: old, propagate_at_launch: "false"}]
      to: [{key: probe, value: new, propagate_at_launch: "true"}]
  aws_network_interface.private_ips: &addresses
    - {from: [10.0.0.4], to: [10.0.0.4, 10.0.0.5]}
    - {from: [10.0.0.4], to: [10.0.0.5]}
  aws_network_interface.private_ip_list: *addresses
  aws_security_group.ingress: &rules
    - from:
        - {protocol: tcp, from_port: 22, to_port: 22, description: old, cidr_blocks: [10.0.0.0/8], self: false,
           ipv6_cidr_blocks: [], prefix_list_ids: [], security_groups: []}
      to:
        - {protocol: tcp, from_port: 80, to_port: 80, description: new, cidr_blocks: [10.0.0.0/8], self: false,
           ipv6_cidr_blocks: [], prefix_list_ids: [], security_groups: []}
  aws_security_group.egress: *rules
  aws_default_security_group.ingress: *rules
  aws_default_security_group.egress: *rules

# What the provider would have saved beside an argument, and code cannot write with it.
saved:
  aws_network_interface.private_ips: {private_ip_list: [10.0.0.4]}

# What stands in a resource or a block, or beside an argument, besides what the schema requires: what the provider
# insists on, and defaults whose absence from the state would replace the resource. Null takes an argument out again.
beside:
  aws_instance: {ami: ami-1, instance_type: t3.small}
  aws_instance.ebs_block_device: {delete_on_termination: true, volume_type: io1}
  aws_instance.launch_template: {id: lt-0123456789abcdef0, version: $Default}
  aws_instance.launch_template.name: {id: null}
  aws_instance.network_interface: {delete_on_termination: false, network_card_index: 0}
  aws_instance.root_block_device: {volume_type: io1}
  aws_instance.secondary_network_interface:
    {delete_on_termination: true, device_index: 0, interface_type: secondary, private_ip_address_count: 1}
  aws_autoscaling_group: {launch_configuration: probe}
  aws_autoscaling_group.launch_template: {id: lt-0123456789abcdef0}
  aws_autoscaling_group.launch_template.name: {id: null}
  aws_ec2_fleet: {type: maintain, terminate_instances_with_expiration: false, replace_unhealthy_instances: false}
  aws_ec2_fleet.launch_template_config: {launch_template_specification: [{launch_template_id: lt-1, version: "1"}]}
  aws_ec2_fleet.on_demand_options: {allocation_strategy: prioritized}
  aws_ec2_fleet.spot_options:
    {allocation_strategy: diversified, instance_interruption_behavior: terminate, instance_pools_to_use_count: 1}
  aws_ebs_volume: {size: 10, type: io1, iops: 3000}
  aws_ebs_volume.throughput: {type: gp3}
  aws_instance.ebs_block_device.throughput: {volume_type: gp3}
  aws_instance.root_block_device.throughput: {volume_type: gp3}
  aws_security_group: {description: probe}
  aws_network_interface.private_ip_list: {private_ip_list_enabled: true}
  aws_network_interface.ipv6_address_list: {ipv6_address_list_enabled: true}
  aws_eip_association: {instance_id: i-1}
  aws_eip_association.network_interface_id: {instance_id: null}
  aws_eks_node_group.node_repair_config: {enabled: true}
  aws_eks_node_group.update_config: {max_unavailable: 1}
  aws_eks_node_group.update_config.max_unavailable_percentage: {max_unavailable: null}

# Arguments of which a resource takes only one: a probe of one takes the others out.
exclusive:
  - [launch_configuration, launch_template, mixed_instances_policy]

# Where the provider plans an update for these, applying it sends nothing about them, so it counts as `ignore`. A plan
# cannot show that. Either EC2 has no call that changes it, or an apply's first call is the closing read.
never_sent:
  - aws_autoscaling_group.initial_lifecycle_hook
  - aws_ec2_fleet.on_demand_options
  - aws_ec2_fleet.spot_options
  - aws_eip.customer_owned_ipv4_pool
  - aws_instance.ephemeral_block_device
  - aws_instance.host_resource_group_arn
  - aws_network_interface.private_ip

# The newest provider must replace for these, whatever the row says. Each kind's `forces_replacement` knows them.
replaced_for_its_value:
  - aws_instance.ebs_block_device.device_name from "1" to "probe"
  - aws_instance.enable_primary_ipv6 from true to false
  - aws_network_interface.enable_primary_ipv6 from true to false
  - aws_network_interface.private_ip_list from ["10.0.0.4"] to ["10.0.0.5"]
  - aws_network_interface.private_ips from ["10.0.0.4"] to ["10.0.0.5"]

# The provider asks EC2 about a change to these, even in a plan that does not refresh.
asks_the_cloud: [aws_instance.launch_template.version]

# Rows that no version can be asked about, by the reason. A name stands for all that is inside it.
not_probed:
  the provider asks EC2 which version is meant, and replaces the instance if that is another one:
    - aws_instance.launch_template.version
  no version of the provider has the argument:
    - aws_autoscaling_group.availability_zone_ids
    - aws_autoscaling_group.availability_zone_impairment_policy
    - aws_autoscaling_group.deletion_protection
    - aws_autoscaling_group.instance_id
    - aws_autoscaling_group.instance_lifecycle_policy
    - aws_autoscaling_group.mixed_instances_policy.instances_distribution.distribution_segments
    - aws_autoscaling_group.mixed_instances_policy.launch_template.override.availability_zone_id
    - aws_autoscaling_group.mixed_instances_policy.launch_template.override.launch_template_specification.launch_template_specification_user_data
    - aws_autoscaling_group.mixed_instances_policy.launch_template.override.override
    - aws_autoscaling_group.notification_configurations
    - aws_autoscaling_group.skip_zonal_shift_validation
    - aws_ec2_fleet.launch_template_config.availability_zone_id
    - aws_ec2_fleet.launch_template_config.launch_template_specification.launch_template_specification_user_data
    - aws_ec2_fleet.launch_template_config.override.availability_zone_id
    - aws_ec2_fleet.launch_template_config.override.launch_template_specification.launch_template_specification_user_data
    - aws_ec2_fleet.reserved_capacity_options
    - aws_eks_node_group.warm_pool_config
    - aws_launch_template.block_device_mappings.ebs.ebs_card_index
    - aws_launch_template.block_device_mappings.ebs.multi_availability_zone_configuration
    - aws_launch_template.instance_requirements.baseline_performance_factors
    - aws_launch_template.instance_requirements.require_encryption_in_transit
    - aws_launch_template.network_interfaces.ena_queue_count
    - aws_launch_template.placement.availability_zone_id
