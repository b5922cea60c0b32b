//! Kustomize. A patch, and a manifest that a kustomization changes, do not say what is wanted, so they are set aside.
//! Manifests that kustomizations only gather are compared as they are.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::types::resource_kind_of;
use super::{Object, manifest, unrendered_folder};
use crate::document::{self, Node, SyntaxError};
use crate::files::without_dots;
use crate::formats::definition::{Content, Paths};
use crate::formats::signs::Foreign;
use crate::formats::{Context, Found};
use crate::model::{NotCompared, Problem, Problems, ResourceKind};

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

struct Kustomization {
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

pub fn read(&Content { file, text, .. }: &Content, context: &Context) -> Option<Found> {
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
            found.problems.errors.push(context.problem(0, Foreign::Empty.message()));
        }
        Ok(documents) => {
            for document in &documents {
                kustomization.read(document);
            }
        }
        Err(SyntaxError { line, message }) => {
            let words = text.split(|c: char| c.is_whitespace() || "[]{},'\"".contains(c));
            kustomization.resources = words.filter_map(|word| kustomization.resolve(word)).collect();
            kustomization.error = Some(context.problem(line, format!("cannot be parsed: {message}")));
        }
    }
    found.keep(kustomization);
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
                for patch in value.items() {
                    self.read_patch(patch);
                }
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
            self.transforms |= manifest::is_mentioned(content);
            return;
        }
        // A target's kind is a regular expression.
        let is_other_kind = |kind: &str| kind.chars().all(char::is_alphanumeric) && resource_kind_of(kind).is_none();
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
        let folder = Path::new(&*self.context.file).parent().unwrap_or(Path::new(""));
        unrendered_folder(&self.context, folder, |folder| {
            format!("a kustomization is not rendered; run: kubectl kustomize {folder} | fleetdrift check -")
        })
    }
}

/// The paths that each path leads to.
#[derive(Default)]
struct Graph<'a> {
    edges: HashMap<&'a Path, Vec<&'a Path>>,
}

impl<'a> Graph<'a> {
    /// The starts, and all that they lead to.
    fn reach(&self, starts: impl Iterator<Item = &'a Path>) -> HashSet<&'a Path> {
        let mut waiting = Vec::from_iter(starts);
        let mut reached = HashSet::new();
        while let Some(path) = waiting.pop() {
            if reached.insert(path) {
                waiting.extend(self.edges.get(path).into_iter().flatten());
            }
        }
        reached
    }
}

/// All kustomizations, and how they include each other.
struct Overlays<'a> {
    all: &'a [Arc<Kustomization>],
    /// From a kustomization's folder to its resources and patches.
    parts: Graph<'a>,
    /// From a file or folder to the folders of the kustomizations that use it.
    users: Graph<'a>,
}

impl<'a> Overlays<'a> {
    fn new(all: &'a [Arc<Kustomization>]) -> Self {
        let mut overlays = Self { all, parts: Graph::default(), users: Graph::default() };
        for one in all {
            for part in one.parts() {
                overlays.parts.edges.entry(&one.folder).or_default().push(part);
                overlays.users.edges.entry(part).or_default().push(&one.folder);
            }
        }
        overlays
    }

    /// All that the chosen kustomizations include, at any depth.
    fn below(&self, is_chosen: impl Fn(&Kustomization) -> bool) -> HashSet<&'a Path> {
        self.parts.reach(self.all.iter().filter(|one| is_chosen(one)).map(|one| one.folder.as_path()))
    }

    /// The resources that lie outside the sources, and so may hold anything.
    fn unread_bases(&self, paths: &Paths) -> Vec<&'a Path> {
        let read: HashSet<&Path> = paths.values().flat_map(|path| path.ancestors().take(2)).collect();
        let resources = self.all.iter().filter(|one| one.error.is_none()).flat_map(|one| &one.resources);
        resources.map(PathBuf::as_path).filter(|resource| !read.contains(resource)).collect()
    }

    /// Names the outermost overlays that lead to what was not compared. A broken one that does is an error.
    fn report(&self, not_compared: Vec<&'a Path>, problems: &mut Problems) {
        let above = self.users.reach(not_compared.into_iter());
        for one in self.all {
            let is_concerned = above.contains(&*one.folder);
            let is_outermost = !self.users.edges.contains_key(&*one.folder);
            match &one.error {
                Some(error) if is_concerned => problems.errors.push(error.clone()),
                Some(error) => {
                    let message = format!("passed over; it {}", error.message);
                    problems.warnings.push(Problem { message, ..error.clone() });
                }
                None if is_concerned && is_outermost => problems.not_compared.push(one.not_compared()),
                None => {}
            }
        }
    }
}

/// Takes the manifests that need rendering out of `objects`, and names the overlays to render.
pub fn set_aside(objects: &mut Vec<Arc<Object>>, found: &mut Found, paths: &Paths) {
    let all = found.take::<Kustomization>();
    if all.is_empty() {
        return;
    }
    let overlays = Overlays::new(&all);
    let path_of = |object: &Object| paths.get(&object.context.file).map_or(Path::new(""), PathBuf::as_path);
    let with_objects: HashSet<&Path> = objects.iter().map(|object| path_of(object)).collect();
    let with_errors = found.problems.errors.iter().filter_map(|error| paths.get(error.file.as_ref()?));
    let with_errors: HashSet<&Path> = with_errors.map(PathBuf::as_path).collect();

    let is_broken = |one: &Kustomization| one.error.is_some() || one.has_a_patch_among(&with_errors);
    let transformed = overlays.below(|one| one.transforms || one.has_a_patch_among(&with_objects) || is_broken(one));
    let moved = overlays.below(|one| one.sets_namespace);
    let below_broken = overlays.below(is_broken);
    let needs_rendering = |object: &Object| {
        transformed.contains(path_of(object)) || (object.family.is_namespaced && moved.contains(path_of(object)))
    };

    let mut not_compared = overlays.unread_bases(paths);
    for object in objects.extract_if(.., |object| needs_rendering(object)) {
        let Some(served) = object.served else { continue };
        not_compared.push(path_of(&object));
        found.has_unrendered_instances |= served.resource_kind == ResourceKind::Instance;
        if below_broken.contains(path_of(&object)) {
            found.hidden_files.push((object.context.source.name.clone(), object.context.file.clone()));
        }
    }
    overlays.report(not_compared, &mut found.problems);
}
