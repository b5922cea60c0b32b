//! The calls that change an instance, directly or through its volumes and interfaces.

use super::expected::device;
use super::{FIRST_LAUNCH_TIME, Instance, NIC_ID, PRIMARY, VOLUME_ID};
use crate::clouds::audit::Evidence::{Gives, GivesFieldAfter, Holds, Judged, Name, NamesItem};
use crate::clouds::audit::Leaves::{OneOf, Set, Unset};
use crate::clouds::audit::{Audited, Effect, Evidence, Fit, Write, Writer, creates, removes, sets};
use crate::kinds::aws::tagging::{CREATE_TAGS, DELETE_TAGS, create_tags, delete_tags};
use crate::model::{Fields, Str, Time};

const GROUPS: &[&str] = &["SecurityGroupIds", "SecurityGroups"];
const INTERFACE_GROUPS: &[&str] = &["NetworkInterfaces.Groups"];
const DEVICES: &[&str] = &["BlockDeviceMappings"];
const INTERFACES: &[&str] = &["NetworkInterfaces"];
const PROFILE: &[&str] = &["IamInstanceProfile"];
const PERFORMANCE: &[&str] = &["BlockDeviceMappings.Ebs.Iops", "BlockDeviceMappings.Ebs.Throughput"];
const IPV4: &[&str] = &[
    "NetworkInterfaces.PrivateIpAddresses",
    "NetworkInterfaces.SecondaryPrivateIpAddresses",
    "NetworkInterfaces.SecondaryPrivateIpAddressCount",
    "NetworkInterfaces.Ipv4Prefixes",
    "NetworkInterfaces.Ipv4PrefixCount",
];
const IPV6: &[&str] = &[
    "Ipv6Addresses",
    "Ipv6AddressCount",
    "NetworkInterfaces.Ipv6Addresses",
    "NetworkInterfaces.Ipv6AddressCount",
    "NetworkInterfaces.Ipv6Prefixes",
    "NetworkInterfaces.Ipv6PrefixCount",
];
const NAMED_AS_ATTRIBUTES: &[&str] = &[
    "InstanceType",
    "UserData",
    "DisableApiTermination",
    "DisableApiStop",
    "InstanceInitiatedShutdownBehavior",
    "SourceDestCheck",
    "EbsOptimized",
    "EnclaveOptions",
];
const GIVES_GROUPS: Evidence = Holds { parameter: "groupSet.groupId", block: "SecurityGroupIds" };
const GIVES_INTERFACE_GROUPS: Evidence = Holds { parameter: "groupSet.groupId", block: "NetworkInterfaces.Groups" };

const WRITERS: &[Writer] = &[
    creates("RunInstances"),
    creates("CreateFleet"),
    removes("TerminateInstances"),
    removes("BidEvictedEvent").also_by_name(),
    CREATE_TAGS,
    DELETE_TAGS,
    sets("StartInstances", &["State"], Name).leaving(OneOf(&["pending", "running"])),
    sets("StopInstances", &["State"], Name).leaving(OneOf(&["stopping", "stopped"])),
    sets("MonitorInstances", &["Monitoring"], Name).leaving(OneOf(&["true"])),
    sets("UnmonitorInstances", &["Monitoring"], Name).leaving(OneOf(&["false"])),
    attribute(NAMED_AS_ATTRIBUTES, GivesFieldAfter("")),
    attribute(&["KernelId"], Gives("kernel")),
    attribute(&["RamDiskId"], Gives("ramdisk")),
    attribute(GROUPS, GIVES_GROUPS),
    attribute(INTERFACE_GROUPS, GIVES_INTERFACE_GROUPS),
    attribute(&["BlockDeviceMappings.Ebs.DeleteOnTermination"], NamesItem("blockDeviceMapping.deviceName")),
    attribute(
        &["CpuOptions", "EbsOptimized", "CreditSpecification"],
        Holds { parameter: "instanceType", block: "InstanceType" },
    )
    .possibly(),
    sets("AssociateIamInstanceProfile", PROFILE, Judged(gives_profile)).leaving(Set).also_by_name(),
    sets("ReplaceIamInstanceProfileAssociation", PROFILE, Judged(gives_profile)).leaving(Set).also_by_name(),
    sets("DisassociateIamInstanceProfile", PROFILE, Name).leaving(Unset).also_by_name(),
    sets("ModifyInstanceMetadataOptions", &["MetadataOptions"], GivesFieldAfter("MetadataOptions.")).also_by_name(),
    sets("ModifyInstanceCpuOptions", &["CpuOptions"], GivesFieldAfter("CpuOptions.")).also_by_name(),
    sets(
        "ModifyInstanceCreditSpecification",
        &["CreditSpecification"],
        Gives("InstanceCreditSpecification.CpuCredits"),
    )
    .also_by_name(),
    sets("ModifyInstanceMaintenanceOptions", &["MaintenanceOptions"], Gives("AutoRecovery")).also_by_name(),
    sets("ModifyInstanceNetworkPerformanceOptions", &["NetworkPerformanceOptions"], Name).also_by_name(),
    sets("ModifyInstanceCapacityReservationAttributes", &["CapacityReservationSpecification"], Name).also_by_name(),
    sets("ModifyInstancePlacement", &["Placement"], GivesFieldAfter("Placement.")).also_by_name(),
    sets("ModifyPrivateDnsNameOptions", &["PrivateDnsNameOptions"], GivesFieldAfter("PrivateDnsNameOptions."))
        .also_by_name(),
    sets("ModifyPrivateDnsNameOptions", &["PrivateDnsNameOptions.HostnameType"], Gives("PrivateDnsHostnameType"))
        .also_by_name(),
    sets("CreateReplaceRootVolumeTask", &["ImageId"], Gives("ImageId")).also_by_name(),
    sets("CreateReplaceRootVolumeTask", DEVICES, Name).possibly(),
    sets("AttachVolume", DEVICES, NamesItem("device")).leaving(Set),
    sets("DetachVolume", DEVICES, NamesItem("device")).leaving(Unset),
    sets("DetachVolume", DEVICES, Name).leaving(Unset).through(volumes),
    modify_volume(&["BlockDeviceMappings.Ebs.VolumeSize"], Gives("Size")),
    modify_volume(&["BlockDeviceMappings.Ebs.VolumeType"], Gives("VolumeType")),
    modify_volume(PERFORMANCE, GivesFieldAfter("BlockDeviceMappings.Ebs.")),
    modify_volume(PERFORMANCE, Name).possibly(),
    create_tags(&["BlockDeviceMappings.Tags"]).through(volumes),
    delete_tags(&["BlockDeviceMappings.Tags"]).through(volumes),
    sets("AttachNetworkInterface", INTERFACES, NamesItem("deviceIndex")).leaving(Set),
    sets("DetachNetworkInterface", INTERFACES, Name).leaving(Unset).through(interfaces),
    modify_interface(GROUPS, GIVES_GROUPS),
    modify_interface(INTERFACE_GROUPS, GIVES_INTERFACE_GROUPS),
    modify_interface(&["SourceDestCheck"], Gives("sourceDestCheck")),
    modify_interface(&["NetworkInterfaces.Description"], Gives("description")),
    modify_interface(&["NetworkInterfaces.DeleteOnTermination"], Gives("attachment.deleteOnTermination")),
    modify_interface(&["NetworkInterfaces.EnaQueueCount"], Gives("attachment.enaQueueCount")),
    modify_interface(&["NetworkInterfaces.PrimaryIpv6"], Gives("enablePrimaryIpv6")),
    modify_interface(INTERFACES, GivesFieldAfter("NetworkInterfaces.")),
    sets("AssignPrivateIpAddresses", IPV4, Name).through(interfaces).possibly(),
    sets("UnassignPrivateIpAddresses", IPV4, Name).through(interfaces).possibly(),
    sets("AssignIpv6Addresses", IPV6, Name).through(interfaces).possibly(),
    sets("UnassignIpv6Addresses", IPV6, Name).through(interfaces).possibly(),
];

const fn attribute(fields: &'static [&'static str], evidence: Evidence) -> Writer {
    sets("ModifyInstanceAttribute", fields, evidence)
}

const fn modify_volume(fields: &'static [&'static str], evidence: Evidence) -> Writer {
    sets("ModifyVolume", fields, evidence).through(volumes).also_by_name()
}

const fn modify_interface(fields: &'static [&'static str], evidence: Evidence) -> Writer {
    sets("ModifyNetworkInterfaceAttribute", fields, evidence).through(interfaces)
}

/// The volume that is at the field's device, and the one that was.
fn volumes(effect: &Effect) -> Vec<Str> {
    let name = effect.outer_key().unwrap_or_default();
    let ids = effect.snapshots.into_iter().filter_map(|fields| fields.keyed_text(VOLUME_ID, device(name, fields)));
    ids.map(Str::from).collect()
}

/// The interface that is at the field's index, and the one that was. The instance's own fields are the primary one's.
fn interfaces(effect: &Effect) -> Vec<Str> {
    let index = effect.outer_key().unwrap_or(PRIMARY);
    effect.snapshots.into_iter().filter_map(|fields| fields.keyed_text(NIC_ID, index)).map(Str::from).collect()
}

/// A profile is given by its name, or by an ARN that ends in it.
fn gives_profile(write: &Write, effect: &Effect) -> Fit {
    let name = |profile: &str| profile.rsplit('/').next().map(str::to_lowercase);
    let live = effect.live().as_str().and_then(name);
    let given = [write.texts("IamInstanceProfile.Name"), write.texts("IamInstanceProfile.Arn")].concat();
    given.into_iter().all(|profile| name(profile) == live).into()
}

impl Audited for Instance {
    fn writers(&self) -> &'static [Writer] {
        WRITERS
    }

    fn created_at(&self, fields: &Fields) -> Option<Time> {
        fields.text(FIRST_LAUNCH_TIME)?.parse().ok()
    }
}
