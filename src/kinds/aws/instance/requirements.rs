//! Instance requirements, which launch template data and overrides share.

use crate::model::Kind::{self, *};
use crate::model::{Action, Field, Rows, Seen, Table, field};

pub const REQUIREMENTS: Table = Table::named("requirements");
pub(in crate::kinds) const ROWS: Rows = Rows::new("requirements", FIELDS);

const fn row(name: &'static str, kind: Kind) -> Field {
    let seen = Seen::Never("an instance shows only the type that was chosen");
    field(name, kind, seen, (Action::Replace, "it picks the type at launch"))
}

const FIELDS: &[Field] = &[
    row("InstanceRequirements.VCpuCount.Min", Number),
    row("InstanceRequirements.VCpuCount.Max", Number),
    row("InstanceRequirements.MemoryMiB.Min", Number),
    row("InstanceRequirements.MemoryMiB.Max", Number),
    row("InstanceRequirements.MemoryGiBPerVCpu.Min", Number),
    row("InstanceRequirements.MemoryGiBPerVCpu.Max", Number),
    row("InstanceRequirements.NetworkInterfaceCount.Min", Number),
    row("InstanceRequirements.NetworkInterfaceCount.Max", Number),
    row("InstanceRequirements.NetworkBandwidthGbps.Min", Number),
    row("InstanceRequirements.NetworkBandwidthGbps.Max", Number),
    row("InstanceRequirements.TotalLocalStorageGB.Min", Number),
    row("InstanceRequirements.TotalLocalStorageGB.Max", Number),
    row("InstanceRequirements.BaselineEbsBandwidthMbps.Min", Number),
    row("InstanceRequirements.BaselineEbsBandwidthMbps.Max", Number),
    row("InstanceRequirements.AcceleratorCount.Min", Number),
    row("InstanceRequirements.AcceleratorCount.Max", Number),
    row("InstanceRequirements.AcceleratorTotalMemoryMiB.Min", Number),
    row("InstanceRequirements.AcceleratorTotalMemoryMiB.Max", Number),
    row("InstanceRequirements.AcceleratorManufacturers", Set),
    row("InstanceRequirements.AcceleratorNames", Set),
    row("InstanceRequirements.AcceleratorTypes", Set),
    row("InstanceRequirements.AllowedInstanceTypes", Set),
    row("InstanceRequirements.ExcludedInstanceTypes", Set),
    row("InstanceRequirements.CpuManufacturers", Set),
    row("InstanceRequirements.InstanceGenerations", Set),
    row("InstanceRequirements.LocalStorageTypes", Set),
    row("InstanceRequirements.BaselinePerformanceFactors.Cpu.References[].InstanceFamily", Set),
    row("InstanceRequirements.BareMetal", Word),
    row("InstanceRequirements.BurstablePerformance", Word),
    row("InstanceRequirements.LocalStorage", Word),
    row("InstanceRequirements.RequireHibernateSupport", Flag),
    row("InstanceRequirements.RequireEncryptionInTransit", Flag),
    row("InstanceRequirements.OnDemandMaxPricePercentageOverLowestPrice", Number),
    row("InstanceRequirements.SpotMaxPricePercentageOverLowestPrice", Number),
    row("InstanceRequirements.MaxSpotPriceAsPercentageOfOptimalOnDemandPrice", Number),
];
