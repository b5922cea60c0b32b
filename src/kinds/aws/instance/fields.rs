//! An EC2 instance's fields, which are also the fields of launch template data.

use super::{DESCRIBE_ATTRIBUTE, DESCRIBE_CREDITS, DESCRIBE_INSTANCES};
use crate::compare::lineage::{OFF_BY_DEFAULT, STAYS_WHEN_DROPPED, TAGS_AT_LAUNCH};
use crate::kinds::aws::volume::DESCRIBE_VOLUMES;
use crate::model::Action::{self, Ignore, InPlace, Replace, Restart};
use crate::model::Format::{CloudFormation, Crossplane, Terraform};
use crate::model::Kind::*;
use crate::model::Seen::{self, In, Never};
use crate::model::{ABSENT, Column, DERIVED, FREE_TEXT, Field, Rows, SAME, Table, fact, field};

pub const TABLE: Table = Table::named("instance");
pub(in crate::kinds) const ROWS: Rows = Rows::new("instance", FIELDS);

/// Terraform's state has it as the instance type gave it, so it says nothing once the type differs.
pub(super) const FOLLOWS_TYPE: Column = Column("follows the type");
/// CloudFormation changes it with a stop and a start, where the instance can be stopped.
pub(super) const UPDATED_WITH_A_STOP: Column = Column("updated with a stop");
/// An instant fleet's request can override it, and no answer says whether it did.
pub(super) const HIDDEN_IN_INSTANT_FLEETS: Column = Column("hidden in instant fleets");

const fn listed(path: &'static str) -> Seen {
    In(DESCRIBE_INSTANCES, path)
}
const fn volume(path: &'static str) -> Seen {
    In(DESCRIBE_VOLUMES, path)
}
const fn attribute(path: &'static str) -> Seen {
    In(DESCRIBE_ATTRIBUTE, path)
}
const LISTED: Seen = listed(SAME);
const WITHDRAWN: Seen = Never("AWS has withdrawn this accelerator service");
const SPOT: Seen = Never("it is kept on the Spot request, not on the instance");
const AT_LAUNCH: Seen = Never("it acts at launch, and EC2 does not report it afterwards");
const NOT_EBS: Seen = Never("EC2 reports only the mappings that became EBS volumes");
const NOT_READ: Seen = Never("fleetdrift does not read it from instances");

type Remedy = (Action, &'static str);
const FIXED: Remedy = (Replace, "EC2 cannot change it after launch");
const ATTRIBUTE: Remedy = (InPlace, "ModifyInstanceAttribute changes it on a running instance");
const STOPPED: Remedy = (Restart, "ModifyInstanceAttribute changes it only on a stopped instance");
const METADATA: Remedy = (InPlace, "ModifyInstanceMetadataOptions changes it on a running instance");
const CPU: Remedy = (Restart, "ModifyInstanceCpuOptions needs a stopped instance");
const PLACEMENT: Remedy = (Restart, "ModifyInstancePlacement needs a stopped instance");
const RESERVATION: Remedy = (Restart, "ModifyInstanceCapacityReservationAttributes needs a stopped instance");
const DNS: Remedy = (InPlace, "ModifyPrivateDnsNameOptions changes it on a running instance");
const TAGGING: Remedy = (InPlace, "CreateTags and DeleteTags change it at any time");
const VOLUME: Remedy = (InPlace, "ModifyVolume changes it while attached");
const VOLUME_FIXED: Remedy = (Replace, "EC2 cannot change it on an existing volume");
const INTERFACE: Remedy = (InPlace, "ModifyNetworkInterfaceAttribute changes it while attached");
const ADDRESSES: Remedy = (InPlace, "addresses can be assigned and unassigned on a running instance");

const FIELDS: &[Field] = &[
    field("ImageId", Text, LISTED, (Replace, "a new image needs a new instance"))
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf("ami", Replace),
    field("InstanceType", Text, LISTED, STOPPED).is(UPDATED_WITH_A_STOP).xp(SAME, Ignore).cfn(SAME).tf(SAME, Restart),
    field("KeyName", Text, LISTED, FIXED)
        .is(FREE_TEXT)
        .is(HIDDEN_IN_INSTANT_FLEETS)
        .is(STAYS_WHEN_DROPPED)
        .optional()
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf(SAME, Replace),
    field(
        "IamInstanceProfile",
        Profile,
        listed("IamInstanceProfile.Arn"),
        (InPlace, "a profile can be attached, swapped or detached on a running instance"),
    )
    .is(FREE_TEXT)
    .is(HIDDEN_IN_INSTANT_FLEETS)
    .is(STAYS_WHEN_DROPPED)
    .optional()
    .xp("iamInstanceProfile.name|iamInstanceProfile.arn", Ignore)
    .cfn(SAME)
    .tf(SAME, InPlace)
    .returned_in_data("IamInstanceProfile.Name|IamInstanceProfile.Arn")
    .data(CloudFormation, "IamInstanceProfile.Name|IamInstanceProfile.Arn")
    .data(Crossplane, "iamInstanceProfile.name|iamInstanceProfile.arn")
    .data(Terraform, "iam_instance_profile.name|iam_instance_profile.arn"),
    field("UserData", UserData, attribute("UserData.Value"), STOPPED)
        .is(UPDATED_WITH_A_STOP)
        .is(HIDDEN_IN_INSTANT_FLEETS)
        .is(STAYS_WHEN_DROPPED)
        .optional()
        .xp(SAME, Restart)
        .cfn(SAME)
        .tf("user_data|user_data_base64", Restart),
    field("DisableApiTermination", Flag, attribute("DisableApiTermination.Value"), ATTRIBUTE)
        .is(OFF_BY_DEFAULT)
        .xp("disableAPITermination", InPlace)
        .cfn(SAME)
        .tf(SAME, InPlace),
    field("DisableApiStop", Flag, attribute("DisableApiStop.Value"), ATTRIBUTE).is(OFF_BY_DEFAULT).tf(SAME, InPlace),
    field("InstanceInitiatedShutdownBehavior", Word, attribute("InstanceInitiatedShutdownBehavior.Value"), ATTRIBUTE)
        .xp(SAME, InPlace)
        .cfn(SAME)
        .tf(SAME, InPlace),
    field(
        "CreditSpecification.CpuCredits",
        Word,
        In(DESCRIBE_CREDITS, "CpuCredits"),
        (InPlace, "ModifyInstanceCreditSpecification changes it on a running instance"),
    )
    .is(FOLLOWS_TYPE)
    .xp(SAME, Ignore)
    .cfn("CreditSpecification.CPUCredits")
    .tf(SAME, InPlace),
    field("KernelId", Text, LISTED, STOPPED).is(UPDATED_WITH_A_STOP).optional().xp(SAME, Restart).cfn(SAME),
    field("RamDiskId", Text, listed("RamdiskId"), STOPPED)
        .is(UPDATED_WITH_A_STOP)
        .optional()
        .xp(SAME, Restart)
        .cfn("RamdiskId"),
    field("EbsOptimized", Flag, LISTED, STOPPED)
        .is(UPDATED_WITH_A_STOP)
        .is(FOLLOWS_TYPE)
        .literal()
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf(SAME, Replace),
    field(
        "Monitoring.Enabled",
        Flag,
        listed(DERIVED),
        (InPlace, "MonitorInstances and UnmonitorInstances change it on a running instance"),
    )
    .xp(SAME, Ignore)
    .cfn("Monitoring")
    .tf("monitoring", InPlace),
    field("SourceDestCheck", Flag, LISTED, ATTRIBUTE).not_in_data().cfn(SAME).tf(SAME, InPlace),
    field("ClientToken", Text, Never("it only makes the launch request idempotent"), FIXED)
        .not_in_data()
        .xp(SAME, Ignore),
    field("MetadataOptions.HttpTokens", Word, LISTED, METADATA)
        .is(HIDDEN_IN_INSTANT_FLEETS)
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf(SAME, InPlace),
    field("MetadataOptions.HttpEndpoint", Word, LISTED, METADATA)
        .is(HIDDEN_IN_INSTANT_FLEETS)
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf(SAME, InPlace),
    field("MetadataOptions.HttpPutResponseHopLimit", Number, LISTED, METADATA)
        .is(HIDDEN_IN_INSTANT_FLEETS)
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf(SAME, InPlace),
    field("MetadataOptions.HttpProtocolIpv6", Word, LISTED, METADATA)
        .is(HIDDEN_IN_INSTANT_FLEETS)
        .cfn(SAME)
        .tf(SAME, InPlace),
    field("MetadataOptions.InstanceMetadataTags", Word, LISTED, METADATA)
        .is(HIDDEN_IN_INSTANT_FLEETS)
        .cfn(SAME)
        .tf(SAME, InPlace),
    field("CpuOptions.CoreCount", Number, LISTED, CPU)
        .is(FOLLOWS_TYPE)
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf(SAME, Restart)
        .tf("cpu_core_count", Replace),
    field("CpuOptions.ThreadsPerCore", Number, LISTED, CPU)
        .is(FOLLOWS_TYPE)
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf(SAME, Restart)
        .tf("cpu_threads_per_core", Replace),
    field("CpuOptions.AmdSevSnp", Word, LISTED, FIXED).is(FOLLOWS_TYPE).tf(SAME, Replace),
    field("CpuOptions.NestedVirtualization", Word, LISTED, CPU).is(FOLLOWS_TYPE).tf(SAME, Restart),
    field("HibernationOptions.Configured", Flag, LISTED, FIXED).xp(SAME, Ignore).cfn(SAME).tf("hibernation", Replace),
    field("EnclaveOptions.Enabled", Flag, LISTED, STOPPED).cfn(SAME).tf(SAME, Replace),
    field(
        "MaintenanceOptions.AutoRecovery",
        Word,
        LISTED,
        (InPlace, "ModifyInstanceMaintenanceOptions changes it on a running instance"),
    )
    .tf(SAME, InPlace),
    field(
        "NetworkPerformanceOptions.BandwidthWeighting",
        Word,
        LISTED,
        (Restart, "ModifyInstanceNetworkPerformanceOptions needs a stopped instance"),
    ),
    field(
        "PrivateDnsNameOptions.HostnameType",
        Word,
        LISTED,
        (Restart, "ModifyPrivateDnsNameOptions changes it only on a stopped instance"),
    )
    .cfn(SAME)
    .tf(SAME, InPlace),
    field("PrivateDnsNameOptions.EnableResourceNameDnsARecord", Flag, LISTED, DNS).cfn(SAME).tf(SAME, InPlace),
    field("PrivateDnsNameOptions.EnableResourceNameDnsAAAARecord", Flag, LISTED, DNS).cfn(SAME).tf(SAME, InPlace),
    field(
        "LicenseSpecifications[].LicenseConfigurationArn",
        Set,
        listed("Licenses[].LicenseConfigurationArn"),
        (InPlace, "License Manager changes it on a running instance"),
    )
    .floor()
    .xp(SAME, Ignore)
    .cfn(SAME)
    .data(Terraform, "license_specification[].license_configuration_arn"),
    field("ElasticGpuSpecifications[].Type", Set, WITHDRAWN, FIXED)
        .xp("ElasticGpuSpecification[].type", Ignore)
        .cfn(SAME),
    field("ElasticInferenceAccelerators[Type].Type", Text, WITHDRAWN, FIXED)
        .xp(SAME, Ignore)
        .cfn(SAME)
        .data(Terraform, "elastic_inference_accelerator[type].type"),
    field("ElasticInferenceAccelerators[Type].Count", Number, WITHDRAWN, FIXED)
        .xp(SAME, Ignore)
        .cfn(SAME)
        .data(Terraform, ABSENT),
    field("Placement.AvailabilityZone", Text, LISTED, FIXED)
        .xp(SAME, Ignore)
        .cfn("AvailabilityZone")
        .tf("availability_zone", Replace),
    field("Placement.AvailabilityZoneId", Text, LISTED, FIXED).cfn("AvailabilityZoneId"),
    field("Placement.Tenancy", Word, LISTED, PLACEMENT).xp(SAME, Ignore).cfn("Tenancy").tf("tenancy", Replace),
    field("Placement.GroupName", Text, LISTED, PLACEMENT)
        .is(FREE_TEXT)
        .optional()
        .xp(SAME, Ignore)
        .cfn("PlacementGroupName")
        .tf("placement_group", Replace),
    field("Placement.GroupId", Text, LISTED, PLACEMENT).tf("placement_group_id", Replace),
    field("Placement.PartitionNumber", Number, LISTED, PLACEMENT)
        .optional()
        .xp(SAME, Ignore)
        .tf("placement_partition_number", Replace),
    field("Placement.HostId", Text, LISTED, PLACEMENT).optional().xp(SAME, Ignore).cfn("HostId").tf("host_id", Replace),
    field("Placement.HostResourceGroupArn", Text, LISTED, PLACEMENT)
        .optional()
        .xp(SAME, Ignore)
        .cfn("HostResourceGroupArn")
        .tf("host_resource_group_arn", Ignore),
    field("Placement.Affinity", Word, LISTED, PLACEMENT).xp(SAME, Ignore).cfn("Affinity"),
    field("Placement.SpreadDomain", Text, Never("EC2 reserves it for future use"), FIXED).xp(SAME, Ignore),
    field("CapacityReservationSpecification.CapacityReservationPreference", Word, LISTED, RESERVATION)
        .xp("capacityReservationSpecification.capacityReservationsPreference", Ignore)
        .tf(SAME, Restart),
    field(
        "CapacityReservationSpecification.CapacityReservationTarget.CapacityReservationId",
        Text,
        LISTED,
        RESERVATION,
    )
    .optional()
    .xp(SAME, Ignore)
    .tf(SAME, Restart),
    field(
        "CapacityReservationSpecification.CapacityReservationTarget.CapacityReservationResourceGroupArn",
        Text,
        LISTED,
        RESERVATION,
    )
    .optional()
    .tf(SAME, Restart),
    field("InstanceMarketOptions.MarketType", Word, listed("InstanceLifecycle"), FIXED)
        .optional()
        .xp(SAME, Ignore)
        .tf(SAME, Replace),
    field("InstanceMarketOptions.SpotOptions.MaxPrice", Number, SPOT, FIXED).xp(SAME, Ignore).tf(SAME, Replace),
    field("InstanceMarketOptions.SpotOptions.SpotInstanceType", Word, SPOT, FIXED).xp(SAME, Ignore).tf(SAME, Replace),
    field("InstanceMarketOptions.SpotOptions.InstanceInterruptionBehavior", Word, SPOT, FIXED)
        .xp(SAME, Ignore)
        .tf(SAME, Replace),
    field("InstanceMarketOptions.SpotOptions.BlockDurationMinutes", Number, SPOT, FIXED).xp(SAME, Ignore),
    field("InstanceMarketOptions.SpotOptions.ValidUntil", Time, SPOT, FIXED).xp(SAME, Ignore).tf(SAME, Replace),
    field("SubnetId", Text, LISTED, FIXED).not_in_data().xp(SAME, Ignore).cfn(SAME).tf(SAME, Replace),
    field("PrivateIpAddress", Text, LISTED, FIXED).not_in_data().xp(SAME, Ignore).cfn(SAME).tf("private_ip", Replace),
    field("SecurityGroupIds", Set, listed(DERIVED), ATTRIBUTE)
        .xp(SAME, Ignore)
        .cfn("SecurityGroupIds|SecurityGroups")
        .tf("vpc_security_group_ids", InPlace)
        .tf("security_groups", Replace)
        .data(Terraform, "vpc_security_group_ids"),
    field("SecurityGroups", Set, listed(DERIVED), ATTRIBUTE).data(Terraform, "security_group_names"),
    field("Ipv6AddressCount", Number, listed(DERIVED), ADDRESSES)
        .rotates()
        .not_in_data()
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf(SAME, InPlace),
    field("Ipv6Addresses[].Ipv6Address", Set, listed(DERIVED), ADDRESSES)
        .rotates()
        .not_in_data()
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf("ipv6_addresses", Replace),
    field("NetworkInterfaces[DeviceIndex].NetworkInterfaceId", Text, LISTED, FIXED).xp(SAME, Ignore).cfn(SAME).tf(
        "network_interface[device_index].network_interface_id|primary_network_interface[=0].network_interface_id",
        Replace,
    ),
    field("NetworkInterfaces[DeviceIndex].SubnetId", Text, LISTED, FIXED).xp(SAME, Ignore).cfn(SAME),
    field("NetworkInterfaces[DeviceIndex].PrivateIpAddress", Text, LISTED, FIXED).xp(SAME, Ignore).cfn(SAME),
    field(
        "NetworkInterfaces[DeviceIndex].Groups",
        Set,
        listed("NetworkInterfaces[DeviceIndex].Groups[].GroupId"),
        INTERFACE,
    )
    .xp(SAME, Ignore)
    .cfn("NetworkInterfaces[DeviceIndex].GroupSet")
    .data(Terraform, "network_interfaces[device_index].security_groups"),
    field("NetworkInterfaces[DeviceIndex].InterfaceType", Word, LISTED, FIXED).xp(SAME, Ignore),
    field("NetworkInterfaces[DeviceIndex].Description", Text, LISTED, INTERFACE)
        .is(FREE_TEXT)
        .optional()
        .xp(SAME, Ignore)
        .cfn(SAME),
    field(
        "NetworkInterfaces[DeviceIndex].DeleteOnTermination",
        Flag,
        listed("NetworkInterfaces[DeviceIndex].Attachment.DeleteOnTermination"),
        INTERFACE,
    )
    .literal()
    .xp(SAME, Ignore)
    .cfn(SAME)
    .tf("network_interface[device_index].delete_on_termination", Replace),
    field(
        "NetworkInterfaces[DeviceIndex].NetworkCardIndex",
        Number,
        listed("NetworkInterfaces[DeviceIndex].Attachment.NetworkCardIndex"),
        FIXED,
    )
    .tf("network_interface[device_index].network_card_index", Replace),
    field("NetworkInterfaces[DeviceIndex].AssociatePublicIpAddress", Flag, listed(DERIVED), INTERFACE)
        .literal()
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf("associate_public_ip_address[=0]", Replace),
    field("NetworkInterfaces[DeviceIndex].AssociateCarrierIpAddress", Flag, AT_LAUNCH, FIXED).literal().cfn(SAME),
    field(
        "NetworkInterfaces[DeviceIndex].PrivateIpAddresses[PrivateIpAddress].PrivateIpAddress",
        Text,
        LISTED,
        ADDRESSES,
    )
    .optional()
    .xp("networkInterfaces[deviceIndex].privateIpAddresses[privateIPAddress].privateIPAddress", Ignore)
    .cfn(SAME)
    .data(Terraform, "network_interfaces[device_index].ipv4_addresses[.]"),
    field("NetworkInterfaces[DeviceIndex].PrivateIpAddresses[PrivateIpAddress].Primary", Flag, LISTED, FIXED)
        .xp("networkInterfaces[deviceIndex].privateIpAddresses[privateIPAddress].primary", Ignore)
        .cfn(SAME)
        .data(Terraform, ABSENT),
    field("NetworkInterfaces[DeviceIndex].SecondaryPrivateIpAddresses", Set, listed(DERIVED), ADDRESSES)
        .rotates()
        .not_in_data()
        .tf("secondary_private_ips[=0]", InPlace),
    field("NetworkInterfaces[DeviceIndex].SecondaryPrivateIpAddressCount", Number, listed(DERIVED), ADDRESSES)
        .floor()
        .xp(SAME, Ignore)
        .cfn(SAME)
        .data(Terraform, "network_interfaces[device_index].ipv4_address_count"),
    field("NetworkInterfaces[DeviceIndex].Ipv4Prefixes[].Ipv4Prefix", Set, LISTED, ADDRESSES)
        .floor()
        .data(Terraform, "network_interfaces[device_index].ipv4_prefixes"),
    field("NetworkInterfaces[DeviceIndex].Ipv4PrefixCount", Number, listed(DERIVED), ADDRESSES).floor(),
    field("NetworkInterfaces[DeviceIndex].Ipv6Addresses[].Ipv6Address", Set, LISTED, ADDRESSES)
        .floor()
        .xp(SAME, Ignore)
        .cfn(SAME)
        .data(Terraform, "network_interfaces[device_index].ipv6_addresses"),
    field("NetworkInterfaces[DeviceIndex].Ipv6AddressCount", Number, listed(DERIVED), ADDRESSES)
        .floor()
        .xp(SAME, Ignore)
        .cfn(SAME),
    field("NetworkInterfaces[DeviceIndex].Ipv6Prefixes[].Ipv6Prefix", Set, LISTED, ADDRESSES)
        .floor()
        .xp(SAME, Ignore)
        .data(Terraform, "network_interfaces[device_index].ipv6_prefixes"),
    field("NetworkInterfaces[DeviceIndex].Ipv6PrefixCount", Number, listed(DERIVED), ADDRESSES)
        .floor()
        .xp(SAME, Ignore),
    field("NetworkInterfaces[DeviceIndex].PrimaryIpv6", Flag, listed(DERIVED), INTERFACE)
        .literal()
        .tf("enable_primary_ipv6[=0]", InPlace),
    field(
        "NetworkInterfaces[DeviceIndex].EnaSrdSpecification.EnaSrdEnabled",
        Flag,
        listed("NetworkInterfaces[DeviceIndex].Attachment.EnaSrdSpecification.EnaSrdEnabled"),
        INTERFACE,
    )
    .cfn(SAME),
    field(
        "NetworkInterfaces[DeviceIndex].EnaSrdSpecification.EnaSrdUdpSpecification.EnaSrdUdpEnabled",
        Flag,
        listed("NetworkInterfaces[DeviceIndex].Attachment.EnaSrdSpecification.EnaSrdUdpSpecification.EnaSrdUdpEnabled"),
        INTERFACE,
    )
    .cfn(SAME),
    field(
        "NetworkInterfaces[DeviceIndex].EnaQueueCount",
        Number,
        listed("NetworkInterfaces[DeviceIndex].Attachment.EnaQueueCount"),
        (Restart, "ModifyNetworkInterfaceAttribute changes it only on a stopped instance"),
    ),
    field(
        "NetworkInterfaces[DeviceIndex].ConnectionTrackingSpecification.TcpEstablishedTimeout",
        Number,
        listed("NetworkInterfaces[DeviceIndex].ConnectionTrackingConfiguration.TcpEstablishedTimeout"),
        INTERFACE,
    ),
    field(
        "NetworkInterfaces[DeviceIndex].ConnectionTrackingSpecification.UdpStreamTimeout",
        Number,
        listed("NetworkInterfaces[DeviceIndex].ConnectionTrackingConfiguration.UdpStreamTimeout"),
        INTERFACE,
    ),
    field(
        "NetworkInterfaces[DeviceIndex].ConnectionTrackingSpecification.UdpTimeout",
        Number,
        listed("NetworkInterfaces[DeviceIndex].ConnectionTrackingConfiguration.UdpTimeout"),
        INTERFACE,
    ),
    field("SecondaryInterfaces", Marker, NOT_READ, FIXED).tf("secondary_network_interface", Replace),
    // Terraform tells its ebs_block_device blocks apart by device and snapshot, and notices no other change to one.
    field("BlockDeviceMappings[DeviceName].Ebs.VolumeSize", Number, volume("Size"), VOLUME)
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf("root_block_device[=root].volume_size", InPlace)
        .tf("ebs_block_device[device_name].volume_size", Ignore),
    field("BlockDeviceMappings[DeviceName].Ebs.VolumeType", Word, volume("VolumeType"), VOLUME)
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf("root_block_device[=root].volume_type", InPlace)
        .tf("ebs_block_device[device_name].volume_type", Ignore),
    field("BlockDeviceMappings[DeviceName].Ebs.Iops", Number, volume("Iops"), VOLUME)
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf("root_block_device[=root].iops", InPlace)
        .tf("ebs_block_device[device_name].iops", Ignore),
    field("BlockDeviceMappings[DeviceName].Ebs.Throughput", Number, volume("Throughput"), VOLUME)
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf("root_block_device[=root].throughput", InPlace)
        .tf("ebs_block_device[device_name].throughput", Ignore),
    field("BlockDeviceMappings[DeviceName].Ebs.Encrypted", Flag, volume("Encrypted"), VOLUME_FIXED)
        .literal()
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf("root_block_device[=root].encrypted", Replace)
        .tf("ebs_block_device[device_name].encrypted", Ignore),
    field("BlockDeviceMappings[DeviceName].Ebs.KmsKeyId", Key, volume("KmsKeyId"), VOLUME_FIXED)
        .optional()
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf("root_block_device[=root].kms_key_id", Replace)
        .tf("ebs_block_device[device_name].kms_key_id", Ignore),
    field("BlockDeviceMappings[DeviceName].Ebs.SnapshotId", Text, volume("SnapshotId"), VOLUME_FIXED)
        .optional()
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf("ebs_block_device[device_name].snapshot_id", Replace),
    field("BlockDeviceMappings[DeviceName].Ebs.DeleteOnTermination", Flag, LISTED, ATTRIBUTE)
        .literal()
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf("root_block_device[=root].delete_on_termination", InPlace)
        .tf("ebs_block_device[device_name].delete_on_termination", Ignore),
    field(
        "BlockDeviceMappings[DeviceName].Ebs.VolumeId",
        Text,
        LISTED,
        (InPlace, "volumes can be attached and detached on a running instance"),
    )
    .not_in_data()
    .cfn("Volumes[Device].VolumeId"),
    field("BlockDeviceMappings[DeviceName].Ebs.VolumeInitializationRate", Number, AT_LAUNCH, VOLUME_FIXED),
    field("BlockDeviceMappings[DeviceName].Ebs.EbsCardIndex", Number, LISTED, VOLUME_FIXED),
    field("BlockDeviceMappings[DeviceName].Ebs.MultiAvailabilityZoneConfiguration", Marker, NOT_READ, VOLUME_FIXED),
    field("BlockDeviceMappings[DeviceName].Tags[Key].Value", Tag, volume("Tags[Key].Value"), TAGGING)
        .optional()
        .not_in_data()
        .tf("root_block_device[=root].tags[key].value", InPlace)
        .tf("ebs_block_device[device_name].tags[key].value", Ignore),
    field("BlockDeviceMappings[DeviceName].NoDevice", Marker, NOT_EBS, FIXED)
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf("ephemeral_block_device[device_name].no_device", Ignore),
    field("BlockDeviceMappings[DeviceName].VirtualName", Text, NOT_EBS, FIXED)
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf("ephemeral_block_device[device_name].virtual_name", Ignore),
    field("Tags[Key].Value", Tag, LISTED, TAGGING)
        .optional()
        .not_in_data()
        .xp(SAME, InPlace)
        .cfn(SAME)
        .tf(SAME, InPlace),
    // Tags for the instance and its volumes are compared as the two rows above; this reason is for the rest.
    field(
        "TagSpecifications[ResourceType].Tags[Key].Value",
        Tag,
        Never("the tags of interfaces and requests are not read"),
        TAGGING,
    )
    .is(TAGS_AT_LAUNCH)
    .xp(SAME, Ignore)
    .tf("volume_tags[=volume].value", InPlace),
    // The version's data is compared in their place.
    field("LaunchTemplate.LaunchTemplateId", Text, listed(DERIVED), FIXED)
        .not_in_data()
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf("launch_template.id", Replace),
    field("LaunchTemplate.LaunchTemplateName", Text, listed(DERIVED), FIXED)
        .not_in_data()
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf("launch_template.name", Replace),
    field("LaunchTemplate.Version", Text, listed(DERIVED), FIXED)
        .not_in_data()
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf(SAME, Replace),
    field("AdditionalInfo", Marker, Never("CloudFormation reserves it"), FIXED).not_in_data().cfn(SAME),
    field("PropagateTagsToVolumeOnCreation", Flag, AT_LAUNCH, TAGGING).not_in_data().cfn(SAME),
    field(
        "SsmAssociations",
        Marker,
        Never("they belong to Systems Manager"),
        (InPlace, "Systems Manager changes them at any time"),
    )
    .not_in_data()
    .cfn(SAME),
    // Only a resource of its own declares it.
    field("State", Text, listed("State.Name"), (InPlace, "StartInstances starts it")).not_in_data().tf(SAME, InPlace),
    fact("LaunchTime", Time, LISTED),
    // LaunchTime is of the latest start.
    fact("FirstLaunchTime", Time, listed(DERIVED)),
    fact("SpotInstanceRequestId", Text, LISTED),
    fact("Architecture", Text, LISTED),
    fact("RootDeviceName", Text, LISTED),
    fact("RootDeviceType", Text, LISTED),
    fact("VpcId", Text, LISTED),
    fact("SecurityGroupNames[GroupId].GroupName", Text, listed(DERIVED)),
    fact("Operator", Text, listed("Operator.Principal")),
];
