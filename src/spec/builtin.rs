//! The rules that serve when no specification is given, for the types that we compare.
//!
//! `cloudformation.tsv` and `ros.tsv` are written by `fleetdrift spec rules`. The first line is a name, and each other
//! has a type, a path and what changing it takes. A path that is not listed has its parent's rule, or the mildest.

use super::{Family, ResourceType, Spec, Update, diff_type};
use crate::model::within;

struct BuiltinRules {
    text: &'static str,
    mildest: Update,
}

fn of(family: Family) -> Option<BuiltinRules> {
    match family {
        Family::CloudFormation => {
            Some(BuiltinRules { text: include_str!("cloudformation.tsv"), mildest: Update::NoInterruption })
        }
        Family::Ros => Some(BuiltinRules { text: include_str!("ros.tsv"), mildest: Update::Allowed }),
        Family::Crd | Family::Terraform => None,
    }
}

pub fn version(family: Family) -> Option<&'static str> {
    of(family)?.text.lines().next()
}

pub fn has_type(type_name: &str) -> bool {
    let mut lines = of(Family::of_template_type(type_name)).into_iter().flat_map(|rules| rules.text.lines());
    lines.any(|line| line.split('\t').next() == Some(type_name))
}

/// What changing a property takes, and the name of the rules that say so.
pub fn update(type_name: &str, path: &str) -> (Update, &'static str) {
    let family = Family::of_template_type(type_name);
    let rules = of(family).expect("each family of templates has rules");
    let strictest = rules
        .text
        .lines()
        .filter_map(|line| line.strip_prefix(type_name)?.strip_prefix('\t')?.split_once('\t'))
        .filter(|(outer, _)| within(path, outer))
        .filter_map(|(_, update)| update.parse().ok())
        .max();
    (strictest.unwrap_or(rules.mildest), version(family).unwrap_or_default())
}

/// The content of a file of rules, from a specification that has every type which the present rules have.
pub fn extract(spec: &Spec, name: &str) -> Result<String, String> {
    let rules = of(spec.family).ok_or("CRDs and Terraform's schemas say nothing of updates")?;
    let mut text = format!("{name}\n");
    let compared = crate::formats::stacks::type_names();
    for type_name in compared.into_iter().filter(|name| Family::of_template_type(name) == spec.family) {
        let resource = match spec.types.get(type_name) {
            Some(resource) => resource,
            None if has_type(type_name) => return Err(format!("{} does not have {type_name}", spec.version)),
            None => continue,
        };
        // A diff walks the same paths as the writer, and refuses a type that has too many.
        diff_type(spec.family, type_name, Some(resource), Some(resource)).map_err(|error| error.to_string())?;
        let mut writer =
            RuleWriter { family: spec.family, type_name, resource, ancestors: Vec::new(), text: &mut text };
        writer.write_object(resource.root, "", rules.mildest);
    }
    Ok(text)
}

/// Writes a line for each of a type's properties whose rule is stricter than its parent's.
struct RuleWriter<'a> {
    family: Family,
    type_name: &'a str,
    resource: &'a ResourceType,
    /// The indexes of the objects on the way here. Meeting one again is recursion, and ends the path.
    ancestors: Vec<usize>,
    text: &'a mut String,
}

impl RuleWriter<'_> {
    fn write_object(&mut self, index: usize, prefix: &str, inherited: Update) {
        if self.ancestors.contains(&index) {
            return;
        }
        self.ancestors.push(index);
        for property in &self.resource.objects[index].properties {
            let mut path = format!("{prefix}{}", property.name);
            let update = self.resource.effective_update(self.family, &path).unwrap_or(inherited);
            if update > inherited {
                self.text.push_str(&format!("{}\t{path}\t{update}\n", self.type_name));
            }
            if let Some(child) = property.kind.object() {
                property.kind.push_steps(&mut path);
                path.push('.');
                self.write_object(child, &path, update);
            }
        }
        self.ancestors.pop();
    }
}
