//! CloudFormation's registry schemas, on their own or within an answer of DescribeType.

use std::collections::BTreeMap;
use std::sync::Arc;

use compact_str::format_compact;

use super::json_schema::{Dialect, SchemaReader};
use crate::document::{ExpansionBudget, Node, SyntaxError};
use crate::model::Str;
use crate::spec::{Family, Object, ResourceType, Spec, Type, Update};

/// `None` if the document is of some other kind.
pub fn read(document: &Node, budget: &ExpansionBudget) -> Result<Option<Spec>, SyntaxError> {
    let is_api_answer = !document["TypeName"].is_null();
    if is_api_answer && let Some(schema) = document["Schema"].text() {
        let schema: Node = serde_json::from_str(schema).map_err(|error| {
            SyntaxError::new(document.line, format!("its Schema is not JSON: {}", SyntaxError::from(error).message))
        })?;
        let date = document["TimeCreated"].text().and_then(|time| time.get(.."2000-01-01".len()));
        return Ok(read_schema(&schema, budget).map(|spec| Spec { date: date.map(str::to_owned), ..spec }));
    }
    Ok(read_schema(document, budget))
}

pub fn cloudformation_docs(type_name: &str) -> Option<String> {
    let page = type_name.strip_prefix("AWS::")?.replace("::", "-").to_lowercase();
    Some(format!("https://docs.aws.amazon.com/AWSCloudFormation/latest/UserGuide/aws-resource-{page}.html"))
}

fn read_schema(schema: &Node, budget: &ExpansionBudget) -> Option<Spec> {
    let name = schema["typeName"].word()?;
    if schema["properties"].is_null() {
        return None;
    }
    let mut reader = SchemaReader::new(schema, Dialect::JsonSchema, budget);
    let root = reader.reserve_object(schema);
    let mut attributes = BTreeMap::new();
    for path in paths(&schema["readOnlyProperties"]) {
        let kind = reader.type_of(reader.property_at(&path));
        attributes.insert(Str::from(path), kind);
    }
    let mut objects = reader.finish();
    add_nested_attributes(&mut attributes, &objects, budget);
    objects[root].properties.retain(|property| !attributes.contains_key(&property.name));

    let own_docs = schema["documentationUrl"].word().filter(|url| url.starts_with("http"));
    let resource = ResourceType {
        docs: own_docs.map(str::to_owned).or_else(|| cloudformation_docs(name)),
        root,
        objects: Arc::new(objects),
        attributes,
        updates_by_path: Some(updates_by_path(schema)),
        silent_on_conditional: schema["handlers"].is_null() && schema["conditionalCreateOnlyProperties"].is_null(),
        lists_values: true,
    };
    let types = BTreeMap::from([(name.into(), resource)]);
    Some(Spec { family: Family::CloudFormation, version: String::new(), date: None, complete: false, types })
}

/// A list of JSON pointers as paths: `/properties/A/*/B` is `A[].B`.
fn paths(pointers: &Node) -> impl Iterator<Item = String> {
    pointers
        .items()
        .iter()
        .filter_map(|pointer| pointer.text()?.strip_prefix("/properties/"))
        .map(|pointer| pointer.trim_end_matches("/*").replace("/*", "[]").replace('/', "."))
}

fn updates_by_path(schema: &Node) -> BTreeMap<String, Update> {
    let conditional = paths(&schema["conditionalCreateOnlyProperties"]).map(|path| (path, Update::Conditional));
    let replacing = paths(&schema["createOnlyProperties"]).map(|path| (path, Update::Replacement));
    conditional.chain(replacing).collect()
}

/// `GetAtt` reaches into a block, as in `State.Name`.
fn add_nested_attributes(attributes: &mut BTreeMap<Str, Type>, objects: &[Object], budget: &ExpansionBudget) {
    for (name, kind) in attributes.clone() {
        let Type::Object { index: Some(index), .. } = kind else { continue };
        for property in &objects[index].properties {
            if !budget.spend(1, name.len() + property.name.len()) {
                return;
            }
            attributes.insert(format_compact!("{name}.{}", property.name), property.kind.clone());
        }
    }
}
