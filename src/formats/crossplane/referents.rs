//! The objects that references lead to, and where each has the id that a reference stands for.

#[derive(Clone, Copy)]
pub struct Referent {
    pub kind: &'static str,
    pub id: IdSource,
}

#[derive(Clone, Copy, PartialEq)]
pub enum IdSource {
    ExternalName,
    /// Until the resource is created, its annotation may just repeat the object's name, which lacks this prefix.
    ExternalNameStarting(&'static str),
    ExternalOrObjectName,
    /// This key of `spec.forProvider`, or else the external name.
    Property(&'static str),
    /// No manifest has it. The cluster's copy of the referring object does, once Crossplane has resolved it.
    Status,
}

impl Referent {
    pub const fn new(kind: &'static str, id: IdSource) -> Self {
        Self { kind, id }
    }
}

pub const INSTANCE: Referent = Referent::new("Instance", IdSource::ExternalNameStarting("i-"));
pub const INSTANCE_PROFILE: Referent = Referent::new("InstanceProfile", IdSource::ExternalOrObjectName);
pub const KEY: Referent = Referent::new("Key", IdSource::ExternalName);
pub const NETWORK_INTERFACE: Referent = Referent::new("NetworkInterface", IdSource::ExternalName);
pub const SECURITY_GROUP: Referent = Referent::new("SecurityGroup", IdSource::ExternalNameStarting("sg-"));
pub const SUBNET: Referent = Referent::new("Subnet", IdSource::ExternalNameStarting("subnet-"));
