//! Joins a state's instances to their blocks.

use std::collections::{HashMap, HashSet};

use super::super::Type;
use super::super::address::{Address, Key};
use super::super::hcl::Block;
use super::super::instance::Instance;
use super::super::layout::Contents;
use super::absent::{self, MAX_ABSENT};
use super::expansion::Repeat;
use super::lifecycle::Lifecycle;
use super::providers::Providers;
use super::references::Stored;
use super::scope::{Evaluation, Site};
use super::{Code, Given, InCode, arguments};
use crate::document::Node;
use crate::formats::Context;
use crate::model::{Problem, Problems, Removal};

const NOT_ON_DISK: &str = "its code is not on disk, so only its state is compared, and its ignore_changes are not \
    known; run `terraform get` in the root module";

/// Tells each instance that we compare what its code says, and adds those that only the code has.
pub fn pair(contents: &mut Contents, given: &Given, context: &Context, problems: &mut Problems) {
    let addresses = addresses_in_code(&contents.instances, given.code);
    let OfState { in_code, mut absent, limit } = pair_state(contents, &addresses, given, context, problems);
    let is_spent = limit.is_some();
    if !is_spent && !absent.is_empty() {
        // With no state to stand on, what the data sources last gave is the best that there is.
        let stored = Stored::of(&addresses, &contents.instances).with_data_sources(&contents.data_sources);
        pair_absent(&mut absent, &Evaluation::new(given, stored), context, problems);
    }

    for (instance, mut in_code) in contents.instances.iter_mut().zip(in_code) {
        if let Some(in_code) = &mut in_code {
            if is_spent {
                in_code.written = None;
                in_code.is_incomplete = true;
            }
            if is_spent || !given.has_its_resources || contents.is_plan {
                in_code.removal = None;
            }
        }
        instance.in_code = in_code;
    }
    match limit {
        Some(limit) => problems.errors.push(context.problem(0, format!("{limit}, so only the state is compared"))),
        None => contents.instances.append(&mut absent),
    }
}

/// What the code says, given the state.
struct OfState<'a> {
    /// One for each of the state's instances. `None` for a type that is of no interest.
    in_code: Vec<Option<InCode>>,
    /// The instances that only the code has.
    absent: Vec<Instance<'a>>,
    /// The limit that the code passed, if any.
    limit: Option<String>,
}

fn pair_state<'a>(
    contents: &Contents<'a>,
    addresses: &[Address],
    given: &Given,
    context: &Context,
    problems: &mut Problems,
) -> OfState<'a> {
    let evaluation = Evaluation::new(given, Stored::of(addresses, &contents.instances));
    let mut pairing = Pairing { evaluation: &evaluation, providers: Providers::default(), context, problems };
    let mut in_code = Vec::with_capacity(addresses.len());
    for (address, instance) in addresses.iter().zip(&contents.instances) {
        in_code.push(Type::is_of_interest(&instance.type_name).then(|| pairing.of_instance(address, instance)));
    }
    count_those_of_one_block(&mut in_code);

    let mut absent = Vec::new();
    if !contents.is_plan {
        absent::find(&evaluation.root(), &mut absent);
    }
    let mut limit = evaluation.budget.exhausted().map(|limit| limit.to_string());
    if absent.len() > MAX_ABSENT {
        limit = Some(format!("the code has more than {MAX_ABSENT} resources that the state lacks"));
    }
    OfState { in_code, absent, limit }
}

fn pair_absent(absent: &mut [Instance], evaluation: &Evaluation, context: &Context, problems: &mut Problems) {
    let mut pairing = Pairing { evaluation, providers: Providers::default(), context, problems };
    for instance in absent {
        let address = Address::parse(&instance.address).unwrap_or_default();
        let is_imported = evaluation.given.code.moves.imports(&address);
        instance.in_code = Some(InCode { is_imported, ..pairing.of_instance(&address, instance) });
    }
}

fn count_those_of_one_block(all: &mut [Option<InCode>]) {
    let block = |one: &InCode| one.written.as_ref().and(one.at.as_ref()).map(|at| (at.file.clone(), at.line));
    let mut counts: HashMap<_, usize> = HashMap::new();
    for block in all.iter().flatten().filter_map(block) {
        *counts.entry(block).or_default() += 1;
    }
    for one in all.iter_mut().flatten() {
        one.shares_block_with = block(one).map_or(0, |block| counts[&block] - 1);
    }
}

/// Each instance's address once the code's moves are made. Terraform makes none to an address that is taken.
fn addresses_in_code(instances: &[Instance], code: &Code) -> Vec<Address> {
    let stored: Vec<Address> = instances.iter().map(|one| Address::parse(&one.address).unwrap_or_default()).collect();
    let taken: HashSet<&Address> = stored.iter().collect();
    let in_code = |address: &Address| {
        let moved = with_implied_move(code.moves.apply(address.clone()), code);
        let is_blocked = taken.contains(&moved) && code.moves.apply(moved.clone()) == moved;
        if is_blocked { address.clone() } else { moved }
    };
    stored.iter().map(in_code).collect()
}

/// A resource keeps its first instance when `count` is added or taken away.
fn with_implied_move(mut address: Address, code: &Code) -> Address {
    let repeat = code.block_at(&address).filter(|block| block.kind == "resource").map(Repeat::of);
    if let Some(last) = address.steps.last_mut() {
        match (repeat, &last.key) {
            (Some(Repeat::Count), Key::None) => last.key = Key::Index(0),
            (Some(Repeat::Once), Key::Index(0)) => last.key = Key::None,
            _ => {}
        }
    }
    address
}

struct Pairing<'e, 'a> {
    evaluation: &'e Evaluation<'a>,
    providers: Providers,
    context: &'e Context,
    problems: &'e mut Problems,
}

impl Pairing<'_, '_> {
    fn of_instance(&mut self, address: &Address, instance: &Instance) -> InCode {
        let mut site = self.evaluation.root();
        let mut in_code = self.begin(&instance.provider);
        for step in &address.steps {
            in_code.is_incomplete = site.module.called.is_incomplete;
            let Some(block) = site.block(&step.block) else { return self.not_in_code(in_code, address) };
            in_code.at = Some(block.at.clone());
            let Some(each) = site.expansion(&step.block, block).each(&step.key) else {
                if !step.is_module() {
                    in_code.lifecycle = self.lifecycle(&site, block, || instance.last_seen());
                }
                return self.not_in_code(in_code, address);
            };
            if !step.is_module() {
                return self.with_block(in_code, &site.within(each), block, || instance.last_seen());
            }
            match site.in_called(&step.block, each) {
                Some(inner) => site = inner,
                None => {
                    let module = [&site.module.called.path[..], std::slice::from_ref(&step.block)].concat().join(".");
                    self.problems.not_compared.push(self.context.not_rendered(module, NOT_ON_DISK.into()));
                    break;
                }
            }
        }
        in_code
    }

    fn begin(&mut self, provider: &str) -> InCode {
        InCode {
            at: None,
            written: None,
            provider: self.providers.get(self.evaluation, provider),
            lifecycle: Lifecycle::default(),
            removal: None,
            is_incomplete: false,
            shares_block_with: 0,
            is_imported: false,
        }
    }

    fn not_in_code(&self, mut in_code: InCode, address: &Address) -> InCode {
        if !in_code.is_incomplete && !self.evaluation.given.code.moves.forgets(address) {
            in_code.removal = Some(Removal::Destroy);
        }
        in_code
    }

    fn with_block(&mut self, mut in_code: InCode, site: &Site, block: &Block, last_seen: impl Fn() -> Node) -> InCode {
        in_code.written = Some(arguments::written(site, block));
        in_code.lifecycle = self.lifecycle(site, block, last_seen);
        in_code.removal = in_code.lifecycle.replacement.take();
        in_code
    }

    fn lifecycle(&mut self, site: &Site, block: &Block, last_seen: impl Fn() -> Node) -> Lifecycle {
        let mut lifecycle = Lifecycle::of(site, block, last_seen);
        let source = &self.context.source.name;
        let warnings = lifecycle.warnings.drain(..);
        self.problems.warnings.extend(warnings.map(|warning| Problem { source: Some(source.clone()), ..warning }));
        lifecycle
    }
}
