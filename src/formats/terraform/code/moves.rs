//! `moved`, `removed` and `import`: what the code says of addresses that it does not share with the state.

use std::collections::{HashMap, HashSet};

use super::super::address::{Address, Key, block_name};
use super::super::hcl::{Block, Step};
use super::tree::{Called, literal_text};
use crate::document::Str;

/// One resource is moved at most so often, which also ends a cycle.
const MAX_CHAIN: usize = 100;

/// The names of an address's blocks, from the root.
type Blocks = Vec<Str>;

#[derive(Default)]
pub(super) struct Moves {
    by_origin: HashMap<Blocks, Vec<Move>>,
    /// The next apply leaves these running, and drops them from the state.
    forgotten: HashSet<Blocks>,
    imported: HashSet<Blocks>,
}

/// Both addresses start in the module that has the block.
struct Move {
    from: Address,
    to: Address,
}

impl Moves {
    pub fn of(calls: &[Called]) -> Self {
        let mut moves = Self::default();
        for called in calls {
            let from_root = |blocks: Blocks| [called.path.clone(), blocks].concat();
            for block in called.module.of_kind("moved") {
                if let (Some(from), Some(to)) = (address_in(block, "from"), address_in(block, "to")) {
                    moves.by_origin.entry(from_root(from.blocks())).or_default().push(Move { from, to });
                }
            }
            for block in called.module.of_kind("removed") {
                // OpenTofu forgets unless it is told to destroy, so only that is sure.
                let mut lifecycles = block.body.blocks_of("lifecycle");
                if !lifecycles.any(|lifecycle| literal_text(lifecycle, "destroy").as_deref() == Some("true")) {
                    moves.forgotten.extend(blocks_in(block, "from").map(from_root));
                }
            }
            for block in called.module.of_kind("import") {
                moves.imported.extend(blocks_in(block, "to").map(from_root));
            }
        }
        moves
    }

    /// Where the code has what the state has at this address.
    pub fn apply(&self, mut address: Address) -> Address {
        if self.by_origin.is_empty() {
            return address;
        }
        for _ in 0..MAX_CHAIN {
            match self.next(&address) {
                Some(moved) => address = moved,
                None => break,
            }
        }
        address
    }

    fn next(&self, address: &Address) -> Option<Address> {
        let blocks = address.blocks();
        (1..=blocks.len())
            .find_map(|end| self.by_origin.get(&blocks[..end])?.iter().find_map(|one| one.apply(address, end)))
    }

    pub fn forgets(&self, address: &Address) -> bool {
        let blocks = address.blocks();
        (1..=blocks.len()).any(|end| self.forgotten.contains(&blocks[..end]))
    }

    pub fn imports(&self, address: &Address) -> bool {
        self.imported.contains(&address.blocks())
    }
}

impl Move {
    /// `from` names the blocks of the address that come just before `end`.
    fn apply(&self, address: &Address, end: usize) -> Option<Address> {
        let start = end - self.from.steps.len();
        let (from_last, from_modules) = self.from.steps.split_last()?;
        let key = &address.steps[end - 1].key;
        let moves_every_instance = from_last.key == Key::None && self.to.steps.last()?.key == Key::None;
        if address.steps[start..end - 1] != *from_modules || !(moves_every_instance || *key == from_last.key) {
            return None;
        }
        let mut steps = [&address.steps[..start], &self.to.steps[..]].concat();
        if moves_every_instance {
            steps.last_mut()?.key = key.clone();
        }
        steps.extend_from_slice(&address.steps[end..]);
        Some(Address { steps })
    }
}

fn address_in(block: &Block, argument: &str) -> Option<Address> {
    let reference = block.body.argument(argument)?.expression.as_reference()?;
    Address::of_reference(&reference).map(|(address, _)| address)
}

/// For an address whose keys may be expressions.
fn blocks_in(block: &Block, argument: &str) -> Option<Blocks> {
    let reference = block.body.argument(argument)?.expression.as_reference()?;
    let mut names = vec![&reference.root];
    for step in &reference.steps {
        if let Step::Name(name) = step {
            names.push(name);
        }
    }
    Some(names.chunks_exact(2).map(|pair| block_name(pair[0], pair[1])).collect())
}
