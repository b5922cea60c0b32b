//! The formats. A format is a folder and a line in the list below.

use super::{Definition, Schema, cloudformation, crossplane, ros, terraform};
use crate::model::words;

/// Each line is a format's word in reports, the tool that applies it, its definition, and what a kind says of a type
/// that it has in that format.
macro_rules! formats {
    ($($variant:ident = $word:literal, $tool:literal: $definition:expr, $type:ty;)+) => {
        words! {
            Format { $($variant = $word,)+ }
        }

        /// One type that declares a kind, in one format.
        pub enum DeclaredAs {
            $($variant($type),)+
        }

        impl DeclaredAs {
            pub fn format(&self) -> Format {
                match self {
                    $(Self::$variant(_) => Format::$variant,)+
                }
            }

            pub fn schema(&self) -> &Schema {
                match self {
                    $(Self::$variant(of_type) => &of_type.schema,)+
                }
            }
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
    Crossplane = "crossplane", "Crossplane": crossplane::ProviderAws, crossplane::Type;
    Upjet = "upjet", "Crossplane": crossplane::Upjet, crossplane::Type;
    CloudFormation = "cloudformation", "CloudFormation": cloudformation::CloudFormation, cloudformation::Type;
    Terraform = "terraform", "Terraform": terraform::Terraform, terraform::Type;
    Ros = "ros", "ROS": ros::Ros, ros::Type;
}

impl Format {
    /// upjet's kinds are Terraform's resources in camelCase.
    pub fn is_terraform(self) -> bool {
        matches!(self, Self::Terraform | Self::Upjet)
    }
}
