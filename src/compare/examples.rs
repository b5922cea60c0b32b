//! Short ways to write values, estates, declarations and findings in the tables of tests.

use serde_json::Value as Json;

use super::{Circumstances, Context, Target, Verdict, VerdictBuilder};
use crate::model::{
    Declaration, Declared, Difference, Entry, Estate, FieldId, Fields, Finding, FindingKind, Format, Identity, Owner,
    OwnerKind, Policy, Provider, ResourceKind, Scope, Str, Subject, Time, Value,
};
use crate::spec::Catalog;

/// The id of the resource that the examples are about.
pub const ID: &str = "i-1";

pub fn now() -> Time {
    "2027-01-15T12:00:00Z".parse().unwrap()
}

pub fn yesterday() -> Time {
    now() - chrono::Duration::days(1)
}

pub fn text(text: &str) -> Value {
    Value::Text(text.into())
}

pub fn set(members: &[&str]) -> Value {
    Value::set(members.iter().copied().map(Str::from))
}

pub fn fields(values: &[(FieldId, Value)]) -> Fields {
    let entries: Vec<Entry> = values.iter().map(|(field, value)| Entry::new(*field, value.clone())).collect();
    entries.into()
}

pub fn scope(provider: Provider) -> Scope {
    Scope { provider, account: "111111111111".into(), region: "eu-west-1".into() }
}

/// An estate whose listings were all read whole, and found nothing.
pub fn empty_estate(provider: Provider) -> Estate {
    let mut estate = Estate::new(scope(provider));
    estate.unseen.clear();
    estate
}

/// An estate whose listings were all read whole, and found one resource.
pub fn estate_with(provider: Provider, kind: ResourceKind, live: Fields) -> Estate {
    let mut estate = empty_estate(provider);
    estate.all_mut(kind).insert(ID.into(), live);
    estate
}

/// Terraform's `aws_instance.web`, in the source `infra`.
pub fn declaration() -> Declaration {
    Declaration {
        at: Declared {
            workspace: None,
            root: None,
            state: None,
            twin: false,
            source: "infra".into(),
            format: Format::Terraform,
            address: "aws_instance.web".into(),
            file: "terraform.tfstate".into(),
            line: 1,
        },
        type_name: "aws_instance".into(),
        kind: ResourceKind::Instance,
        owner: Owner { name: "infra".into(), kind: OwnerKind::Source },
        place: scope(Provider::Aws).place(),
        identity: Identity::Id(ID.into()),
        fields: Fields::default(),
        gaps: Vec::new(),
        policy: Policy::default().into(),
        lines_before: 0,
        contributions: Vec::new(),
        sighting: None,
        body: None,
    }
}

/// The instance as [`declaration`] sees it.
pub fn declared() -> Subject {
    declaration().subject()
}

/// The instance, where nothing declares or owns it.
pub fn undeclared() -> Subject {
    Subject { declared: None, owner: None, ..declared() }
}

/// A difference as it is read from the database.
pub fn difference(field: &str, expected: Json, live: Json) -> Difference {
    Difference { field: field.to_owned().into(), expected: expected.into(), live: live.into(), ..Difference::default() }
}

/// A finding that has been open since yesterday.
pub fn finding(kind: FindingKind, subject: Subject, differences: Vec<Difference>) -> Finding {
    let mut finding = Finding::new(kind, subject, String::new(), yesterday());
    finding.add_differences(differences);
    finding
}

/// The verdict that `judge` gives on one resource of the estate.
pub fn verdict(
    estate: &Estate,
    kind: ResourceKind,
    id: &str,
    declaration: Option<&Declaration>,
    judge: impl FnOnce(&Target, &mut VerdictBuilder),
) -> Verdict {
    let catalog = Catalog::default();
    let with_findings = ResourceKind::ALL.iter().flat_map(|kind| estate.all(*kind).keys().cloned()).collect();
    let circumstances = Circumstances {
        now: now(),
        wants_members_attributes: false,
        sources_broken: false,
        max_image_age: None,
        node_claims: Default::default(),
        with_findings,
    };
    let context = Context::new(estate, &catalog, circumstances);
    let target = Target::new(&context, kind, id, declaration);
    let mut builder = VerdictBuilder::new(&target);
    judge(&target, &mut builder);
    let (verdict, _needs) = builder.finish(&target);
    verdict
}
