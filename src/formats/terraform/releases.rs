//! Where releases of the AWS provider differ in what they do on apply. The rows say what the newest one does.
//!
//! `tests/suite/terraform_on_apply.rs` holds the rows, with these exceptions, against one release of each major version.

use std::fmt;
use std::path::Path;

use super::files::Reading;
use super::hcl;
use crate::model::{Action, Problem, Str, spelling, within};

const LOCK_FILE: &str = ".terraform.lock.hcl";

/// A release of the provider.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release([u32; 3]);

impl Release {
    /// From `5.100.0`, or from `6.0.0-beta1`, which counts as `6.0.0`.
    pub fn parse(version: &str) -> Option<Self> {
        let numbers = version.split(['-', '+']).next()?.split('.').map(|number| number.parse().ok());
        Some(Self(numbers.collect::<Option<Vec<u32>>>()?.try_into().ok()?))
    }

    /// The one that a root's lock file names, from any registry.
    pub(super) fn locked_in(folder: &Path, reading: &Reading) -> Result<Option<Self>, Problem> {
        let path = folder.join(LOCK_FILE);
        if !reading.is_file(&path) {
            return Ok(None);
        }
        let lock = reading.body(&path)?;
        let is_aws = |address: &Str| address.ends_with("/hashicorp/aws") || address.ends_with("/opentofu/aws");
        let Some(provider) = lock.blocks_of("provider").find(|block| block.labels.iter().any(is_aws)) else {
            return Ok(None);
        };
        let version = provider.body.argument("version").and_then(|version| hcl::constant(&version.expression).text());
        match version.as_deref().and_then(Self::parse) {
            Some(release) => Ok(Some(release)),
            None => {
                Err(Problem::at(&provider.at.file, provider.at.line, "this provider has no version such as 6.46.0"))
            }
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(formatter, "{major}.{minor}.{patch}")
    }
}

/// What older releases do about some arguments.
struct Formerly {
    /// Each with its resource type. A block stands for all that is in it.
    arguments: &'static [&'static str],
    action: Action,
    /// The last release that is known to do so.
    last: Release,
    /// The first that is known to do as the newest does.
    changed_by: Release,
}

const FORMERLY: &[Formerly] = &[
    Formerly {
        arguments: &["aws_instance.cpu_options.core_count", "aws_instance.cpu_options.threads_per_core"],
        action: Action::Replace,
        last: Release([6, 33, 0]),
        changed_by: Release([6, 34, 0]),
    },
    Formerly {
        arguments: &["aws_instance.ipv6_address_count"],
        action: Action::Replace,
        last: Release([5, 38, 0]),
        changed_by: Release([5, 43, 0]),
    },
    // They send the change without stopping the instance.
    Formerly {
        arguments: &["aws_instance.capacity_reservation_specification"],
        action: Action::Refuse,
        last: Release([4, 67, 0]),
        changed_by: Release([5, 38, 0]),
    },
    Formerly {
        arguments: &["aws_instance.user_data", "aws_instance.user_data_base64"],
        action: Action::Replace,
        last: Release([4, 1, 0]),
        changed_by: Release([4, 2, 0]),
    },
    Formerly {
        arguments: &["aws_autoscaling_group.initial_lifecycle_hook"],
        action: Action::Ignore,
        last: Release([3, 74, 1]),
        changed_by: Release([4, 67, 0]),
    },
    Formerly {
        arguments: &["aws_ec2_fleet.launch_template_config"],
        action: Action::Replace,
        last: Release([2, 70, 0]),
        changed_by: Release([3, 74, 1]),
    },
];

/// What a release does about a change at `path`, given what the newest does. `None` stands for the newest.
pub fn action_in_release(type_name: &str, path: &str, in_newest: Action, release: Option<Release>) -> Action {
    let Some(release) = release else { return in_newest };
    let names: Vec<&str> = spelling::steps(path).map(|step| step.name).collect();
    let argument = format!("{type_name}.{}", names.join("."));
    let applies =
        |one: &&Formerly| release < one.changed_by && one.arguments.iter().any(|outer| within(&argument, outer));
    match FORMERLY.iter().find(applies) {
        Some(formerly) if release <= formerly.last => formerly.action,
        Some(formerly) if formerly.action == Action::Replace || in_newest == Action::Replace => Action::MayReplace,
        _ => in_newest,
    }
}
