//! A CloudFormation or ROS template into declarations: with no stack, and then with one that was deployed from it.

#![no_main]

use std::collections::BTreeMap;
use std::sync::Arc;

use fleetdrift::document::{self, Node, Str};
use fleetdrift::formats::{self, Cache, Listing, Options, SourceInfo, stacks};
use fleetdrift::model::{Digester, Estate, Parameter, Stack, StackResource, has_members};
use rayon::prelude::*;

libfuzzer_sys::fuzz_target!(init: fleetdrift_fuzz::one_thread(), |bytes: &[u8]| {
    let digester = Digester { key: [0; 32], keep_text: true };
    let options = Arc::new(Options { digester, provider_configs: BTreeMap::new(), keep_bodies: true, previews: false });
    let files = fleetdrift_fuzz::input("template.yaml", bytes).files(&[]);
    let listing = Listing { source: Arc::new(SourceInfo::default()), path: "template.yaml".into(), files };
    let loaded = formats::load(vec![listing], &options, &mut Cache::default());
    let Some(template) = loaded.templates.first() else { return };
    let Some(body) = document::parse(&document::decode(bytes)).find_map_first(Result::ok) else { return };
    let mut estate = Estate::new(template.place().scope());
    estate.recorded = true;
    estate.exports.insert("shared".into(), "subnet-1".into());
    estate.stacks.insert("web".into(), deployed_from(body));
    stacks::pair(&loaded, &["*".into()], &estate, &|_| true).declare();
});

/// It has each resource that is written out, and each parameter at its default.
fn deployed_from(body: Node) -> Stack {
    let text = |node: &Node| Str::from(node.text().unwrap_or_default());
    let parameter =
        |(name, one): &(Str, Node)| (name.clone(), Parameter { value: text(&one["Default"]), resolved: None });
    let resource = |(name, one): &(Str, Node)| {
        let type_name = text(&one["Type"]);
        let members = has_members(&type_name).then(|| vec!["i-1".into(), "i-2".into()]);
        let id = if one["Count"].is_null() { name.clone() } else { format!("{name}[0]").into() };
        (id, StackResource { type_name, physical_id: Some(name.clone()), members, alone: false, changed_at: None })
    };
    Stack {
        name: "web".into(),
        id: "arn:aws:cloudformation:us-east-1:123456789012:stack/web/1".into(),
        status: "CREATE_COMPLETE".into(),
        parameters: body["Parameters"].entries().iter().map(parameter).collect(),
        tags: Some(vec![("team".into(), "web".into())]),
        resources: Some(Arc::new(body["Resources"].entries().iter().map(resource).collect())),
        template: Some(Ok(Arc::new(body))),
        ..Stack::default()
    }
}
