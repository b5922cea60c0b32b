//! Any bytes as YAML and as JSON. Each error must lie within the text, and the two readers must agree.

#![no_main]

use fleetdrift::document::{self, Node};
use rayon::prelude::*;

libfuzzer_sys::fuzz_target!(init: fleetdrift_fuzz::one_thread(), |bytes: &[u8]| {
    let text = document::decode(bytes);
    let lines = 1..=text.matches(['\n', '\r']).count() as u32 + 2;
    for document in document::parse(&text).collect::<Vec<_>>() {
        match document {
            Ok(node) => drop(node.to_json()),
            Err(error) => assert!(lines.contains(&error.line), "{error:?}"),
        }
    }
    if let Ok(json) = serde_json::from_str::<Node>(&text)
        && let [Ok(yaml)] = &document::parse(&text).collect::<Vec<_>>()[..]
    {
        assert!(same(&json, yaml), "{json:?} is not {yaml:?}");
    }
});

/// Lines aside, and numbers, which only YAML keeps as written.
fn same(json: &Node, yaml: &Node) -> bool {
    use document::Data::{List, Map, Scalar};
    match (&json.data, &yaml.data) {
        (List(a), List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Map(a), Map(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && same(&a.1, &b.1)),
        (Scalar { quoted: false, .. }, Scalar { quoted: false, .. }) => true,
        (a, b) => a == b,
    }
}
