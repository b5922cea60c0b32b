//! The listings that a scan needs and the recordings lack.

use std::collections::BTreeSet;

use crate::clouds::legacy::Call;
use crate::model::{Estate, Problem, Provider, ResourceKind};

/// An error for each listing that was not recorded, though the `declared` kinds cannot be judged without it. Instances
/// are always needed, unless all that is declared is launch templates.
pub fn gaps(estate: &Estate, declared: impl IntoIterator<Item = ResourceKind>) -> Vec<Problem> {
    if !estate.recorded {
        return Vec::new();
    }
    let has_no_templates =
        estate.unlisted(ResourceKind::Template).is_none() && estate.all(ResourceKind::Template).is_empty();
    let mut needed = BTreeSet::new();
    for kind in declared {
        match kind {
            // With no template in the listing, there are no versions to record.
            ResourceKind::Template | ResourceKind::Version if has_no_templates => needed.extend([Call::Templates]),
            // The versions of a template stand in for its own listing.
            ResourceKind::Template | ResourceKind::Version => needed.extend([Call::Versions]),
            ResourceKind::Instance | ResourceKind::InstanceGroup => needed.extend([Call::Instances]),
            ResourceKind::Fleet => needed.extend([Call::Instances, Call::Fleets]),
            ResourceKind::Group => needed.extend([Call::Instances, Call::Groups]),
        }
    }
    if needed.is_empty() {
        needed.insert(Call::Instances);
    }
    let provider = estate.scope.provider;
    let error = |call: Call| {
        let message = format!(
            "no answer of {} was recorded; add what `{}` prints",
            call.permission(provider),
            command(provider, call)
        );
        Problem::of(&estate.scope, message)
    };
    needed
        .into_iter()
        .filter(|call| call.in_cloud(provider).is_some_and(|call| estate.unseen.contains_key(&call)))
        .map(error)
        .collect()
}

fn command(provider: Provider, call: Call) -> String {
    let for_aws = match call {
        _ if provider == Provider::Alibaba => return format!("aliyun ecs {}", call.action(provider)),
        Call::Versions => "ec2 describe-launch-template-versions --launch-template-name NAME",
        Call::Fleets => "ec2 describe-fleets",
        Call::Groups => "autoscaling describe-auto-scaling-groups",
        _ => "ec2 describe-instances",
    };
    format!("aws {for_aws} --output json")
}
