//! Kustomize. A patch, and a manifest that a kustomization changes, do not say what is wanted, so they are set aside.
//! Manifests that kustomizations only gather are compared as they are.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::crossplane::{self, Object};
use super::signs::Foreign;
use super::{Context, Found, folder_argument};
use crate::document::{self, Node, SyntaxError};
use crate::files::{File, without_dots};
use crate::model::{NotCompared, Problem, ResourceKind};

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const RESOURCE_KEYS: [&str; 3] = ["resources", "bases", "components"];
const PATCH_KEYS: [&str; 3] = ["patches", "patchesStrategicMerge", "patchesJson6902"];
/// These change neither which resource a manifest means, nor anything that it asks for.
const HARMLESS_KEYS: &[&str] = &[
    "apiVersion",
    "kind",
    "metadata",
    "resources",
    "bases",
    "buildMetadata",
    "commonLabels",
    "configMapGenerator",
    "configurations",
    "crds",
    "generatorOptions",
    "images",
    "labels",
    "openapi",
    "replicas",
    "secretGenerator",
    "sortOptions",
];

pub(super) struct Kustomization {
    context: Context,
    folder: PathBuf,
    /// Files, and folders of other kustomizations.
    resources: Vec<PathBuf>,
    patches: Vec<PathBuf>,
    /// Apart from what its patch files do, it may change any manifest of ours.
    transforms: bool,
    sets_namespace: bool,
    /// Why it could not be read. Any word in it is then taken as one of its resources.
    error: Option<Problem>,
}

pub(super) fn recognise(text: &str, file: &File, context: &Context) -> Option<Found> {
    if !FILE_NAMES.iter().any(|name| file.path.ends_with(name)) {
        return None;
    }
    let mut kustomization = Kustomization {
        context: context.clone(),
        folder: file.path.parent()?.into(),
        resources: Vec::new(),
        patches: Vec::new(),
        transforms: false,
        sets_namespace: false,
        error: None,
    };
    let mut found = Found::default();
    match document::parse(text).collect::<Result<Vec<Node>, SyntaxError>>() {
        Ok(_) if text.trim().is_empty() => {
            found.problems.errors.push(context.problem(0, Foreign::Empty.cause_and_cure()));
        }
        Ok(documents) => documents.iter().for_each(|document| kustomization.read(document)),
        Err(SyntaxError { line, message }) => {
            let words = text.split(|c: char| c.is_whitespace() || "[]{},'\"".contains(c));
            kustomization.resources = words.filter_map(|word| kustomization.resolve(word)).collect();
            kustomization.error = Some(context.problem(line, format!("cannot be parsed: {message}")));
        }
    }
    found.kustomizations.push(Arc::new(kustomization));
    Some(found)
}

impl Kustomization {
    fn read(&mut self, document: &Node) {
        // Flux has a kind of the same name, with all its settings under `spec`.
        if document.get("spec").is_some() {
            return;
        }
        for (key, value) in document.entries() {
            let key = key.as_str();
            if RESOURCE_KEYS.contains(&key) {
                let paths = Vec::from_iter(value.items().iter().filter_map(|item| self.resolve(item.text()?)));
                self.resources.extend(paths);
            }
            if PATCH_KEYS.contains(&key) {
                value.items().iter().for_each(|patch| self.read_patch(patch));
            } else if key == "namespace" {
                self.sets_namespace = true;
            } else if key == "commonAnnotations" {
                self.transforms |= value.entries().iter().any(|(name, _)| name.starts_with("crossplane.io/"));
            } else if !HARMLESS_KEYS.contains(&key) {
                self.transforms |= value.word().is_some() || !value.items().is_empty() || !value.entries().is_empty();
            }
        }
    }

    fn read_patch(&mut self, patch: &Node) {
        let content = patch.text().or(patch["patch"].text()).unwrap_or_default();
        let path = patch["path"].text().or(patch.text());
        self.patches.extend(path.and_then(|path| self.resolve(path)));
        if patch["target"].is_null() {
            self.transforms |= crossplane::is_mentioned(content);
            return;
        }
        // A target's kind is a regular expression.
        let is_other_kind = |kind: &str| kind.chars().all(char::is_alphanumeric) && !crossplane::is_compared(kind);
        self.transforms |= !patch["target"]["kind"].word().is_some_and(is_other_kind);
    }

    /// `None` for a remote base, and for a patch that is written in place.
    fn resolve(&self, reference: &str) -> Option<PathBuf> {
        if reference.is_empty() || reference.contains([':', '?', '\n']) || reference.starts_with("github.com/") {
            return None;
        }
        Some(without_dots(&self.folder.join(reference)))
    }

    fn has_a_patch_among(&self, files: &HashSet<&Path>) -> bool {
        self.patches.iter().any(|patch| files.contains(patch.as_path()))
    }

    fn parts(&self) -> impl Iterator<Item = &Path> {
        self.resources.iter().chain(&self.patches).map(PathBuf::as_path)
    }

    fn not_compared(&self) -> NotCompared {
        let (what, argument) = folder_argument(Path::new(&*self.context.file).parent().unwrap_or(Path::new("")));
        let reason = format!("a kustomization is not rendered; run: kubectl kustomize {argument} | fleetdrift check -");
        NotCompared { source: self.context.source.name.clone(), what, count: 1, can_be_rendered: true, reason }
    }
}

/// Which files and folders each kustomization's folder leads to, or is led to from.
#[derive(Default)]
struct Graph<'a>(HashMap<&'a Path, Vec<&'a Path>>);

impl<'a> Graph<'a> {
    /// The starts, and all that they lead to.
    fn reach(&self, starts: impl Iterator<Item = &'a Path>) -> HashSet<&'a Path> {
        let mut waiting = Vec::from_iter(starts);
        let mut reached = HashSet::new();
        while let Some(path) = waiting.pop() {
            if reached.insert(path) {
                waiting.extend(self.0.get(path).into_iter().flatten());
            }
        }
        reached
    }
}

/// Takes the manifests that need rendering out of `found`, and names the overlays to render. `paths` has the resolved
/// path of each file that was read, by its name. Returns those that a broken kustomization or patch hides.
pub(super) fn set_aside(found: &mut Found, paths: &HashMap<Arc<str>, PathBuf>) -> Vec<Arc<Object>> {
    let all = std::mem::take(&mut found.kustomizations);
    if all.is_empty() {
        return Vec::new();
    }
    let path_of = |object: &Object| paths.get(&object.context.file).map_or(Path::new(""), PathBuf::as_path);
    let (mut parts, mut users) = (Graph::default(), Graph::default());
    for one in &all {
        for part in one.parts() {
            parts.0.entry(&one.folder).or_default().push(part);
            users.0.entry(part).or_default().push(&one.folder);
        }
    }
    let with_objects: HashSet<&Path> = found.objects.iter().map(|object| path_of(object)).collect();
    let below = |is_start: &dyn Fn(&Kustomization) -> bool| {
        parts.reach(all.iter().filter(|one| is_start(one)).map(|one| one.folder.as_path()))
    };
    let with_errors = found.problems.errors.iter().filter_map(|error| paths.get(error.file.as_ref()?));
    let with_errors: HashSet<&Path> = with_errors.map(PathBuf::as_path).collect();
    let is_broken = |one: &Kustomization| one.error.is_some() || one.has_a_patch_among(&with_errors);
    let transformed = below(&|one| one.transforms || one.has_a_patch_among(&with_objects) || is_broken(one));
    let moved = below(&|one| one.sets_namespace);
    let below_broken = below(&is_broken);

    let needs_rendering = |object: &Object| {
        transformed.contains(path_of(object)) || (object.is_namespaced() && moved.contains(path_of(object)))
    };
    let mut unrendered = Vec::from_iter(found.objects.extract_if(.., |object| needs_rendering(object)));
    unrendered.retain(|object| object.resource_kind().is_some());
    found.has_unrendered_instances |=
        unrendered.iter().any(|object| object.resource_kind() == Some(ResourceKind::Instance));

    // A base that lies outside the sources may hold anything.
    let read: HashSet<&Path> = paths.values().flat_map(|path| path.ancestors().take(2)).collect();
    let outside = all.iter().filter(|one| one.error.is_none()).flat_map(|one| &one.resources).map(PathBuf::as_path);
    let outside = outside.filter(|resource| !read.contains(resource));
    let above = users.reach(unrendered.iter().map(|object| path_of(object)).chain(outside));
    for one in &all {
        let is_concerned = above.contains(&*one.folder);
        match &one.error {
            Some(error) if is_concerned => found.problems.errors.push(error.clone()),
            Some(error) => {
                let message = format!("passed over; it {}", error.message);
                found.problems.warnings.push(Problem { message, ..error.clone() });
            }
            None if is_concerned && !users.0.contains_key(&*one.folder) => {
                found.problems.not_compared.push(one.not_compared());
            }
            None => {}
        }
    }
    unrendered.retain(|object| below_broken.contains(path_of(object)));
    unrendered
}
