//! Declared state: one adapter a format, from files into the model. It knows nothing of the cloud or of SQL.

mod cloudformation;
mod crossplane;
mod file;
mod found;
mod helm;
mod kind;
mod kustomize;
mod list;
mod ros;
mod signs;
pub mod stacks;
mod template;
mod terraform;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use crate::files::File;
use crate::model::{
    Declaration, Declared, Digester, Fields, Identity, NotCompared, Owner, OwnerKind, Place, Policy, Problem, Problems,
    ResourceKind, Str,
};
use crate::reader::Reader;
pub use file::EXTENSIONS;
use found::Found;
pub use kind::Declarable;
pub use list::{Definition, Format, Medium};

const HAS_ERRORS: &str = "its declaration has errors";
const KIND_NOT_COMPARED: &str = "fleetdrift does not compare this type";

#[derive(Clone, Debug, Default)]
pub struct SourceInfo {
    pub name: Str,
    /// The account and region of declarations that do not say.
    pub place: Place,
    /// The stack that its template is for.
    pub stack: Option<Str>,
}

/// A source and the files that it has now.
pub struct Listing {
    pub source: Arc<SourceInfo>,
    /// As the user gave it.
    pub path: Arc<str>,
    pub files: Vec<Result<File, Problem>>,
}

pub struct Options {
    pub digester: Digester,
    /// The account of each Crossplane `providerConfigRef`.
    pub provider_configs: BTreeMap<Str, Str>,
    /// Keep each declaration's properties, to hold against a specification.
    pub keep_bodies: bool,
}

/// A source's name, and a file's.
pub type FileKey = (Str, Arc<str>);

#[derive(Default)]
pub struct Cache {
    /// What each file held at the last load, so that one that has not changed is not parsed again.
    files: HashMap<FileKey, (String, Found)>,
    /// Files that are not recognised, and are known not to have declared anything before.
    pub never_declared: HashSet<FileKey>,
}

impl Cache {
    /// The version of each of a source's files that is known.
    pub fn versions(&self, source: &str) -> HashMap<Arc<str>, String> {
        self.files
            .iter()
            .filter(|((of, _), _)| of == source)
            .map(|((_, file), (version, _))| (file.clone(), version.clone()))
            .collect()
    }
}

pub struct Loaded {
    pub declarations: Vec<Arc<Declaration>>,
    /// These need their stacks to become declarations.
    pub templates: Vec<stacks::Template>,
    /// What the templates declare as far as it can be worked out with no stack.
    pub undeployed: Vec<Arc<Declaration>>,
    /// The stacks that were named with a template.
    pub named_stacks: BTreeSet<Str>,
    pub problems: Problems,
    /// By source name.
    pub blind_spots: BTreeMap<Str, BlindSpots>,
    /// Files that were taken to be someone else's, each with the error that it is if it once declared something.
    pub unrecognised: HashMap<FileKey, Problem>,
    /// A chart or an overlay that was not rendered makes instances, and no cluster's copy says which.
    has_unrendered_instances: bool,
    options: Arc<Options>,
}

/// Where a source may declare more than could be read.
#[derive(Default)]
pub struct BlindSpots {
    /// It has errors.
    pub broken: bool,
    /// It gave no file at all, as a bucket that cannot be listed or a folder that is being replaced.
    pub empty: bool,
    /// Files and folders that have errors.
    pub files: BTreeSet<Arc<str>>,
    /// The files that it has now.
    listed: HashSet<Arc<str>>,
}

impl BlindSpots {
    /// Whether what this file declares cannot be known just now.
    pub fn hides(&self, file: &str) -> bool {
        if self.empty || self.files.contains(file) {
            return true;
        }
        let mut folders = Path::new(file).ancestors().filter_map(Path::to_str);
        !self.files.is_empty() && !self.lists(file) && folders.any(|folder| self.files.contains(folder))
    }

    pub fn lists(&self, file: &str) -> bool {
        self.listed.contains(file)
    }
}

impl Loaded {
    /// Every declaration, as far as it can be worked out with no cloud.
    pub fn offline(&self) -> Vec<Arc<Declaration>> {
        let is_planned =
            |one: &&Arc<Declaration>| !(one.at.format == Format::Terraform && one.policy.owns_only.is_some());
        self.declarations.iter().filter(is_planned).chain(&self.undeployed).cloned().collect()
    }

    /// Whether more may be declared than could be read.
    pub fn is_blind(&self) -> bool {
        self.blind_spots.values().any(|spots| spots.broken)
    }

    /// Whether an instance that no declaration names may still have one.
    pub fn may_own_more(&self) -> bool {
        self.is_blind() || self.has_unrendered_instances
    }

    /// Fails the error's source, and hides its file.
    pub fn add_error(&mut self, error: Problem) {
        let spots = self.blind_spots.entry(error.source.clone().unwrap_or_default()).or_default();
        spots.broken = true;
        spots.files.extend(error.file.clone());
        self.problems.errors.push(error);
    }
}

/// What an adapter needs to know about the file that it reads.
#[derive(Clone)]
struct Context {
    source: Arc<SourceInfo>,
    file: Arc<str>,
    options: Arc<Options>,
}

/// A file that two sources lead to belongs to the first.
pub fn load(listings: Vec<Listing>, options: &Arc<Options>, cache: &mut Cache) -> Loaded {
    let mut found = Found::default();
    let known = std::mem::take(&mut cache.files);
    let mut seen = HashSet::new();
    let mut paths = HashMap::new();
    let mut blind_spots = BTreeMap::<Str, BlindSpots>::new();
    let mut named_stacks = BTreeSet::new();
    for Listing { source, path, mut files } in listings {
        named_stacks.extend(source.stack.clone());
        if files.is_empty() {
            let message = "holds no file that fleetdrift reads; check the path and what is excluded, \
                or if it declares nothing, leave a .yaml file with a comment in it";
            files.push(Err(Problem::at(&path, 0, message)));
        }
        let listed: HashSet<_> = files.iter().flatten().map(|file| file.name.clone()).collect();
        let spots = BlindSpots { empty: listed.is_empty(), listed, ..BlindSpots::default() };
        blind_spots.insert(source.name.clone(), spots);
        paths.extend(files.iter().flatten().map(|file| (file.name.clone(), file.path.clone())));

        let count = files.len();
        // One template can be the template of several stacks.
        files
            .retain(|file| file.as_ref().map_or(true, |file| seen.insert(file.path.clone()) || source.stack.is_some()));
        let shares_files = files.len() < count;
        let read = |file: Result<File, Problem>| {
            let file = file?;
            let key = (source.name.clone(), file.name.clone());
            let context = Context { source: source.clone(), file: file.name.clone(), options: options.clone() };
            let read = context.read_unless_known(&file, known.get(&key))?;
            Ok((key, read))
        };
        let mut in_source = Found::default();
        for result in files.into_par_iter().map(read).collect::<Vec<Result<_, Problem>>>() {
            match result {
                Ok((key, (version, in_file))) => {
                    in_source.append(in_file.clone());
                    cache.files.insert(key, (version, in_file));
                }
                Err(problem) => {
                    in_source.problems.errors.push(Problem { source: Some(source.name.clone()), ..problem })
                }
            }
        }
        if !shares_files {
            in_source.sum_up(&source, &path);
        }
        found.append(in_source);
    }
    for object in kustomize::set_aside(&mut found, &paths) {
        let spots = blind_spots.entry(object.context.source.name.clone()).or_default();
        spots.files.insert(object.context.file.clone());
    }
    link(found, blind_spots, named_stacks, options)
}

/// Follows the references between files.
fn link(
    found: Found,
    blind_spots: BTreeMap<Str, BlindSpots>,
    named_stacks: BTreeSet<Str>,
    options: &Arc<Options>,
) -> Loaded {
    let Found { objects, mut declarations, mut templates, assemblies, mut undeployed, mut problems, .. } = found;
    declarations.extend(crossplane::link(&objects, &mut problems));
    terraform::link(&found.additions, &mut declarations);
    stacks::bind_assemblies(&mut templates, &mut undeployed, &assemblies);
    problems.not_compared.extend(BTreeSet::<NotCompared>::from_iter(found.charts));
    problems.sort();

    let errors = std::mem::take(&mut problems.errors);
    let keyed = |problem: Problem| Some(((problem.source.clone()?, problem.file.clone()?), problem));
    let has_cluster_copies = objects.iter().any(|object| object.from_cluster);
    let mut loaded = Loaded {
        declarations,
        templates,
        undeployed,
        named_stacks,
        problems,
        blind_spots,
        unrecognised: found.unrecognised.into_iter().filter_map(keyed).collect(),
        has_unrendered_instances: found.has_unrendered_instances && !has_cluster_copies,
        options: options.clone(),
    };
    errors.into_iter().for_each(|error| loaded.add_error(error));
    loaded
}

/// A folder's name, and the same as an argument that is safe to paste.
fn folder_argument(folder: &Path) -> (String, String) {
    let name = match folder.to_string_lossy() {
        name if name.is_empty() => ".".to_owned(),
        name if name.starts_with('-') => format!("./{name}"),
        name => name.into_owned(),
    };
    let argument = shlex::try_quote(&name).map_or("FOLDER".into(), String::from);
    (name, argument)
}

impl Context {
    fn problem(&self, line: u32, message: impl Into<String>) -> Problem {
        Problem { source: Some(self.source.name.clone()), ..Problem::at(&self.file, line, message) }
    }

    /// One resource of a type that we pass over.
    fn not_compared(&self, type_name: &str) -> NotCompared {
        let source = self.source.name.clone();
        NotCompared {
            source,
            what: format!("{type_name:.200}"),
            count: 1,
            can_be_rendered: false,
            reason: KIND_NOT_COMPARED.into(),
        }
    }

    /// A declaration that so far has no identity and says nothing.
    fn declaration(&self, format: Format, kind: ResourceKind, type_name: Str, address: Str, line: u32) -> Declaration {
        let source = self.source.name.clone();
        Declaration {
            owner: Owner { name: source.clone(), kind: OwnerKind::Source },
            at: Declared { source, format, address, file: self.file.clone(), line },
            type_name,
            kind,
            place: self.source.place.clone(),
            identity: Identity::None(String::new()),
            fields: Fields::default(),
            gaps: Vec::new(),
            policy: Policy::default(),
            body: None,
        }
    }

    /// Moves what a reader found into the declaration, and its complaints into `problems`.
    fn fill(&self, declaration: &mut Declaration, reader: Reader, problems: &mut Problems) {
        let at = &declaration.at;
        let place =
            |line, message| self.problem(if line > 0 { line } else { at.line }, format!("{}: {message}", at.address));
        let has_errors = !reader.invalid_values.is_empty();
        problems.errors.extend(reader.invalid_values.into_iter().map(|one| place(one.line, one.message)));
        problems.warnings.extend(reader.unknown_keys.into_iter().map(|one| place(one.line, one.message)));
        if has_errors {
            declaration.policy.busy = Some(HAS_ERRORS.into());
        }
        declaration.fields = reader.entries.into();
        declaration.gaps.extend(reader.gaps);
    }
}
