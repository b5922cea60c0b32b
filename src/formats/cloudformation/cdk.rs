//! The `manifest.json` of a `cdk.out` folder, which says what stack each template is for.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use crate::document::Node;
use crate::formats::definition::Recognised;
use crate::formats::{Context, Found};
use crate::model::{Place, Provider, Str, is_account, is_region};

pub const STACK: &str = "aws:cloudformation:stack";
/// The CDK adds one to each template. It stands for nothing in the account.
pub const METADATA: &str = "AWS::CDK::Metadata";

/// One stack of a manifest.
struct Artifact {
    /// The template's file, named as the manifest's own file is.
    file: String,
    stack: Str,
    place: Place,
}

impl Artifact {
    fn read(id: &str, artifact: &Node, manifest_file: &str) -> Option<Self> {
        if artifact["type"].text() != Some(STACK) {
            return None;
        }
        let properties = &artifact["properties"];
        let file = Path::new(manifest_file).with_file_name(properties["templateFile"].word()?);
        let environment = artifact["environment"].text().and_then(|text| text.strip_prefix("aws://"));
        let (account, region) = environment.and_then(|text| text.split_once('/')).unwrap_or_default();
        Some(Self {
            file: file.to_string_lossy().into_owned(),
            stack: properties["stackName"].word().unwrap_or(id).into(),
            place: Place {
                provider: Provider::Aws,
                account: is_account(account).then(|| account.into()),
                region: is_region(region).then(|| region.into()),
            },
        })
    }
}

pub fn read_manifest(document: &Node, context: &Context, found: &mut Found) -> Recognised {
    let mut recognised = Recognised::No;
    for (id, artifact) in document["artifacts"].entries() {
        if let Some(artifact) = Artifact::read(id, artifact, &context.file) {
            found.keep(artifact);
            recognised = Recognised::Yes;
        }
    }
    recognised
}

/// Gives each template the stack, account and region that the first manifest to name it says.
pub fn name_stacks(found: &mut Found) {
    let artifacts = found.take::<Artifact>();
    let by_file: HashMap<&str, _> = artifacts.iter().rev().map(|artifact| (&*artifact.file, artifact)).collect();
    for declaration in &mut found.undeployed {
        if let Some(artifact) = by_file.get(&*declaration.at.file) {
            Arc::make_mut(declaration).place = artifact.place.clone().or(&declaration.place);
        }
    }
    for template in &mut found.templates {
        if let Some(artifact) = by_file.get(&*template.context.file) {
            template.stack = Some(artifact.stack.clone());
            template.place = artifact.place.clone().or(&template.place);
        }
    }
}
