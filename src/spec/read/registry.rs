//! The formats that are JSON Schema inside: CloudFormation's registry schemas, and Kubernetes CRDs.

use std::collections::BTreeMap;
use std::sync::Arc;

use compact_str::format_compact;

use super::budget::Budget;
use super::json_schema::Builder;
use crate::document::{Node, SyntaxError};
use crate::model::Str;
use crate::spec::{Family, ResourceType, Spec, Type, Update};

/// `None` if the document is of some other kind.
pub fn read(document: &Node, budget: &Budget) -> Result<Option<Spec>, String> {
    let spec = |family, date: Option<&str>, types| {
        Some(Spec {
            family,
            version: String::new(),
            date: date.and_then(|date| date.get(..10)).map(str::to_owned),
            complete: false,
            types,
        })
    };
    if let Some(inner) = document["Schema"].text().filter(|_| !document["TypeName"].is_null()) {
        let inner: Node = serde_json::from_str(inner)
            .map_err(|error| format!("its Schema is not JSON: {}", SyntaxError::from(error).message))?;
        Ok(schema(&inner, budget).and_then(|types| spec(Family::CloudFormation, document["TimeCreated"].text(), types)))
    } else if document["kind"].text() == Some("CustomResourceDefinition") {
        Ok(spec(
            Family::Crd,
            None,
            crd(&document["spec"], budget)
                .ok_or("this CRD lacks its group, its kind, or the schema of a served version")?,
        ))
    } else {
        Ok(schema(document, budget).and_then(|types| spec(Family::CloudFormation, None, types)))
    }
}

pub fn cloudformation_docs(type_name: &str) -> Option<String> {
    let page = type_name.strip_prefix("AWS::")?.replace("::", "-").to_lowercase();
    Some(format!("https://docs.aws.amazon.com/AWSCloudFormation/latest/UserGuide/aws-resource-{page}.html"))
}

fn schema(document: &Node, budget: &Budget) -> Option<BTreeMap<Str, ResourceType>> {
    let name = document["typeName"].word().filter(|_| !document["properties"].is_null())?;
    let paths = |key| {
        let pointers = document[key].items().iter().filter_map(|pointer| pointer.text()?.strip_prefix("/properties/"));
        pointers.map(|pointer| pointer.trim_end_matches("/*").replace("/*", "[]").replace('/', "."))
    };
    let mut builder = Builder::new(document, true, budget);
    let root = builder.object(document);
    let mut attributes = BTreeMap::new();
    for path in paths("readOnlyProperties") {
        let schema = path.split('.').fold(document, |parent, name| {
            let holder = builder.entry(&builder.resolved(parent)["properties"], name.trim_end_matches("[]"));
            if name.ends_with("[]") { &builder.resolved(holder)["items"] } else { holder }
        });
        attributes.insert(Str::from(path), builder.kind(schema, 0));
    }
    let mut objects = builder.finish();
    // `GetAtt` reaches into a block, as in `State.Name`.
    for (name, kind) in attributes.clone() {
        if let Type::Object(_, Some(object)) = kind {
            attributes.extend(
                objects[object]
                    .properties
                    .iter()
                    .take_while(|inner| budget.allows(1, name.len() + inner.name.len()))
                    .map(|inner| (format_compact!("{name}.{}", inner.name), inner.kind.clone())),
            );
        }
    }
    objects[root].properties.retain(|property| !attributes.contains_key(&property.name));
    let conditional = paths("conditionalCreateOnlyProperties").map(|path| (path, Update::Conditional));
    let resource = ResourceType {
        docs: document["documentationUrl"]
            .word()
            .filter(|url| url.starts_with("http"))
            .map(str::to_owned)
            .or_else(|| cloudformation_docs(name)),
        root,
        objects: Arc::new(objects),
        attributes,
        marks: Some(conditional.chain(paths("createOnlyProperties").map(|path| (path, Update::Replacement))).collect()),
        silent_on_conditional: document["handlers"].is_null() && document["conditionalCreateOnlyProperties"].is_null(),
        lists_values: true,
    };
    Some([(name.into(), resource)].into())
}

/// Each served version is a type of its own, named as a manifest names it. Its `status` gives the attributes.
fn crd(spec: &Node, budget: &Budget) -> Option<BTreeMap<Str, ResourceType>> {
    let (group, kind) = (spec["group"].word()?, spec["names"]["kind"].word()?);
    let served = spec["versions"].items().iter().filter(|version| version["served"].flag() != Some(false));
    let shared = spec["validation"].get("openAPIV3Schema");
    let version = |version: &Node| {
        let schema = version["schema"].get("openAPIV3Schema").or(shared)?;
        budget.allows(schema.entries().len(), group.len() + kind.len()).then_some(())?;
        let mut builder = Builder::new(schema, false, budget);
        let root = builder.object(schema);
        let (mut objects, mut attributes) = (builder.finish(), BTreeMap::new());
        let mut waiting =
            Vec::from_iter(objects[root].get("status").map(|status| (String::from("status"), &status.kind)));
        while let Some((mut path, kind)) = waiting.pop() {
            match kind.object().filter(|_| path.len() < 1000) {
                Some(object) => {
                    kind.push_steps(&mut path);
                    waiting.extend(
                        objects[object]
                            .properties
                            .iter()
                            .take_while(|property| budget.allows(1, path.len() + property.name.len()))
                            .map(|property| (format!("{path}.{}", property.name), &property.kind)),
                    );
                }
                None => drop(attributes.insert(Str::from(path), Type::clone(kind))),
            }
        }
        objects[root]
            .properties
            .retain(|property| !["apiVersion", "kind", "metadata", "status"].contains(&property.name.as_str()));
        let resource = ResourceType {
            root,
            objects: Arc::new(objects),
            attributes,
            lists_values: true,
            ..ResourceType::default()
        };
        Some((format_compact!("{group}/{} {kind}", version["name"].word()?), resource))
    };
    served.map(version).collect::<Option<BTreeMap<_, _>>>().filter(|types| !types.is_empty())
}
