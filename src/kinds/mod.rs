//! The kinds of resource: what each stage needs to know of one resource type.
//!
//! A kind is a folder and a line in the list below. Its `mod.rs` defines `KIND`, which implements [`Kind`], and
//! `TABLES`, its field tables. Other kinds may use what that file exports, and nothing else of the folder.

pub mod alibaba;
pub mod aws;
pub mod controllers;
pub mod echo;
mod owners;
pub mod template;

use crate::clouds::Listed;
use crate::clouds::audit::Audited;
use crate::compare::Compared;
use crate::formats::Declarable;
use crate::model::{Provider, Rows, words};

/// One type of resource in one cloud. Each stage asks for its own part.
pub trait Kind: Listed + Declarable + Compared + Audited + Sync {
    fn provider(&self) -> Provider;
}

/// Each line is a kind's word in reports, its noun in messages, and its folder for each cloud that has it.
macro_rules! kinds {
    ($($(#[$doc:meta])* $variant:ident = $word:literal, $noun:literal: $($cloud:ident::$folder:ident),*;)+) => {
        words! {
            ResourceKind { $($(#[$doc])* $variant = $word,)+ }
        }

        pub const TABLES: &[&[Rows]] = &[$($($cloud::$folder::TABLES,)*)+];

        impl ResourceKind {
            pub fn noun(self) -> &'static str {
                match self {
                    $(Self::$variant => $noun,)+
                }
            }

            /// What it is in each cloud that has it.
            pub fn in_clouds(self) -> &'static [&'static dyn Kind] {
                match self {
                    $(Self::$variant => &[$($cloud::$folder::KIND),*],)+
                }
            }
        }
    };
}

kinds! {
    Instance = "instance", "instance": aws::instance, alibaba::instance;
    Template = "launch_template", "launch template": aws::launch_template, alibaba::launch_template;
    Version = "launch_template_version", "launch template version":
        aws::launch_template_version, alibaba::launch_template_version;
    Fleet = "fleet", "fleet": aws::fleet;
    Group = "auto_scaling_group", "Auto Scaling group": aws::auto_scaling_group;
    /// A ROS InstanceGroup or InstanceGroupClone.
    InstanceGroup = "instance_group", "instance group": alibaba::instance_group;
    SecurityGroup = "security_group", "security group": aws::security_group;
    Volume = "volume", "volume": aws::volume;
    NetworkInterface = "network_interface", "network interface": aws::network_interface;
    /// An Elastic IP address.
    Address = "address", "address": aws::address;
    NodeGroup = "node_group", "node group": aws::node_group;
    /// A block of code whose type is not compared. Only `spec impact` reports on these.
    Other = "other", "resource": ;
}

impl ResourceKind {
    /// `None` if that cloud has no such thing.
    pub fn in_cloud(self, provider: Provider) -> Option<&'static dyn Kind> {
        self.in_clouds().iter().copied().find(|kind| kind.provider() == provider)
    }
}

/// Every kind of one cloud.
pub fn of_cloud(provider: Provider) -> impl Iterator<Item = (ResourceKind, &'static dyn Kind)> {
    ResourceKind::ALL.iter().filter_map(move |kind| Some((*kind, kind.in_cloud(provider)?)))
}
