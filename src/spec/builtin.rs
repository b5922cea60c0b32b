//! The rules that serve when no specification is given: which CloudFormation properties replace their resource.
//!
//! `builtin.tsv` is written by `fleetdrift spec rules`. Its first line is its name, and each other line has a type, a
//! path and what changing it takes. A path that is not listed has its parent's rule, or needs no interruption.

use std::fmt::Write;

use super::{Family, ResourceType, Spec, Update};

const RULES: &str = include_str!("builtin.tsv");
const TYPES: [&str; 4] =
    ["AWS::AutoScaling::AutoScalingGroup", "AWS::EC2::EC2Fleet", "AWS::EC2::Instance", "AWS::EC2::LaunchTemplate"];

pub fn version() -> &'static str {
    RULES.lines().next().unwrap_or_default()
}

pub fn update(type_name: &str, path: &str) -> Update {
    let rules = RULES.lines().filter_map(|line| line.strip_prefix(type_name)?.strip_prefix('\t')?.split_once('\t'));
    let applying = rules.filter(|(outer, _)| crate::model::within(path, outer));
    applying.filter_map(|(_, update)| update.parse().ok()).max().unwrap_or(Update::NoInterruption)
}

/// The content of `builtin.tsv`, from a specification that has the types that we compare.
pub fn extract(spec: &Spec, name: &str) -> Result<String, String> {
    fn walk(
        resource: &ResourceType,
        above: &mut Vec<usize>,
        path: &str,
        inherited: Update,
        found: &mut Vec<(String, Update)>,
    ) {
        for property in &resource.objects[above[above.len() - 1]].properties {
            let mut path = format!("{path}{}", property.name);
            let update = resource.declared_update(property, &path).map_or(inherited, |own| own.max(inherited));
            found.extend((update > inherited).then(|| (path.clone(), update)));
            property.kind.push_steps(&mut path);
            if let Some(object) = property.kind.object().filter(|object| !above.contains(object)) {
                above.push(object);
                walk(resource, above, &(path + "."), update, found);
                above.pop();
            }
        }
    }
    let mut rules = format!("{name}\n");
    for type_name in TYPES {
        let resource = spec
            .types
            .get(type_name)
            .filter(|_| spec.family == Family::CloudFormation)
            .ok_or_else(|| format!("{} does not have {type_name}", spec.version))?;
        let mut found = Vec::new();
        walk(resource, &mut vec![resource.root], "", Update::NoInterruption, &mut found);
        found
            .iter()
            .try_for_each(|(path, update)| writeln!(rules, "{type_name}\t{path}\t{update}"))
            .map_err(|error| error.to_string())?;
    }
    Ok(rules)
}
