//! Short ways to write scopes, declarations and estates in the tables of tests.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::json;

use crate::files::File;
use crate::formats::{self, Cache, Listing, Loaded, Options, SourceInfo};
use crate::model::{Digester, Entry, Estate, FieldId, Fields, Path, Place, ResourceKind, Scope, Str, Value};

/// From `account/region`, with `*` for a part that is not known.
pub fn place(text: &str) -> Place {
    let (account, region) = text.split_once('/').unwrap();
    let part = |part: &str| if part == "*" { None } else { Some(Str::from(part)) };
    Place { account: part(account), region: part(region), ..Place::default() }
}

pub fn scope(text: &str) -> Scope {
    place(text).scope()
}

/// What a file holds.
#[derive(Clone, Copy)]
pub enum Content {
    /// A manifest of the instance `web`, with this id.
    Manifest(&'static str),
    /// A manifest of the instance `web`, with no id and this `Name` tag.
    Named(&'static str),
    /// A state of the instance `web`, with this id.
    State(&'static str),
    EmptyState,
    /// A stack template with one instance.
    Template,
    Comment,
    Broken,
}

impl Content {
    fn text(self) -> String {
        match self {
            Self::Manifest(id) => manifest(id, ""),
            Self::Named(name) => manifest("", &format!("tags: [{{key: Name, value: {name}}}]")),
            Self::State(id) => {
                let instances = json!([{"attributes": {"id": id}}]);
                state(&[json!({"mode": "managed", "type": "aws_instance", "name": "web", "instances": instances})])
            }
            Self::EmptyState => state(&[]),
            Self::Template => "Resources: {Web: {Type: AWS::EC2::Instance, Properties: {KeyName: ops}}}\n".into(),
            Self::Comment => "# nothing\n".into(),
            Self::Broken => "apiVersion: ec2.aws.crossplane.io/v1alpha1\nkind: [".into(),
        }
    }
}

fn manifest(id: &str, properties: &str) -> String {
    format!(
        "apiVersion: ec2.aws.crossplane.io/v1alpha1\nkind: Instance\n\
         metadata: {{name: web, annotations: {{crossplane.io/external-name: '{id}'}}}}\n\
         spec: {{forProvider: {{keyName: ops, {properties}}}}}\n"
    )
}

fn state(resources: &[serde_json::Value]) -> String {
    json!({"version": 4, "terraform_version": "1.9.0", "lineage": "x", "resources": resources}).to_string()
}

/// Each file is named `source/file`.
pub type Files = &'static [(&'static str, Content)];

/// Loads files whose sources say that they are for `place`.
pub fn load(files: &[(&str, Content)], place: &Place) -> Loaded {
    let mut by_source: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for (name, content) in files {
        let (source, _) = name.split_once('/').unwrap();
        let file = File::fetched((*name).into(), content.text().into_bytes().into(), None);
        by_source.entry(source).or_default().push(Ok(file));
    }
    let mut listings = Vec::new();
    for (name, files) in by_source {
        let source = SourceInfo { name: name.into(), place: place.clone(), ..SourceInfo::default() };
        listings.push(Listing { source: Arc::new(source), path: name.into(), files });
    }
    let options = Options {
        digester: Digester::random(),
        provider_configs: BTreeMap::new(),
        keep_bodies: false,
        previews: false,
    };
    formats::load(listings, &Arc::new(options), &mut Cache::default())
}

/// A scope that was listed whole. Each instance is written `id`, or `id=name` if it has a `Name` tag.
pub fn estate(scope: Scope, instances: &[&str]) -> Estate {
    let mut estate = Estate::new(scope);
    estate.unseen.clear();
    for instance in instances {
        let mut fields = Fields::default();
        let mut id = *instance;
        if let Some((before, name)) = instance.split_once('=') {
            id = before;
            fields.insert(Entry::new(Path::new(FieldId::of_own_tags()[0], "Name"), Value::Text(name.into())));
        }
        estate.all_mut(ResourceKind::Instance).insert(id.into(), fields);
    }
    estate
}
