//! Files, folders and archives into specifications. Formats are told by content.

mod archive;
mod budget;
mod json_schema;
mod registry;
mod resource_types;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Family, Spec, diff_type, sort_versions, version_key};
use crate::document::{self, Node, SyntaxError};
use crate::files::Input;
use crate::model::Problem;
pub use archive::MAX_MIB;
use budget::Budget;

pub const EXTENSIONS: &[&str] = &["json", "yaml", "yml", "gz", "zip"];
const ACCEPTED: &str =
    "give CloudFormation's resource specification or registry schemas, Kubernetes CRDs, or ROS resource types";

/// The versions in a file or folder, oldest first where their names say.
pub fn versions(input: &Input) -> Result<Vec<Spec>, Problem> {
    let files = input.files(EXTENSIONS).into_par_iter().map(|file| {
        let file = file?;
        Ok(in_bytes(&file.name, &file.read()?)?.into_iter().map(|spec| (file.name.clone(), spec)).collect::<Vec<_>>())
    });
    let found: Vec<(Arc<str>, Spec)> = files.collect::<Result<Vec<_>, Problem>>()?.into_iter().flatten().collect();
    if found.is_empty() {
        return Err(Problem::at(&input.name(), 0, format!("holds no specification; {ACCEPTED}")));
    }
    if let Some((file, _)) = found.iter().find(|(_, spec)| spec.types.is_empty()) {
        return Err(Problem::at(file, 0, "is a specification with no types, so download it again"));
    }
    let (versioned, pieces): (Vec<_>, Vec<_>) = found.into_iter().partition(|(_, spec)| !spec.version.is_empty());
    let mut specs: Vec<Spec> = versioned.into_iter().map(|(_, spec)| spec).collect();
    for family in Family::ALL {
        specs
            .extend(assemble(&input.name(), &Vec::from_iter(pieces.iter().filter(|(_, spec)| spec.family == *family))));
    }
    sort_versions(&mut specs);
    Ok(specs)
}

/// For what must hold just one version.
pub fn only_one(specs: Vec<Spec>) -> Result<Spec, String> {
    <[Spec; 1]>::try_from(specs).map(|[spec]| spec).map_err(|several| {
        format!(
            "holds several versions ({}); name one of them",
            Vec::from_iter(several.iter().map(|spec| spec.version.as_str())).join(", ")
        )
    })
}

type Piece<'a> = &'a (Arc<str>, Spec);

fn grouped<'a>(pieces: &[Piece<'a>], key: fn(&'a str) -> &'a str) -> BTreeMap<&'a str, Vec<Piece<'a>>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    pieces.iter().for_each(|piece| groups.entry(key(&piece.0)).or_default().push(*piece));
    groups
}

/// Files that carry no version are one version together, unless types recur. Then each folder is one; and where a
/// folder's files disagree and its name gives no version, each file is.
fn assemble(input: &str, pieces: &[Piece]) -> Vec<Spec> {
    let mut names = HashSet::new();
    if pieces.iter().flat_map(|(_, spec)| spec.types.keys()).all(|name| names.insert(name)) {
        return Vec::from_iter(merge(label(input), pieces).map(|(spec, _)| spec));
    }
    let of_folder = |(folder, members): (&str, Vec<Piece>)| {
        let files = grouped(&members, |name| name);
        let has_one_name = files.keys().all(|file| label(file) == label(&members[0].0));
        match merge(label(if has_one_name { &members[0].0 } else { folder }), &members) {
            Some((spec, agree)) if agree || has_one_name => vec![spec],
            _ => files.iter().filter_map(|(file, own)| Some(merge(label(file), own)?.0)).collect(),
        }
    };
    grouped(pieces, |name| Path::new(name).parent().and_then(Path::to_str).unwrap_or_default())
        .into_iter()
        .flat_map(of_folder)
        .collect()
}

/// The pieces as one version, the later winning, and whether they agree on every type that they share.
fn merge(version: String, pieces: &[Piece]) -> Option<(Spec, bool)> {
    let (mut all, mut agree) = (Spec { version, ..pieces.first()?.1.clone() }, true);
    for (_, spec) in &pieces[1..] {
        (all.complete, all.date) = (all.complete || spec.complete, all.date.max(spec.date.clone()));
        for (name, resource) in &spec.types {
            let known = all.types.insert(name.clone(), resource.clone());
            agree = agree
                && known
                    .is_none_or(|known| matches!(diff_type(all.family, name, Some(&known), Some(resource)), Ok(None)));
        }
    }
    Some((all, agree))
}

/// A name for a version that has none: the file or folder whose name holds a version, else the end of the path.
fn label(path: &str) -> String {
    let mut parts = Path::new(path).iter().rev().filter_map(|part| part.to_str());
    let (last, parent) = (parts.next().unwrap_or("."), parts.next());
    let stem = EXTENSIONS.iter().rev().fold(last, |name, extension| {
        name.strip_suffix(extension).and_then(|name| name.strip_suffix('.')).unwrap_or(name)
    });
    match parent.filter(|_| stem != last && version_key(stem).is_none()) {
        Some(parent) if version_key(parent).is_some() => parent.to_owned(),
        Some(parent) if parent != "/" => format!("{parent}/{stem}"),
        _ => stem.to_owned(),
    }
}

/// Whatever specifications the bytes hold, unpacked if need be. Those with no version of their own have an empty one.
fn in_bytes(name: &Arc<str>, bytes: &[u8]) -> Result<Vec<Spec>, Problem> {
    let Some(archive) = archive::unpack(bytes).map_err(|why| Problem::at(name, 0, why))? else {
        return in_text(name, &document::decode(bytes));
    };
    let members = archive.members.into_par_iter().map(|(member, bytes)| {
        let name = member.map_or(name.clone(), |member| format!("{name}/{member}").into());
        in_text(&name, &document::decode(&bytes))
    });
    let specs = members.collect::<Result<Vec<_>, _>>()?.into_iter().flatten();
    Ok(specs.map(|spec| Spec { date: spec.date.or(archive.date.clone()), ..spec }).collect())
}

fn in_text(name: &Arc<str>, text: &str) -> Result<Vec<Spec>, Problem> {
    let refuse = |line, why: &dyn std::fmt::Display| Problem::at(name, line, format!("cannot be parsed: {why}"));
    let bad_json = |error: serde_json::Error| {
        let cure = if error.is_eof() { "; it is cut short, so download it again" } else { "" };
        let SyntaxError { line, message } = error.into();
        refuse(line, &format_args!("{message}{cure}"))
    };
    let budget = Budget::of(text);
    let in_document = |node: Node| {
        let is_list = node["kind"].text().is_some_and(|kind| kind.ends_with("List"));
        let listed = if is_list { node["items"].items() } else { std::slice::from_ref(&node) };
        let read = |node: &Node| registry::read(node, &budget).map_err(|why| refuse(node.line, &why)).transpose();
        listed.iter().filter_map(read).collect::<Result<Vec<_>, _>>()
    };
    let specs = if text.trim_start().starts_with('{') {
        match resource_types::read(text, &budget).map_err(bad_json)? {
            Some(spec) => Ok(vec![spec]),
            None => in_document(serde_json::from_str(text).map_err(bad_json)?),
        }
    } else if text.contains("CustomResourceDefinition") {
        let each =
            document::parse(text).map(|node| in_document(node.map_err(|error| refuse(error.line, &error.message))?));
        each.collect::<Result<Vec<_>, _>>().map(|specs| specs.into_iter().flatten().collect())
    } else {
        Ok(Vec::new())
    };
    budget.check().map_err(|why| Problem::at(name, 0, why)).and(specs)
}
