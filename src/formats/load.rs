//! Reads every source's files, and has the formats link what they hold.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::definition::Paths;
use super::{BlindSpots, Cache, Context, FileKey, Format, Found, Listing, Loaded, Options, Parsed, file};
use crate::files::File;
use crate::model::{Problem, Str};

const NO_FILES: &str = "holds no file that fleetdrift reads; check the path and what is excluded, \
    or if it declares nothing, leave a .yaml file with a comment in it";
const DECLARES_NOTHING: &str = "declares no instance, launch template, fleet or group that fleetdrift reads";

struct Loader<'a> {
    options: &'a Arc<Options>,
    /// What each file held at the last load.
    previous: HashMap<FileKey, Parsed>,
    cache: &'a mut Cache,
    /// The files that belong to a source already.
    claimed: HashSet<PathBuf>,
    paths: Paths,
    blind_spots: BTreeMap<Str, BlindSpots>,
    named_stacks: BTreeSet<Str>,
    found: Found,
}

/// A file that two sources lead to belongs to the first.
pub fn load(listings: Vec<Listing>, options: &Arc<Options>, cache: &mut Cache) -> Loaded {
    let mut loader = Loader {
        options,
        previous: std::mem::take(&mut cache.files),
        cache,
        claimed: HashSet::new(),
        paths: Paths::new(),
        blind_spots: BTreeMap::new(),
        named_stacks: BTreeSet::new(),
        found: Found::default(),
    };
    for listing in listings {
        loader.add_source(listing);
    }
    for format in Format::ALL {
        format.definition().link(&mut loader.found, &loader.paths);
    }
    loader.finish()
}

impl Loader<'_> {
    fn add_source(&mut self, Listing { source, path, mut files }: Listing) {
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

        let listed_count = files.len();
        files.retain(|file| match file {
            // One template can be the template of several stacks.
            Ok(file) => self.claimed.insert(file.path.clone()) || source.stack.is_some(),
            Err(_) => true,
        });
        let has_all_its_files = files.len() == listed_count;

        let context = Context { source, file: path, options: self.options.clone() };
        let mut found = self.read_files(files, &context);
        if has_all_its_files {
            sum_up(&mut found, &context);
        }
        self.found.append(found);
    }

    fn read_files(&mut self, files: Vec<Result<File, Problem>>, of_source: &Context) -> Found {
        let source = &of_source.source.name;
        let read = |file: Result<File, Problem>| {
            let file = file?;
            let key = (source.clone(), file.name.clone());
            let context = Context { file: file.name.clone(), ..of_source.clone() };
            let parsed = file::read_unless_known(&file, self.previous.get(&key), &context)?;
            Ok((key, parsed))
        };
        let results: Vec<Result<_, Problem>> = files.into_par_iter().map(read).collect();

        let mut found = Found::default();
        for result in results {
            match result {
                Ok((key, parsed)) => {
                    found.append(parsed.found.clone());
                    self.cache.files.insert(key, parsed);
                }
                Err(problem) => found.problems.errors.push(Problem { source: Some(source.clone()), ..problem }),
            }
        }
        found
    }

    fn finish(self) -> Loaded {
        let Self { mut found, mut blind_spots, named_stacks, options, .. } = self;
        for (source, file) in found.hidden_files {
            blind_spots.entry(source).or_default().files.insert(file);
        }
        found.problems.sort();
        let errors = std::mem::take(&mut found.problems.errors);
        let keyed = |problem: Problem| Some(((problem.source.clone()?, problem.file.clone()?), problem));
        let mut loaded = Loaded {
            declarations: found.declarations,
            templates: found.templates,
            undeployed: found.undeployed,
            named_stacks,
            problems: found.problems,
            blind_spots,
            unrecognised: found.unrecognised.into_iter().filter_map(keyed).collect(),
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
