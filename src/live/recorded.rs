//! `--live`: answers that the `aws` or `aliyun` CLI printed, in place of the cloud.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::assembly::Assembly;
use super::normalise::{self, Item};
use crate::document::{self, Node, SyntaxError};
use crate::files::Input;
use crate::model::{Call, Digester, Estate, Place, Pool, Problem, Provider, ResourceKind};

const ITEMS_A_PART: usize = 200;

struct Answer {
    file: Arc<str>,
    provider: Provider,
    call: Call,
    items: Vec<(Place, Item)>,
    /// It is a page, and names a next one.
    has_more: bool,
}

/// One estate for each scope that the recordings show. `declared` are the places that the declarations and options
/// name, for what the recordings leave open.
pub fn load(inputs: &[Input], declared: &BTreeSet<Place>, digester: &Digester) -> (Vec<Estate>, Vec<Problem>) {
    let (mut answers, mut errors) = (Vec::new(), Vec::new());
    for input in inputs {
        let files = input
            .files(&["json"])
            .into_par_iter()
            .map(|file| file.and_then(|file| read(&file.name, &file.read()?, digester)));
        let files: Vec<Result<Vec<Answer>, Problem>> = files.collect();
        if files.iter().all(|file| file.as_ref().is_ok_and(Vec::is_empty)) {
            let cure =
                "holds no recorded answer; record one with: aws ec2 describe-instances --output json > instances.json";
            errors.push(Problem::at(&input.name(), 0, cure));
        }
        files.into_iter().for_each(|file| file.map_or_else(|error| errors.push(error), |more| answers.extend(more)));
    }
    let (aws, alibaba) = answers.into_iter().partition(|answer: &Answer| answer.provider == Provider::Aws);
    let mut estates = share_out(Provider::Aws, aws, declared, &mut errors);
    estates.extend(share_out(Provider::Alibaba, alibaba, declared, &mut errors));
    errors.dedup();
    (estates, errors)
}

/// Gives each of a provider's answers to its scope.
fn share_out(
    provider: Provider,
    answers: Vec<Answer>,
    declared: &BTreeSet<Place>,
    errors: &mut Vec<Problem>,
) -> Vec<Estate> {
    let places = places(provider, &answers, declared, errors);
    let mut in_folder: BTreeMap<&Path, BTreeSet<usize>> = BTreeMap::new();
    let admitted = |hint: &Place| {
        (0..places.len())
            .filter(|at| Place { provider, ..hint.clone() }.admits(&places[*at].scope()))
            .collect::<Vec<_>>()
    };
    let folders: Vec<_> =
        answers.iter().map(|answer| Path::new(&*answer.file).parent().unwrap_or(Path::new("")).to_owned()).collect();
    for (answer, folder) in answers.iter().zip(&folders) {
        let hints: BTreeSet<_> = answer.items.iter().map(|(place, _)| place).filter(|place| is_whole(place)).collect();
        in_folder.entry(folder).or_default().extend(hints.into_iter().flat_map(admitted));
    }

    // With each call, whether its last page is there.
    let mut shares: Vec<(BTreeMap<Call, bool>, Vec<Item>)> = vec![Default::default(); places.len()];
    for (Answer { file, call, items, has_more, .. }, folder) in answers.into_iter().zip(&folders) {
        let beside = folder.ancestors().find_map(|folder| in_folder.get(folder).filter(|scopes| !scopes.is_empty()));
        let homes = |hint: &Place| {
            Vec::from_iter(admitted(hint).into_iter().filter(|at| beside.is_none_or(|beside| beside.contains(at))))
        };
        if let ([only], true) = (&homes(&Place::default())[..], items.is_empty()) {
            *shares[*only].0.entry(call).or_default() |= !has_more;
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
                *shares[*at].0.entry(call).or_default() |= !has_more;
                shares[*at].1.push(item);
            }
        }
    }
    let estate = |(place, (calls, items)): (&Place, (BTreeMap<Call, bool>, Vec<Item>))| {
        let mut estate = Estate::new(place.scope());
        // What a file that could not be read held is not known to be gone.
        estate.recorded = errors.is_empty();
        let absent = Call::ALL.iter().filter(|call| !calls.contains_key(call));
        estate.unseen = absent
            .map(|call| (*call, format!("no answer of {} was recorded", call.permission(provider)).into()))
            .collect();
        for call in [Call::Instances, Call::Templates, Call::Fleets, Call::Groups] {
            if calls.get(&call) == Some(&false) {
                estate.unseen.insert(
                    call,
                    format!("the recording of {call} stops at a NextToken; record it with all its pages").into(),
                );
            }
        }
        Assembly::default().add(&mut estate, items);
        estate
    };
    places.iter().zip(shares).map(estate).collect()
}

fn read(name: &Arc<str>, bytes: &[u8], digester: &Digester) -> Result<Vec<Answer>, Problem> {
    let text = document::decode(bytes);
    let refuse = |line, why: &str| {
        Problem::at(name, line, format!("cannot be parsed: {why}; record it again with --output json"))
    };
    let answers = |body: &Node, has_more: bool| {
        let (provider, answers) = match super::alibaba::normalise::answer(body, digester) {
            none if none.is_empty() => (Provider::Aws, normalise::answer(body, digester)),
            answers => (Provider::Alibaba, answers),
        };
        let (has_more, mut pool) = (provider == Provider::Aws && has_more, Pool::default());
        let answer = |(call, items): (Call, Vec<(Place, Item)>)| {
            let items = items.into_iter().map(|(place, item)| (place, item.shared(&mut pool))).collect();
            Answer { file: name.clone(), provider, call, items, has_more }
        };
        Vec::from_iter(answers.into_iter().map(answer))
    };
    let whole = |body: Node| answers(&body, body["NextToken"].word().is_some());
    let in_json = |error: serde_json::Error| refuse(error.line() as u32, &SyntaxError::from(error).message);
    let all: Result<Vec<Vec<Answer>>, Problem> = match long_list(&text) {
        _ if name.ends_with(".yaml") => document::parse(&text)
            .map(|body| body.map(whole).map_err(|error| refuse(error.line, &error.message)))
            .collect(),
        _ if text.trim().is_empty() => Err(refuse(0, "it is empty, as after a command that failed")),
        Some((key, items, has_more)) => {
            let part = |items: &[&RawValue]| {
                let items = items.iter().map(|item| serde_json::from_str(item.get())).collect::<Result<_, _>>();
                let list = Node::list(0, items.map_err(|error| Problem { line: None, ..in_json(error) })?);
                Ok(answers(&Node::map(0, vec![(key.into(), list)]), has_more))
            };
            items.par_chunks(ITEMS_A_PART).map(part).collect()
        }
        // Several answers can follow each other in one file, as `>>` leaves them.
        None => {
            serde_json::Deserializer::from_str(&text).into_iter().map(|body| body.map(whole).map_err(in_json)).collect()
        }
    };
    Ok(all?.into_iter().flatten().collect())
}

/// The key and unparsed items of a text that is nothing but a listing of instances or volumes, and whether it names a
/// next page. Read in parts, it never needs a tree of the whole.
fn long_list(text: &str) -> Option<(&'static str, Vec<&RawValue>, bool)> {
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase", deny_unknown_fields)]
    struct Listing<'a> {
        #[serde(borrow)]
        reservations: Option<Vec<&'a RawValue>>,
        volumes: Option<Vec<&'a RawValue>>,
        next_token: Option<String>,
    }
    let Listing { reservations, volumes, next_token } = serde_json::from_str(text).ok()?;
    let (key, items) =
        reservations.map(|items| ("Reservations", items)).xor(volumes.map(|items| ("Volumes", items)))?;
    (items.len() > ITEMS_A_PART).then(|| (key, items, next_token.is_some_and(|token| !token.is_empty())))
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
