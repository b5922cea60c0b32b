//! Reads every source's files, and has the formats link what they hold.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::definition::Paths;
use super::terraform::roots::{Joined, LooseState, Roots};
use super::{
    Answers, BlindSpots, Cache, Context, FileKey, Format, Found, Listing, Loaded, Options, Parsed, StateRequest, file,
};
use crate::files::File;
use crate::model::{Problem, Str};

const NO_FILES: &str = "holds no file that fleetdrift reads; check the path and what is excluded, \
    or if it declares nothing, leave a .yaml file with a comment in it";
const DECLARES_NOTHING: &str = "declares no instance, launch template, fleet or group that fleetdrift reads";
/// What these hold is all in memory at once, before it is joined.
const FILES_AT_ONCE: usize = 4096;

/// A load that has read the sources' files, and waits for the states that their root modules keep elsewhere.
pub struct Loader<'a> {
    sources: ReadSources<'a>,
    roots: Joined<'a>,
}

struct ReadSources<'a> {
    options: &'a Arc<Options>,
    /// What each file held at the last load.
    previous: HashMap<FileKey, Parsed>,
    parsed: &'a mut HashMap<FileKey, Parsed>,
    /// The files that belong to a source already.
    claimed: HashSet<PathBuf>,
    paths: Paths,
    blind_spots: BTreeMap<Str, BlindSpots>,
    named_stacks: BTreeSet<Str>,
    all: Vec<ReadSource>,
    /// The states and plans that may be a root's.
    loose: Vec<LooseState>,
}

struct ReadSource {
    /// Its file is the source's path.
    context: Context,
    found: Found,
    /// No other source has taken any of them.
    has_all_its_files: bool,
}

/// A whole load that asks no backend.
pub fn load(listings: Vec<Listing>, options: &Arc<Options>, cache: &mut Cache) -> Loaded {
    Loader::begin(listings, options, cache).finish(Answers::Unavailable)
}

impl<'a> Loader<'a> {
    /// A file that two sources lead to belongs to the first.
    pub fn begin(listings: Vec<Listing>, options: &'a Arc<Options>, cache: &'a mut Cache) -> Self {
        let mut sources = ReadSources {
            options,
            previous: std::mem::take(&mut cache.files),
            parsed: &mut cache.files,
            claimed: HashSet::new(),
            paths: Paths::new(),
            blind_spots: BTreeMap::new(),
            named_stacks: BTreeSet::new(),
            all: Vec::new(),
            loose: Vec::new(),
        };
        for listing in listings {
            sources.add(listing, &cache.roots);
        }
        let roots = cache.roots.join(std::mem::take(&mut sources.loose));
        Self { sources, roots }
    }

    pub fn requests(&self) -> Vec<StateRequest> {
        self.roots.requests()
    }

    pub fn finish(self, answers: Answers) -> Loaded {
        let Self { mut sources, roots } = self;
        let mut of_roots = roots.read(answers, sources.options);
        let mut all = Found::default();
        for ReadSource { context, mut found, has_all_its_files } in std::mem::take(&mut sources.all) {
            found.append(of_roots.remove(&context.source.name).unwrap_or_default());
            if has_all_its_files {
                sum_up(&mut found, &context);
            }
            all.append(found);
        }
        for format in Format::ALL {
            format.definition().link(&mut all, &sources.paths);
        }
        sources.into_loaded(all)
    }
}

impl ReadSources<'_> {
    fn add(&mut self, Listing { source, path, mut files }: Listing, roots: &Roots) {
        self.named_stacks.extend(source.stack.clone());
        if files.is_empty() {
            files.push(Err(Problem::at(&path, 0, NO_FILES)));
        }
        let mut spots = BlindSpots::default();
        for file in files.iter().flatten() {
            spots.listed.insert(file.name.clone());
            self.paths.insert(file.name.clone(), file.path.clone());
        }
        spots.empty = spots.listed.is_empty();
        self.blind_spots.insert(source.name.clone(), spots);

        let mut has_all_its_files = true;
        files.retain(|file| {
            let Ok(file) = file else { return true };
            // One template can be the template of several stacks.
            let is_unclaimed = self.claimed.insert(file.path.clone()) || source.stack.is_some();
            let source_of_root = roots.reader_of(file, &source.name);
            has_all_its_files &= is_unclaimed && source_of_root.is_none_or(|name| *name == source.name);
            is_unclaimed && source_of_root.is_none()
        });

        let context = Context { source, file: path, options: self.options.clone() };
        let found = self.read_files(files, &context, roots);
        self.all.push(ReadSource { context, found, has_all_its_files });
    }

    fn read_files(&mut self, files: Vec<Result<File, Problem>>, of_source: &Context, roots: &Roots) -> Found {
        let source = &of_source.source.name;
        let read = |file: Result<File, Problem>| {
            let file = file?;
            let context = Context { file: file.name.clone(), ..of_source.clone() };
            let previous = self.previous.get(&(source.clone(), file.name.clone()));
            let parsed = file::read_unless_known(&file, previous, &context)?;
            Ok((file, context, parsed))
        };

        let mut found = Found::default();
        let mut files = files.into_iter();
        while files.len() > 0 {
            let batch = Vec::from_iter(files.by_ref().take(FILES_AT_ONCE));
            let results: Vec<Result<_, Problem>> = batch.into_par_iter().map(read).collect();
            for result in results {
                match result {
                    Ok((file, context, parsed)) => {
                        if parsed.is_worth_keeping {
                            self.parsed.insert((source.clone(), file.name.clone()), parsed.clone());
                        }
                        let alone = *parsed.found;
                        if roots.may_pair(&alone) {
                            self.loose.push(LooseState { file, version: parsed.version, context, alone });
                        } else {
                            found.append(alone);
                        }
                    }
                    Err(problem) => found.problems.errors.push(Problem { source: Some(source.clone()), ..problem }),
                }
            }
        }
        found
    }

    fn into_loaded(self, mut found: Found) -> Loaded {
        let Self { mut blind_spots, named_stacks, options, .. } = self;
        for (source, file) in found.hidden_files {
            blind_spots.entry(source).or_default().files.insert(file);
        }
        for (source, root) in found.hidden_roots {
            blind_spots.entry(source).or_default().roots.insert(root);
        }
        for (source, state) in found.read_states {
            let spots = blind_spots.entry(source).or_default();
            spots.listed.insert(state.clone());
            spots.read_states.insert(state);
        }
        found.problems.sort();
        let errors = std::mem::take(&mut found.problems.errors);
        let mut loaded = Loaded {
            declarations: found.declarations,
            templates: found.templates,
            undeployed: found.undeployed,
            named_stacks,
            proposal: found.proposal,
            node_claims: Arc::new(found.node_claims.into_iter().map(|one| (one.instance.clone(), one)).collect()),
            problems: found.problems,
            blind_spots,
            unrecognised: found.unrecognised,
            has_unrendered_instances: found.has_unrendered_instances,
            options: options.clone(),
        };
        for error in errors {
            loaded.add_error(error);
        }
        loaded
    }
}

/// Says what can be said only of all that a source holds.
fn sum_up(found: &mut Found, context: &Context) {
    for format in Format::ALL {
        format.definition().sum_up_source(found, context);
    }
    if !found.has_ours && found.problems.errors.is_empty() {
        found.problems.warnings.push(context.problem(0, DECLARES_NOTHING));
    }
}
