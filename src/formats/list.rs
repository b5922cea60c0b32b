//! The formats. A format is a folder and a line in the list below.

use super::{cloudformation, crossplane, ros, terraform};
use crate::compare::Applies;
use crate::model::spelling::Syntax;
use crate::model::words;

/// One way to declare resources, and the tool that applies it.
pub trait Definition: Applies + Sync {
    fn syntax(&self) -> &'static Syntax;

    fn medium(&self) -> Medium;
}

/// What a format's declarations are kept in. It tells a scan what may have become of one that it cannot find.
#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    /// People write it, and a cluster's copy, which may be in another source, can give it its resource's id.
    Manifest,
    /// People write it, and only its stack gives the ids.
    StackTemplate,
    /// Only its tool writes it.
    State,
}

/// Each line is a format's word in reports, the tool that applies it, and its definition.
macro_rules! formats {
    ($($variant:ident = $word:literal, $tool:literal: $definition:expr;)+) => {
        words! {
            Format { $($variant = $word,)+ }
        }

        impl Format {
            pub fn tool(self) -> &'static str {
                match self {
                    $(Self::$variant => $tool,)+
                }
            }

            pub fn definition(self) -> &'static dyn Definition {
                match self {
                    $(Self::$variant => &$definition,)+
                }
            }
        }
    };
}

formats! {
    Crossplane = "crossplane", "Crossplane": crossplane::ProviderAws;
    Upjet = "upjet", "Crossplane": crossplane::Upjet;
    CloudFormation = "cloudformation", "CloudFormation": cloudformation::CloudFormation;
    Terraform = "terraform", "Terraform": terraform::Terraform;
    Ros = "ros", "ROS": ros::Ros;
}

impl Format {
    /// upjet's kinds are Terraform's resources in camelCase.
    pub fn is_terraform(self) -> bool {
        matches!(self, Self::Terraform | Self::Upjet)
    }
}
