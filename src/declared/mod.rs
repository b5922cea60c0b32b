//! Declared state: one adapter a format, from files into the model. It knows nothing of the cloud or of SQL.

mod crossplane;
mod file;
pub mod stacks;
mod template;
mod terraform;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use crate::files::File;
use crate::model::{
    Declaration, Declared, Digester, Fields, Format, Identity, Owner, OwnerKind, Place, Policy, Problem, Problems,
    ResourceKind, Str,
};
use crate::shape::Reader;
pub use file::EXTENSIONS;
use file::Found;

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

/// What each file held at the last load, so that one that has not changed is not parsed again.
#[derive(Default)]
pub struct Cache(HashMap<(Str, Arc<str>), (String, Found)>);

impl Cache {
    /// The version of each of a source's files that is known.
    pub fn versions(&self, source: &str) -> HashMap<Arc<str>, String> {
        self.0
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
    options: Arc<Options>,
}

/// Where a source may declare more than could be read.
#[derive(Default)]
pub struct BlindSpots {
    /// It has errors.
    pub broken: bool,
    /// It has no files at all, as a folder does while it is being replaced.
    pub empty: bool,
    /// Files that have errors, are empty or did not parse.
    pub files: BTreeSet<Arc<str>>,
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
        self.blind_spots.values().any(|spots| spots.broken || spots.empty || !spots.files.is_empty())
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
    let (mut found, mut seen, mut fresh) = (Found::default(), HashSet::new(), Cache::default());
    let (mut blind_spots, mut named_stacks) = (BTreeMap::<Str, BlindSpots>::new(), BTreeSet::new());
    for Listing { source, path, mut files } in listings {
        blind_spots.entry(source.name.clone()).or_default().empty = files.is_empty();
        named_stacks.extend(source.stack.clone());
        let listed = files.len();
        // One template can be the template of several stacks.
        files
            .retain(|file| file.as_ref().map_or(true, |file| seen.insert(file.path.clone()) || source.stack.is_some()));
        let shared = files.len() < listed;
        let read = |file: Result<File, Problem>| {
            let file = file?;
            let (key, context) = (
                (source.name.clone(), file.name.clone()),
                Context { source: source.clone(), file: file.name.clone(), options: options.clone() },
            );
            let read = context.read_unless_known(&file, cache.0.get(&key))?;
            Ok((key, read))
        };
        let mut in_source = Found::default();
        for result in files.into_par_iter().map(read).collect::<Vec<Result<_, Problem>>>() {
            match result {
                Ok((key, (version, in_file))) => {
                    in_source.append(in_file.clone());
                    fresh.0.insert(key, (version, in_file));
                }
                Err(problem) => {
                    in_source.problems.errors.push(Problem { source: Some(source.name.clone()), ..problem })
                }
            }
        }
        if !shared {
            in_source.say_if_empty(&source, &path);
        }
        found.append(in_source);
    }
    *cache = fresh;

    let Found { objects, mut declarations, mut templates, assemblies, mut undeployed, mut problems, unparsed, .. } =
        found;
    declarations.extend(crossplane::link(&objects, &mut problems));
    stacks::bind_assemblies(&mut templates, &mut undeployed, &assemblies);
    problems.sort();
    for (source, file) in unparsed {
        blind_spots.entry(source).or_default().files.insert(file);
    }
    for error in &problems.errors {
        let spots = blind_spots.entry(error.source.clone().unwrap_or_default()).or_default();
        spots.broken = true;
        spots.files.extend(error.file.clone());
    }
    Loaded { declarations, templates, undeployed, named_stacks, problems, blind_spots, options: options.clone() }
}

impl Context {
    fn problem(&self, line: u32, message: impl Into<String>) -> Problem {
        Problem { source: Some(self.source.name.clone()), ..Problem::at(&self.file, line, message) }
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
        let Problems { errors, warnings, .. } = reader.problems;
        let place = |problem: Problem| {
            self.problem(
                problem.line.unwrap_or(declaration.at.line),
                format!("{}: {}", declaration.at.address, problem.message),
            )
        };
        problems.errors.extend(errors.into_iter().map(place));
        problems.warnings.extend(warnings.into_iter().map(place));
        declaration.fields = reader.entries.into();
        declaration.gaps.extend(reader.gaps);
    }
}
