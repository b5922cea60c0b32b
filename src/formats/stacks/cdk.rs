//! The `manifest.json` of a `cdk.out` folder, which says what stack each template is for.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::Template;
use crate::document::Node;
use crate::model::{Declaration, Place, Str, is_account, is_region};

pub(super) const STACK: &str = "aws:cloudformation:stack";
/// The CDK adds one to each template. It stands for nothing in the account.
pub(super) const METADATA: &str = "AWS::CDK::Metadata";

#[derive(Clone)]
pub(in crate::formats) struct Assembly {
    /// The template's file, named as its own file is.
    file: String,
    stack: Str,
    place: Place,
}

impl Assembly {
    /// `None` if the document is something else.
    pub fn recognise(manifest: &Node, file: &Arc<str>) -> Option<Vec<Self>> {
        let assemblies = assemblies(manifest, file);
        if assemblies.is_empty() { None } else { Some(assemblies) }
    }
}

fn assemblies(manifest: &Node, file: &Arc<str>) -> Vec<Assembly> {
    let stacks = manifest["artifacts"].entries().iter().filter(|(_, artifact)| artifact["type"].text() == Some(STACK));
    let assembly = |(id, artifact): &(Str, Node)| {
        let (account, region) = artifact["environment"]
            .text()
            .and_then(|text| text.strip_prefix("aws://")?.split_once('/'))
            .unwrap_or_default();
        Some(Assembly {
            file: Path::new(&**file)
                .with_file_name(artifact["properties"]["templateFile"].word()?)
                .to_string_lossy()
                .into_owned(),
            stack: artifact["properties"]["stackName"].word().unwrap_or(id).into(),
            place: Place {
                provider: crate::model::Provider::Aws,
                account: is_account(account).then(|| account.into()),
                region: is_region(region).then(|| region.into()),
            },
        })
    };
    stacks.filter_map(assembly).collect()
}

pub(in crate::formats) fn bind_assemblies(
    templates: &mut [Template],
    undeployed: &mut [Arc<Declaration>],
    assemblies: &[Assembly],
) {
    let by_file: HashMap<&str, _> = assemblies.iter().rev().map(|assembly| (&*assembly.file, assembly)).collect();
    for declaration in undeployed {
        if let Some(assembly) = by_file.get(&*declaration.at.file) {
            Arc::make_mut(declaration).place = assembly.place.clone().or(&declaration.place);
        }
    }
    for template in templates {
        if let Some(assembly) = by_file.get(&*template.context.file) {
            template.stack = Some(assembly.stack.clone());
            template.place = assembly.place.clone().or(&template.place);
        }
    }
}
