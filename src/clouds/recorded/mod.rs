//! `--live`: answers that the `aws` or `aliyun` CLI printed, in place of the cloud.

mod gaps;
mod pages;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::assembly::Assembly;
use super::normalise::{self, Item};
use crate::clouds::legacy::Call;
use crate::document::{self, Data, Node, SyntaxError};
use crate::files::Input;
use crate::model::{Digester, Estate, Place, Pool, Problem, Provider, ResourceKind};
pub use gaps::gaps;
use pages::Page;

const ITEMS_A_PART: usize = 200;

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

struct Answer {
    file: Arc<str>,
    provider: Provider,
    call: Call,
    items: Vec<(Place, Item)>,
    page: Page,
}

/// The answers of one scope, while they are gathered.
#[derive(Clone, Default)]
struct Share {
    /// Each page, with its file.
    pages: BTreeMap<Call, Vec<(Arc<str>, Page)>>,
    items: Vec<Item>,
    errors: Vec<Problem>,
}

/// Reads them all. `declared` are the places that the declarations and options name, for what the recordings leave
/// open.
pub fn load(inputs: &[Input], declared: &BTreeSet<Place>, digester: &Digester) -> Recordings {
    let mut answers = Vec::new();
    let mut broken = Vec::new();
    let mut unplaced = Vec::new();
    for input in inputs {
        let files = input
            .files(&["json"])
            .into_par_iter()
            .map(|file| file.and_then(|file| read(&file.name, &file.read()?, digester)));
        let files: Vec<Result<Vec<Answer>, Problem>> = files.collect();
        if files.iter().all(|file| file.as_ref().is_ok_and(Vec::is_empty)) {
            let cure =
                "holds no recorded answer; record one with: aws ec2 describe-instances --output json > instances.json";
            unplaced.push(Problem::at(&input.name(), 0, cure));
        }
        for file in files {
            match file {
                Ok(more) => answers.extend(more),
                Err(error) => broken.push(error),
            }
        }
    }
    let (aws, alibaba) = answers.into_iter().partition(|answer: &Answer| answer.provider == Provider::Aws);
    let mut shares = share_out(Provider::Aws, aws, declared, &mut unplaced);
    shares.extend(share_out(Provider::Alibaba, alibaba, declared, &mut unplaced));
    for error in broken {
        blame(error, &mut shares, &mut unplaced);
    }
    unplaced.dedup();
    let scopes = shares.into_iter().map(|(place, share)| share.into_recording(&place, &unplaced)).collect();
    Recordings { scopes, unplaced }
}

fn folder_of(file: &str) -> &Path {
    Path::new(file).parent().unwrap_or(Path::new(""))
}

/// A broken file is of the scopes whose instances are in its folder. With none there, it could be of any.
fn blame(error: Problem, shares: &mut [(Place, Share)], unplaced: &mut Vec<Problem>) {
    let folder = error.file.as_deref().map(folder_of);
    let is_beside = |share: &Share| {
        share.pages.get(&Call::Instances).into_iter().flatten().any(|(file, _)| Some(folder_of(file)) == folder)
    };
    let mut beside: Vec<&mut Share> = shares.iter_mut().map(|(_, share)| share).filter(|one| is_beside(one)).collect();
    for share in &mut beside {
        share.errors.push(error.clone());
    }
    if beside.is_empty() {
        unplaced.push(error);
    }
}

/// Gives each of a provider's answers to its scope.
fn share_out(
    provider: Provider,
    answers: Vec<Answer>,
    declared: &BTreeSet<Place>,
    errors: &mut Vec<Problem>,
) -> Vec<(Place, Share)> {
    let places = places(provider, &answers, declared, errors);
    let mut in_folder: BTreeMap<&Path, BTreeSet<usize>> = BTreeMap::new();
    let admitted = |hint: &Place| {
        (0..places.len())
            .filter(|at| Place { provider, ..hint.clone() }.admits(&places[*at].scope()))
            .collect::<Vec<_>>()
    };
    let folders: Vec<_> = answers.iter().map(|answer| folder_of(&answer.file).to_owned()).collect();
    for (answer, folder) in answers.iter().zip(&folders) {
        let hints: BTreeSet<_> = answer.items.iter().map(|(place, _)| place).filter(|place| is_whole(place)).collect();
        in_folder.entry(folder).or_default().extend(hints.into_iter().flat_map(admitted));
    }

    let mut shares = vec![Share::default(); places.len()];
    for (Answer { file, call, items, page, .. }, folder) in answers.into_iter().zip(&folders) {
        let beside = folder.ancestors().find_map(|folder| in_folder.get(folder).filter(|scopes| !scopes.is_empty()));
        let homes = |hint: &Place| {
            Vec::from_iter(admitted(hint).into_iter().filter(|at| beside.is_none_or(|beside| beside.contains(at))))
        };
        let is_stray = |hint: &Place| hint.region.is_some() && admitted(hint).is_empty();
        if beside.is_none() && call == Call::Volumes && items.iter().any(|(hint, _)| is_stray(hint)) {
            let why = "is of a region whose instances were not recorded; record them in the same folder";
            errors.push(Problem::at(&file, 0, why));
            continue;
        }
        let mut reached = BTreeSet::new();
        if items.is_empty()
            && let [only] = homes(&Place::default())[..]
        {
            reached.insert(only);
        }
        for (hint, item) in items {
            // Volumes and attributes find their instance by its id, so they do no harm in another scope.
            let homes = if places.len() == 1 { vec![0] } else { homes(&hint) };
            if homes.len() > 1 && !matches!(item, Item::Volume(..) | Item::Detail(..) | Item::Nothing) {
                let cure = "keep each scope's recordings in a folder of their own";
                errors.push(Problem::at(&file, 0, format!("does not say which account and region it is of; {cure}")));
                break;
            }
            for (at, item) in homes.iter().zip(std::iter::repeat_n(item, homes.len())) {
                reached.insert(*at);
                shares[*at].items.push(item);
            }
        }
        for at in reached {
            shares[at].pages.entry(call).or_default().push((file.clone(), page.clone()));
        }
    }
    places.into_iter().zip(shares).collect()
}

impl Share {
    fn into_recording(self, place: &Place, unplaced: &[Problem]) -> Recording {
        let mut estate = Estate::new(place.scope());
        let mut errors = [&self.errors, unplaced].concat();
        estate.unseen.clear();
        for call in Call::ALL.iter().copied() {
            let Some(own) = call.in_cloud(place.provider) else { continue };
            let Some(in_files) = self.pages.get(&call) else {
                let reason = format!("no answer of {} was recorded", call.permission(place.provider));
                estate.unseen.insert(own, reason.into());
                continue;
            };
            let pages: Vec<&Page> = in_files.iter().map(|(_, page)| page).collect();
            if let Some(shortfall) = pages::shortfall(&pages)
                && let Some((file, _)) = in_files.last()
            {
                let action = call.action(place.provider);
                let reason = format!("the recording of {action} {shortfall}; record it with all its pages");
                errors.push(Problem::at(file, 0, &reason));
                estate.unseen.insert(own, reason.into());
            }
        }
        estate.recorded = errors.is_empty();
        Assembly::default().add(&mut estate, self.items);
        Recording { estate, errors }
    }
}

fn read(name: &Arc<str>, bytes: &[u8], digester: &Digester) -> Result<Vec<Answer>, Problem> {
    let text = document::decode(bytes);
    let refuse = |line, why: &str| {
        Problem::at(name, line, format!("cannot be parsed: {why}; record it again with --output json"))
    };
    let answers = |body: Node| {
        let (provider, answers) = match super::alibaba::normalise::answer(&body, digester) {
            none if none.is_empty() => (Provider::Aws, normalise::answer(&body, digester)),
            answers => (Provider::Alibaba, answers),
        };
        if let Some(key) = absent_id(&body) {
            return Err(Problem::at(name, 0, format!("lists an item with no {key}; record it again without --query")));
        }
        let mut pool = Pool::default();
        let answer = |(call, items): (Call, Vec<(Place, Item)>)| {
            let items = items.into_iter().map(|(place, item)| (place, item.shared(&mut pool))).collect();
            Answer { file: name.clone(), provider, call, items, page: Page::of(provider, call, &body) }
        };
        Ok(Vec::from_iter(answers.into_iter().map(answer)))
    };
    let in_json = |error: serde_json::Error| refuse(error.line() as u32, &SyntaxError::from(error).message);
    let all: Result<Vec<Vec<Answer>>, Problem> = match long_list(&text) {
        _ if name.ends_with(".yaml") => document::parse(&text)
            .map(|body| answers(body.map_err(|error| refuse(error.line, &error.message))?))
            .collect(),
        _ if text.trim().is_empty() => Err(refuse(0, "it is empty, as after a command that failed")),
        Some(LongList { key, items, next_token }) => {
            let part = |items: &[&RawValue]| {
                let items = items.iter().map(|item| serde_json::from_str(item.get())).collect::<Result<_, _>>();
                let list = Node::list(0, items.map_err(|error| Problem { line: None, ..in_json(error) })?);
                answers(Node::map(0, vec![(key.into(), list), ("NextToken".into(), next_token.clone())]))
            };
            items.par_chunks(ITEMS_A_PART).map(part).collect()
        }
        // Several answers can follow each other in one file, as `>>` leaves them.
        None => {
            serde_json::Deserializer::from_str(&text).into_iter().map(|body| answers(body.map_err(in_json)?)).collect()
        }
    };
    Ok(all?.into_iter().flatten().collect())
}

/// The id that a listed resource lacks. Passed over, that resource would look as if it were gone.
fn absent_id(body: &Node) -> Option<&'static str> {
    let mut lists = vec![
        (&body["LaunchTemplates"], "LaunchTemplateId"),
        (&body["LaunchTemplateVersions"], "LaunchTemplateId"),
        (&body["Fleets"], "FleetId"),
        (&body["AutoScalingGroups"], "AutoScalingGroupName"),
        (&body["Instances"]["Instance"], "InstanceId"),
        (&body["LaunchTemplateSets"]["LaunchTemplateSet"], "LaunchTemplateId"),
    ];
    for reservation in body["Reservations"].items() {
        if !matches!(reservation["Instances"].data, Data::List(_)) {
            return Some("Instances");
        }
        lists.push((&reservation["Instances"], "InstanceId"));
    }
    let lacking = lists.into_iter().find(|(list, key)| list.items().iter().any(|item| item[*key].word().is_none()));
    lacking.map(|(_, key)| key)
}

struct LongList<'a> {
    key: &'static str,
    items: Vec<&'a RawValue>,
    next_token: Node,
}

/// The unparsed items of a text that is nothing but a listing of instances or volumes. Read in parts, it never needs a
/// tree of the whole.
fn long_list(text: &str) -> Option<LongList<'_>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase", deny_unknown_fields)]
    struct Listing<'a> {
        #[serde(borrow)]
        reservations: Option<Vec<&'a RawValue>>,
        volumes: Option<Vec<&'a RawValue>>,
        #[serde(default)]
        next_token: Node,
    }
    let Listing { reservations, volumes, next_token } = serde_json::from_str(text).ok()?;
    let (key, items) =
        reservations.map(|items| ("Reservations", items)).xor(volumes.map(|items| ("Volumes", items)))?;
    (items.len() > ITEMS_A_PART).then_some(LongList { key, items, next_token })
}

/// Whether it tells one scope from another. Alibaba's answers name no account.
fn is_whole(place: &Place) -> bool {
    place.region.is_some() && (place.account.is_some() || place.provider == Provider::Alibaba)
}

fn places(provider: Provider, answers: &[Answer], declared: &BTreeSet<Place>, errors: &mut Vec<Problem>) -> Vec<Place> {
    let hints = || answers.iter().flat_map(|answer| &answer.items);
    let of = |wanted: &dyn Fn(&Place, &Item) -> bool| {
        hints().filter(|(place, item)| wanted(place, item)).map(|(place, _)| place).collect::<BTreeSet<_>>()
    };
    let declared = declared.iter().filter(|place| place.provider == provider);
    let whole = of(&|place, item| {
        is_whole(place)
            && matches!(item, Item::Resource(ResourceKind::Instance | ResourceKind::Group, ..) | Item::Stack(_))
    });
    if !whole.is_empty() || answers.is_empty() {
        return whole.into_iter().cloned().collect();
    }
    let recorded = of(&|_, _| true);
    let mut only = |what: &str, part: fn(&Place) -> Option<crate::model::Str>| {
        let named: BTreeSet<_> = recorded.iter().copied().filter_map(part).collect();
        let mut named = if named.is_empty() { declared.clone().filter_map(part).collect() } else { named };
        if named.len() > 1 {
            let all = Vec::from_iter(named.iter().map(|name| name.as_str())).join(", ");
            let cure = "add a recording of describe-instances, or give --region";
            errors.push(Problem::new(format!("the recordings do not say which {what} they are of ({all}); {cure}")));
        }
        named.pop_first()
    };
    vec![Place {
        provider,
        account: only("account", |place| place.account.clone()),
        region: only("region", |place| place.region.clone()),
    }]
}
