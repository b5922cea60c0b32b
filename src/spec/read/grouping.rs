//! Puts files that carry no version, such as CRDs and registry schemas, together into versions, and names those.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::{EXTENSIONS, FileSpec};
use crate::spec::{Spec, diff_type, version_key};

struct Merged {
    spec: Spec,
    /// Two of the parts define one type differently.
    has_conflict: bool,
}

/// The parts, which are of one family, are one version unless a type recurs. Then each folder is a version.
pub(super) fn into_versions(input_name: &str, parts: &[&FileSpec]) -> Vec<Spec> {
    if parts.is_empty() {
        return Vec::new();
    }
    let mut seen = HashSet::new();
    let is_each_type_once = parts.iter().flat_map(|part| part.spec.types.keys()).all(|name| seen.insert(name));
    if is_each_type_once {
        return vec![merge(label(input_name), parts).spec];
    }
    let by_folder = group_by(parts, |file| Path::new(file).parent().and_then(Path::to_str).unwrap_or_default());
    by_folder.into_iter().flat_map(|(folder, parts)| versions_in_folder(folder, &parts)).collect()
}

/// Where a folder's files disagree and its name gives no version, each file is a version.
fn versions_in_folder(folder: &str, parts: &[&FileSpec]) -> Vec<Spec> {
    let by_file = group_by(parts, |file| file);
    let first_label = label(&parts[0].file);
    if by_file.keys().all(|file| label(file) == first_label) {
        return vec![merge(first_label, parts).spec];
    }
    let merged = merge(label(folder), parts);
    if !merged.has_conflict {
        return vec![merged.spec];
    }
    by_file.iter().map(|(file, parts)| merge(label(file), parts).spec).collect()
}

fn group_by<'a>(parts: &[&'a FileSpec], key_of: fn(&'a str) -> &'a str) -> BTreeMap<&'a str, Vec<&'a FileSpec>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for part in parts {
        groups.entry(key_of(&part.file)).or_default().push(*part);
    }
    groups
}

/// One or more parts as one version. Where two have a type, the later wins.
fn merge(version: String, parts: &[&FileSpec]) -> Merged {
    let mut spec = Spec { version, ..parts[0].spec.clone() };
    let mut has_conflict = false;
    for FileSpec { spec: part, .. } in &parts[1..] {
        spec.complete |= part.complete;
        spec.date = spec.date.max(part.date.clone());
        for (name, resource) in &part.types {
            if let Some(earlier) = spec.types.insert(name.clone(), resource.clone())
                && !has_conflict
            {
                has_conflict = !matches!(diff_type(spec.family, name, Some(&earlier), Some(resource)), Ok(None));
            }
        }
    }
    Merged { spec, has_conflict }
}

/// A name for a version that has none: the file or folder whose name holds a version, else the end of the path.
fn label(path: &str) -> String {
    let mut names = Path::new(path).iter().rev().filter_map(|name| name.to_str());
    let last = names.next().unwrap_or(".");
    let stem = without_extensions(last);
    let is_file_without_version = stem != last && version_key(stem).is_none();
    if !is_file_without_version {
        return stem.to_owned();
    }
    match names.next() {
        None | Some("/") => stem.to_owned(),
        Some(parent) if version_key(parent).is_some() => parent.to_owned(),
        Some(parent) => format!("{parent}/{stem}"),
    }
}

/// `spec.json.gz` is `spec`.
fn without_extensions(mut name: &str) -> &str {
    for extension in EXTENSIONS.iter().rev() {
        if let Some(stem) = name.strip_suffix(extension).and_then(|name| name.strip_suffix('.')) {
            name = stem;
        }
    }
    name
}
