//! The rules that serve when no specification is given, for the types that we compare.
//!
//! `cloudformation.tsv` and `ros.tsv` are written by `fleetdrift spec rules`. The first line is a name, and each other
//! has a type, a path and what changing it takes. A path that is not listed has its parent's rule, or the mildest.

use std::fmt::Write;

use super::{Family, ResourceType, Spec, Update, diff_type};

/// The rules, the types that they cover, and the mildest update.
fn of(family: Family) -> Option<(&'static str, [&'static str; 4], Update)> {
    const CLOUDFORMATION: [&str; 4] =
        ["AWS::AutoScaling::AutoScalingGroup", "AWS::EC2::EC2Fleet", "AWS::EC2::Instance", "AWS::EC2::LaunchTemplate"];
    const ROS: [&str; 4] = [
        "ALIYUN::ECS::Instance",
        "ALIYUN::ECS::InstanceGroup",
        "ALIYUN::ECS::InstanceGroupClone",
        "ALIYUN::ECS::LaunchTemplate",
    ];
    match family {
        Family::CloudFormation => Some((include_str!("cloudformation.tsv"), CLOUDFORMATION, Update::NoInterruption)),
        Family::Ros => Some((include_str!("ros.tsv"), ROS, Update::Allowed)),
        Family::Crd => None,
    }
}

pub fn version(family: Family) -> Option<&'static str> {
    of(family)?.0.lines().next()
}

/// What changing a property takes, and the name of the rules that say so.
pub fn update(type_name: &str, path: &str) -> (Update, &'static str) {
    let family = if type_name.starts_with("ALIYUN::") { Family::Ros } else { Family::CloudFormation };
    let (rules, _, mildest) = of(family).expect("both families have rules");
    let of_type = rules.lines().filter_map(|line| line.strip_prefix(type_name)?.strip_prefix('\t')?.split_once('\t'));
    let applying = of_type.filter(|(outer, _)| crate::model::within(path, outer));
    (
        applying.filter_map(|(_, update)| update.parse().ok()).max().unwrap_or(mildest),
        version(family).unwrap_or_default(),
    )
}

/// The content of a file of rules, from a specification that has the types that we compare.
pub fn extract(spec: &Spec, name: &str) -> Result<String, String> {
    fn walk(
        family: Family,
        resource: &ResourceType,
        above: &mut Vec<usize>,
        path: &str,
        inherited: Update,
        found: &mut Vec<(String, Update)>,
    ) {
        for property in &resource.objects[above[above.len() - 1]].properties {
            let mut path = format!("{path}{}", property.name);
            let update = resource.effective_update(family, &path).unwrap_or(inherited);
            found.extend((update > inherited).then(|| (path.clone(), update)));
            property.kind.push_steps(&mut path);
            if let Some(object) = property.kind.object().filter(|object| !above.contains(object)) {
                above.push(object);
                walk(family, resource, above, &(path + "."), update, found);
                above.pop();
            }
        }
    }
    let mut rules = format!("{name}\n");
    let (_, types, mildest) = of(spec.family).ok_or("CRDs say nothing of updates")?;
    for type_name in types {
        let resource =
            spec.types.get(type_name).ok_or_else(|| format!("{} does not have {type_name}", spec.version))?;
        // For its limits, which hold for the same paths as are walked here.
        diff_type(spec.family, type_name, Some(resource), Some(resource))?;
        let mut found = Vec::new();
        walk(spec.family, resource, &mut vec![resource.root], "", mildest, &mut found);
        found
            .iter()
            .try_for_each(|(path, update)| writeln!(rules, "{type_name}\t{path}\t{update}"))
            .map_err(|error| error.to_string())?;
    }
    Ok(rules)
}
