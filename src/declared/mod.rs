//! Declared state: one adapter a format, from files into the model. It knows nothing of the cloud or of SQL.

mod crossplane;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use crate::document::{self, Node};
use crate::files::{File, Input};
use crate::model::{
    Declaration, Declared, Digester, Fields, Format, Identity, Owner, OwnerKind, Place, Policy, Problem, Problems,
    ResourceKind, Str,
};
use crate::shape::Reader;

/// In a folder, other files are not opened.
const EXTENSIONS: &[&str] = &["yaml", "yml", "json", "template", "txt", ""];
/// A file that has one of these is meant for us, so it must parse.
const MARKERS: &[&str] = &["aws.crossplane.io", "aws.upbound.io", "aws.m.upbound.io"];

#[derive(Clone, Debug)]
pub struct Source {
    pub name: Str,
    pub input: Input,
    /// The account and region of declarations that do not say.
    pub place: Place,
}

#[derive(Clone)]
pub struct Options {
    pub digester: Digester,
    /// The account of each Crossplane `providerConfigRef`.
    pub provider_configs: BTreeMap<Str, Str>,
    /// Keep each declaration's properties, to hold against a specification.
    pub keep_bodies: bool,
}

#[derive(Default)]
pub struct Loaded {
    pub declarations: Vec<Arc<Declaration>>,
    pub problems: Problems,
    /// By source name.
    pub blind_spots: BTreeMap<Str, BlindSpots>,
}

impl Loaded {
    /// Every declaration, as far as it can be worked out with no cloud.
    pub fn offline(&self) -> Vec<Arc<Declaration>> {
        self.declarations.clone()
    }

    /// Whether more may be declared than could be read.
    pub fn is_blind(&self) -> bool {
        self.blind_spots.values().any(|spots| spots.broken || spots.empty || !spots.files.is_empty())
    }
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

/// What an adapter needs to know about the file that it reads.
#[derive(Clone)]
struct Context<'a> {
    source: &'a Source,
    file: Arc<str>,
    options: &'a Options,
}

/// What files hold, before references between them are followed.
#[derive(Default)]
struct Found<'a> {
    objects: Vec<crossplane::Object<'a>>,
    problems: Problems,
    /// Source and file.
    unparsed: Vec<(Str, Arc<str>)>,
    /// How many things of ours were seen.
    ours: usize,
}

pub fn load(sources: &[Source], options: &Options) -> Loaded {
    let (mut loaded, mut found, mut seen) = (Loaded::default(), Found::default(), HashSet::new());
    for source in sources {
        let files = source.input.files(EXTENSIONS).into_iter();
        // A file that two paths lead to belongs to the first.
        let files: Vec<_> = files.map(|file| file.map(|file| seen.insert(file.path.clone()).then_some(file))).collect();
        let read = |file: Result<Option<File>, Problem>| match file? {
            Some(file) => Ok(Context { source, file: file.name.clone(), options }.read(&file.read()?, &file)),
            None => Ok(Found { ours: 1, ..Found::default() }),
        };
        loaded.blind_spots.entry(source.name.clone()).or_default().empty = files.is_empty();
        let in_files =
            files.into_par_iter().map(|file| read(file).unwrap_or_else(|problem| Found::failed(source, problem)));
        let mut in_source = in_files.reduce(Found::default, Found::join);
        if in_source.ours == 0 && in_source.problems.errors.is_empty() {
            let message = "declares no instance, launch template, fleet or group that fleetdrift reads";
            in_source.problems.warnings.push(Problem::at(&source.input.name(), 0, message));
        }
        found = found.join(in_source);
    }
    loaded.problems = found.problems;
    loaded.declarations = crossplane::link(found.objects, &mut loaded.problems);
    for (source, file) in found.unparsed {
        loaded.blind_spots.entry(source).or_default().files.insert(file);
    }
    loaded.problems.sort();
    for error in &loaded.problems.errors {
        let spots = loaded.blind_spots.entry(error.source.clone().unwrap_or_default()).or_default();
        spots.broken = true;
        spots.files.extend(error.file.clone());
    }
    loaded
}

impl<'a> Found<'a> {
    fn failed(source: &Source, problem: Problem) -> Self {
        let errors = vec![Problem { source: Some(source.name.clone()), ..problem }];
        Self { problems: Problems { errors, warnings: Vec::new() }, ..Self::default() }
    }

    fn join(mut self, mut other: Self) -> Self {
        self.objects.append(&mut other.objects);
        self.problems.append(other.problems);
        self.unparsed.append(&mut other.unparsed);
        self.ours += other.ours;
        self
    }
}

impl<'a> Context<'a> {
    /// A file of some other kind is passed over, unless the user named it.
    fn read(&self, bytes: &[u8], file: &File) -> Found<'a> {
        let text = document::decode(bytes);
        let marked = MARKERS.iter().any(|marker| text.contains(marker));
        let extension = (!file.named).then(|| file.extension());
        if !marked && extension.as_deref().is_some_and(|extension| !matches!(extension, "yaml" | "yml" | "json")) {
            return Found::default();
        }
        let read = |mut found: Found<'a>, document: Result<Node, document::SyntaxError>| {
            match document {
                Ok(node) => self.document(node, &mut found),
                Err(error) => {
                    let templated = text.lines().nth(error.line as usize - 1).is_some_and(|line| line.contains("{{"));
                    let cure = if templated {
                        "; if this is a template, render it first: helm template … | fleetdrift check -"
                    } else {
                        ""
                    };
                    found
                        .problems
                        .errors
                        .push(self.problem(error.line, format!("cannot be parsed: {}{cure}", error.message)));
                }
            }
            found
        };
        let mut found = document::parse(&text).fold(Found::default, read).reduce(Found::default, Found::join);
        let foreign = || match extension.as_deref() {
            None => false,
            Some("yaml" | "yml") => !marked && ["{{", "{%", "apiVersion"].iter().any(|sign| text.contains(sign)),
            Some(_) => !marked,
        };
        if text.trim().is_empty() || !found.problems.errors.is_empty() {
            found.unparsed.push((self.source.name.clone(), self.file.clone()));
            if foreign() {
                let passed_over =
                    |error: Problem| Problem { message: format!("passed over; it {}", error.message), ..error };
                found.problems.warnings.extend(found.problems.errors.drain(..).take(1).map(passed_over));
            }
        }
        found
    }

    fn document(&self, mut node: Node, found: &mut Found<'a>) {
        if node["kind"].text().is_some_and(|kind| kind.ends_with("List")) {
            node = node.take("items");
        }
        if node.items().is_empty() {
            crossplane::collect(node, self, found);
        } else {
            node.into_items().into_iter().for_each(|item| self.document(item, found));
        }
    }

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
        let Problems { errors, warnings } = reader.problems;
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
