//! `--live`: answers that a cloud's CLI printed, in place of the cloud.

mod file;
mod gaps;
mod pages;
mod scopes;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::Item;
use super::assembly::Assembly;
use crate::files::Input;
use crate::model::{Call, Digester, Estate, Place, Problem, Provider, Purpose, ResourceKind};
use file::RecordedAnswer;
pub use gaps::gaps;
pub use pages::Page;

/// What the recordings show of one scope.
#[derive(Clone)]
pub struct Recording {
    pub estate: Estate,
    /// Why they may not show all of it. With any, nothing is taken to be gone.
    pub errors: Vec<Problem>,
}

pub struct Recordings {
    pub scopes: Vec<Recording>,
    /// The errors that could be about any scope, even one that nothing shows. Each of `scopes` has them too.
    pub unplaced: Vec<Problem>,
}

/// The answers of one scope, while they are gathered.
struct ScopeAnswers {
    place: Place,
    pages: BTreeMap<Call, Vec<PageInFile>>,
    items: Vec<Item>,
    errors: Vec<Problem>,
}

struct PageInFile {
    file: Arc<str>,
    page: Page,
}

/// Reads them all. `declared` are the places that the declarations and options name, for what the recordings leave
/// open.
pub fn load(inputs: &[Input], declared: &BTreeSet<Place>, digester: &Digester) -> Recordings {
    let mut by_cloud: BTreeMap<Provider, Vec<RecordedAnswer>> = BTreeMap::new();
    let mut broken = Vec::new();
    let mut unplaced = Vec::new();
    for input in inputs {
        let files = read_all(input, digester);
        if files.iter().all(|file| file.as_ref().is_ok_and(Vec::is_empty)) {
            let message =
                "holds no recorded answer; record one with: aws ec2 describe-instances --output json > instances.json";
            unplaced.push(Problem::at(&input.name(), 0, message));
        }
        for file in files {
            match file {
                Ok(answers) => {
                    for answer in answers {
                        by_cloud.entry(answer.provider).or_default().push(answer);
                    }
                }
                Err(error) => broken.push(error),
            }
        }
    }
    let mut scopes = Vec::new();
    for (provider, answers) in by_cloud {
        scopes.extend(scopes::divide(provider, answers, declared, &mut unplaced));
    }
    for error in broken {
        assign_broken_file(error, &mut scopes, &mut unplaced);
    }
    unplaced.dedup();
    let scopes = scopes.into_iter().map(|scope| scope.into_recording(&unplaced)).collect();
    Recordings { scopes, unplaced }
}

/// The answers in each of an input's files.
fn read_all(input: &Input, digester: &Digester) -> Vec<Result<Vec<RecordedAnswer>, Problem>> {
    let files = input.files(&["json"]).into_par_iter();
    files.map(|found| found.and_then(|found| file::read(&found.name, &found.read()?, digester))).collect()
}

fn folder_of(file: &str) -> &Path {
    Path::new(file).parent().unwrap_or(Path::new(""))
}

/// A broken file is of the scopes whose instances are in its folder. With none there, it could be of any.
fn assign_broken_file(error: Problem, scopes: &mut [ScopeAnswers], unplaced: &mut Vec<Problem>) {
    let mut is_assigned = false;
    for scope in scopes {
        if error.file.as_deref().is_some_and(|file| scope.has_instances_in(folder_of(file))) {
            scope.errors.push(error.clone());
            is_assigned = true;
        }
    }
    if !is_assigned {
        unplaced.push(error);
    }
}

impl ScopeAnswers {
    fn new(place: Place) -> Self {
        Self { place, pages: BTreeMap::new(), items: Vec::new(), errors: Vec::new() }
    }

    fn has_instances_in(&self, folder: &Path) -> bool {
        let pages = ResourceKind::Instance.listing(self.place.provider).and_then(|call| self.pages.get(&call));
        pages.into_iter().flatten().any(|page| folder_of(&page.file) == folder)
    }

    fn into_recording(self, unplaced: &[Problem]) -> Recording {
        let mut estate = Estate::new(self.place.scope());
        let mut errors = [&self.errors, unplaced].concat();
        for call in self.place.provider.calls().iter().copied() {
            let recorded = self.pages.get(&call).map(Vec::as_slice).unwrap_or_default();
            let Some(last) = recorded.last() else {
                if call.can_be_forgone() || call.purpose == Purpose::Parts {
                    estate.forgone.insert(call);
                    estate.unseen.insert(call, gaps::how_to_record(self.place.provider, call).into());
                } else {
                    estate.unseen.insert(call, format!("no answer of {} was recorded", call.permission()).into());
                }
                continue;
            };
            let pages: Vec<&Page> = recorded.iter().map(|one| &one.page).collect();
            if let Some(shortfall) = pages::shortfall(&pages) {
                let reason = format!("the recording of {call} {shortfall}; record it with all its pages");
                errors.push(Problem::at(&last.file, 0, &reason));
                estate.unseen.insert(call, reason.into());
            } else {
                estate.unseen.remove(&call);
            }
        }
        estate.recorded = errors.is_empty();
        Assembly::default().add(&mut estate, self.items);
        Recording { estate, errors }
    }
}
