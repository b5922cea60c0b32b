//! An Alibaba ECS instance's fields, under ROS's names. Most are also fields of its launch template data.
//!
//! `new_only` marks what a ROS group passes to new members and not to the ones that it has.

use super::{DESCRIBE_DISKS, DESCRIBE_INSTANCES, DESCRIBE_INTERFACES, DESCRIBE_ROLES, DESCRIBE_USER_DATA};
use crate::clouds::alibaba::GET_STACK_RESOURCE;
use crate::compare::{BY_UPDATE_POLICY, IDENTIFIES_RECORD};
use crate::model::Action::{self, Ignore, InPlace, Reimage, Replace, Restart};
use crate::model::Format::Ros;
use crate::model::Kind::{self, *};
use crate::model::Seen::{self, In, Never};
use crate::model::{
    Column, DERIVED, FREE_TEXT, Field, NAMES_CLONE_SOURCE, Rows, SAME, SECRET, Table, fact, field, ids,
};

pub const TABLE: Table = Table::named("ecs");
pub const DISK_TABLE: Table = Table::named("ecs_disk");
pub const INTERFACE_TABLE: Table = Table::named("ecs_interface");
pub(in crate::kinds) const ROWS: Rows = Rows::new("ecs", FIELDS);
pub(in crate::kinds) const DISK_ROWS: Rows = Rows::new("ecs_disk", DISK_FIELDS).records_of(|| DISKS);
pub(in crate::kinds) const INTERFACE_ROWS: Rows =
    Rows::new("ecs_interface", INTERFACE_FIELDS).records_of(|| INTERFACES);

ids! { TABLE:
    IMAGE = "ImageId",
    TYPE = "InstanceType",
    NAME = "InstanceName",
    ROLE = "RamRoleName",
    USER_DATA = "UserData",
    TAGS = "Tags[Key].Value",
    IO_OPTIMIZED = "IoOptimized",
    ZONE = "ZoneId",
    ZONES = "ZoneIds",
    VPC = "VpcId",
    SWITCH = "VSwitchId",
    GROUP = "SecurityGroupId",
    GROUPS = "SecurityGroupIds",
    IPV6_COUNT = "Ipv6AddressCount",
    IPV6_ADDRESSES = "Ipv6Addresses",
    BANDWIDTH_CHARGE = "InternetChargeType",
    BANDWIDTH_IN = "InternetMaxBandwidthIn",
    BANDWIDTH_OUT = "InternetMaxBandwidthOut",
    DELETION_PROTECTION = "DeletionProtection",
    SYSTEM_DELETED_WITH = "SystemDiskDeleteWithInstance",
    SYSTEM_SIZE = "SystemDiskSize",
    SYSTEM_CATEGORY = "SystemDiskCategory",
    SYSTEM_LEVEL = "SystemDiskPerformanceLevel",
    DISKS = "DiskMappings",
    INTERFACES = "EniMappings",
    SOURCE = "SourceInstanceId",
    TEMPLATE_ID = "LaunchTemplateId",
    TEMPLATE_NAME = "LaunchTemplateName",
    TEMPLATE_VERSION = "LaunchTemplateVersion",
    AMOUNT = "MaxAmount",
    MEMBERS = "InstanceIds",
}

ids! { DISK_TABLE:
    DISK_SIZE = "Size",
    DISK_CATEGORY = "Category",
    DISK_DELETED_WITH = "DeleteWithInstance",
    DISK_DEVICE = "Device",
}

/// A clone takes it from its source.
pub(super) const CLONED: Column = Column("cloned");

const fn listed(path: &'static str) -> Seen {
    In(DESCRIBE_INSTANCES, path)
}
const fn disk(path: &'static str) -> Seen {
    In(DESCRIBE_DISKS, path)
}
const LISTED: Seen = listed(SAME);
const PASSWORD: Seen = Never("passwords cannot be read");
const BILLING: Seen = Never("it belongs to the billing order, which takes other APIs");
const BALANCER: Seen = Never("load balancer membership takes another API");
const AT_LAUNCH: Seen = Never("it acts at launch, and ECS does not report it afterwards");
const NOT_READ: Seen = Never("fleetdrift does not read it from instances");

type Remedy = (Action, &'static str);
const FIXED: Remedy = (Replace, "ECS cannot change it after launch");
const RUNNING: Remedy = (InPlace, "ECS changes it on a running instance");
const REBOOT: Remedy = (Restart, "it takes effect only after a restart");
const STOPPED: Remedy = (Restart, "ECS changes it only on a stopped instance");
const DISK: Remedy = (InPlace, "ECS changes it on an attached disk");
const NEW_DISK: Remedy = (Reimage, "it takes a new system disk");

impl Field {
    const fn new_only(self) -> Self {
        self.ros(SAME, Some(Ignore))
    }
}

const FIELDS: &[Field] = &[
    field("ImageId", LooseImage, LISTED, (Reimage, "a new image wipes the system disk"))
        .is(CLONED)
        .is(BY_UPDATE_POLICY),
    field("InstanceType", Text, LISTED, STOPPED).is(CLONED).is(BY_UPDATE_POLICY),
    field("InstanceName", NamePattern, LISTED, RUNNING).optional().names_resource(),
    field("HostName", NamePattern, LISTED, REBOOT),
    field("Description", Text, LISTED, RUNNING).is(FREE_TEXT).optional().new_only(),
    field("KeyPairName", Text, LISTED, REBOOT).optional().new_only(),
    field("Password", Marker, PASSWORD, REBOOT).is(SECRET),
    field("PasswordInherit", Flag, PASSWORD, REBOOT),
    field("RamRoleName", Profile, In(DESCRIBE_ROLES, SAME), RUNNING).optional(),
    field("UserData", UserData, In(DESCRIBE_USER_DATA, SAME), REBOOT).is(BY_UPDATE_POLICY).optional(),
    field("Tags[Key].Value", Tag, listed("Tags[TagKey].TagValue"), RUNNING).optional(),
    field("ResourceGroupId", Text, LISTED, RUNNING),
    field("DeletionProtection", Flag, LISTED, RUNNING),
    field("AutoReleaseTime", Minute, LISTED, RUNNING).optional(),
    field("IoOptimized", Word, listed(DERIVED), FIXED),
    field("CpuOptions.Core", Number, listed("CpuOptions.CoreCount"), STOPPED),
    field("CpuOptions.ThreadsPerCore", Number, LISTED, STOPPED),
    field("CreditSpecification", Word, LISTED, RUNNING),
    field("InstanceChargeType", Word, LISTED, RUNNING).new_only(),
    field("Period", Number, BILLING, RUNNING).new_only(),
    field("PeriodUnit", Word, BILLING, RUNNING).new_only(),
    field("AutoRenew", Flag, BILLING, RUNNING).new_only(),
    field("AutoRenewPeriod", Number, BILLING, RUNNING).new_only(),
    field("SpotStrategy", Word, LISTED, FIXED),
    field("SpotPriceLimit", Number, LISTED, FIXED),
    field("SpotDuration", Number, LISTED, FIXED),
    field("SpotInterruptionBehavior", Word, LISTED, FIXED),
    field("ZoneId", Text, LISTED, FIXED),
    field("ZoneIds", Set, listed(DERIVED), FIXED).not_in_data(),
    field("DeploymentSetId", Text, LISTED, REBOOT).optional().new_only(),
    field("HpcClusterId", Text, LISTED, FIXED).optional().new_only(),
    field("DedicatedHostId", Text, listed("DedicatedHostAttribute.DedicatedHostId"), STOPPED).optional(),
    field("NetworkType", Word, listed("InstanceNetworkType"), FIXED),
    field("VpcId", Text, listed("VpcAttributes.VpcId"), STOPPED).is(CLONED),
    field("VSwitchId", Text, listed("VpcAttributes.VSwitchId"), STOPPED).is(CLONED),
    field("PrivateIpAddress", Set, listed("VpcAttributes.PrivateIpAddress"), STOPPED).floor(),
    field("SecurityGroupId", Set, listed(DERIVED), RUNNING),
    field("SecurityGroupIds", Set, LISTED, RUNNING).is(CLONED),
    field("Ipv6AddressCount", Number, listed(DERIVED), RUNNING).floor().new_only(),
    field("Ipv6Addresses", Set, listed(DERIVED), RUNNING).floor().new_only(),
    field("InternetChargeType", Word, LISTED, RUNNING).is(CLONED).is(BY_UPDATE_POLICY),
    field("InternetMaxBandwidthIn", Number, Never("ECS ignores it, and sets the inbound bandwidth itself"), RUNNING)
        .is(BY_UPDATE_POLICY),
    field("InternetMaxBandwidthOut", Number, LISTED, RUNNING).is(CLONED).is(BY_UPDATE_POLICY),
    field("AllocatePublicIP", Flag, AT_LAUNCH, RUNNING),
    field(
        "EniMappings",
        Records,
        In(DESCRIBE_INTERFACES, DERIVED),
        (InPlace, "interfaces can be attached to a running instance"),
    )
    .floor()
    .data(Ros, "NetworkInterfaces"),
    field("LoadBalancerIdToAttach", Text, BALANCER, RUNNING).not_in_data(),
    field("BackendServerWeight", Number, BALANCER, RUNNING).not_in_data(),
    field("SystemDiskSize", Number, disk("Size"), DISK).is(CLONED).is(BY_UPDATE_POLICY),
    field("SystemDiskCategory", Word, disk("Category"), DISK).is(CLONED).is(BY_UPDATE_POLICY).new_only(),
    field("SystemDiskPerformanceLevel", Word, disk("PerformanceLevel"), DISK).is(CLONED),
    field("SystemDiskDiskName", Text, disk("DiskName"), DISK).optional().new_only(),
    field("SystemDiskDescription", Text, disk("Description"), DISK).is(FREE_TEXT).optional().new_only(),
    field("SystemDiskAutoSnapshotPolicyId", Text, disk("AutoSnapshotPolicyId"), DISK).optional(),
    field("SystemDiskDeleteWithInstance", Flag, disk("DeleteWithInstance"), DISK),
    field("SystemDiskBurstingEnabled", Flag, disk("BurstingEnabled"), DISK),
    field("SystemDiskProvisionedIops", Number, disk("ProvisionedIops"), DISK),
    field("SystemDiskEncrypted", Flag, disk("Encrypted"), NEW_DISK),
    field("SystemDiskKMSKeyId", Text, disk("KMSKeyId"), NEW_DISK).optional(),
    field("SystemDiskEncryptAlgorithm", Word, NOT_READ, NEW_DISK),
    field("SystemDiskStorageClusterId", Text, disk("StorageClusterId"), NEW_DISK).optional(),
    field(
        "DiskMappings",
        Records,
        disk(DERIVED),
        (InPlace, "data disks can be attached, grown and swapped on a running instance"),
    )
    .is(CLONED)
    .floor()
    .new_only(),
    field("SecurityEnhancementStrategy", Word, AT_LAUNCH, FIXED),
    field("ImageOwnerAlias", Word, AT_LAUNCH, FIXED),
    field("HostNames", Marker, NOT_READ, REBOOT).not_in_data(),
    field("ImageOptions", Marker, NOT_READ, FIXED).not_in_data(),
    field("NetworkOptions", Marker, NOT_READ, REBOOT).not_in_data(),
    field("NetworkInterfaceQueueNumber", Number, NOT_READ, REBOOT).not_in_data(),
    field("SecurityOptions", Marker, NOT_READ, FIXED).not_in_data(),
    // What these four lead to is compared in their place.
    field("SourceInstanceId", Text, listed(DERIVED), FIXED).not_in_data().is(NAMES_CLONE_SOURCE),
    field("LaunchTemplateId", Text, listed(DERIVED), FIXED).not_in_data(),
    field("LaunchTemplateName", Text, listed(DERIVED), FIXED).not_in_data(),
    field("LaunchTemplateVersion", Text, listed(DERIVED), FIXED).not_in_data(),
    // Of a group as a whole.
    field("MaxAmount", Number, In(GET_STACK_RESOURCE, DERIVED), (InPlace, "members can be added and released"))
        .not_in_data(),
    fact("InstanceIds", Set, In(GET_STACK_RESOURCE, DERIVED)),
];

const fn of_disk(name: &'static str, kind: Kind, path: &'static str) -> Field {
    field(name, kind, disk(path), DISK)
}

/// One of `DiskMappings`.
const DISK_FIELDS: &[Field] = &[
    of_disk("Size", Number, SAME),
    of_disk("Category", Word, SAME),
    of_disk("PerformanceLevel", Word, SAME),
    of_disk("Device", Text, SAME).is(IDENTIFIES_RECORD),
    of_disk("DiskName", Text, SAME).optional(),
    of_disk("Description", Text, SAME).optional(),
    of_disk("Encrypted", Flag, SAME),
    of_disk("KMSKeyId", Text, SAME).optional(),
    of_disk("SnapshotId", Text, "SourceSnapshotId").optional(),
    of_disk("AutoSnapshotPolicyId", Text, SAME).optional(),
    of_disk("DeleteWithInstance", Flag, SAME),
    of_disk("BurstingEnabled", Flag, SAME),
    of_disk("ProvisionedIops", Number, SAME),
];

const fn of_interface(name: &'static str, kind: Kind, path: &'static str) -> Field {
    field(name, kind, In(DESCRIBE_INTERFACES, path), RUNNING).optional()
}

/// One of `EniMappings`.
const INTERFACE_FIELDS: &[Field] = &[
    of_interface("VSwitchId", Text, SAME).is(CLONED),
    of_interface("SecurityGroupId", Set, "SecurityGroupIds"),
    of_interface("PrimaryIpAddress", Text, "PrivateIpAddress"),
    of_interface("NetworkInterfaceName", Text, SAME),
    of_interface("Description", Text, SAME),
];
