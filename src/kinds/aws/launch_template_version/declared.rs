//! A version's type in each format. Only provider-aws declares one apart from its template.

use super::LaunchTemplateVersion;
use crate::document::Node;
use crate::formats::crossplane::referents::{IdSource, Referent};
use crate::formats::crossplane::{self, Naming, Reference};
use crate::formats::{Declarable, DeclaredAs, Schema};
use crate::kinds::aws::launch_template::parts::{DATA, TEMPLATE};
use crate::kinds::template::{NAME, TAGS};
use crate::model::{Declaration, Identity};

impl Declarable for LaunchTemplateVersion {
    fn declared_as(&self) -> &'static [DeclaredAs] {
        &TYPES
    }
}

static TYPES: [DeclaredAs; 1] = [DeclaredAs::Crossplane(crossplane::Type {
    references: &[Reference::one("launchTemplateName", ITS_TEMPLATE), Reference::one("launchTemplateId", ITS_TEMPLATE)],
    identity,
    amend,
    ..crossplane::Type::new(
        "ec2",
        "LaunchTemplateVersion",
        "launchtemplateversions",
        Schema::new(&TEMPLATE, &["region", "launchTemplateData", "launchTemplateId", "sourceVersion", "resolveAlias"])
            .with_nested("launchTemplateData", &DATA),
    )
})];

const ITS_TEMPLATE: Referent = Referent::new("LaunchTemplate", IdSource::Property("launchTemplateName"));
const NO_TEMPLATE: &str =
    "its template is not named, or is a reference that cannot be resolved; also give the LaunchTemplate's manifest";

/// Its external name is its number.
fn identity(naming: &Naming) -> Identity {
    let Some(template) = naming.fields.text(NAME).or(naming.for_provider["launchTemplateId"].word()) else {
        return Identity::None(NO_TEMPLATE.into());
    };
    Identity::Version { template: template.into(), number: naming.external_name.and_then(|name| name.parse().ok()) }
}

fn amend(for_provider: &Node, declaration: &mut Declaration) {
    declaration.policy.inherits = for_provider["sourceVersion"].word().is_some();
    // These name and tag the template, which is not this object's to declare.
    declaration.fields.retain(|entry| ![NAME, TAGS].contains(&entry.path.field));
}
