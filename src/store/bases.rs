//! Chooses whether a new body is stored whole, or as a patch, and on which base.
//!
//! A base is always a whole body, so reading never follows a chain. The bodies of one family, such as the members of one
//! group, are likely to be alike.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use sqlx::SqliteConnection;

use super::hash::Hash;
use super::patch::Base;

/// How many of its newest bases a family tries.
const BASES_PER_FAMILY: usize = 3;
/// A patch is taken to grow by at least this many bytes with each change of its record.
const LEAST_GROWTH: usize = 128;
/// Two bodies of a family can differ by this many bytes of patch through mere chance, as by their subnets.
const CHANCE_SAVING: usize = 64;
/// A family's base is taken to serve this many generations of its bodies.
const GENERATIONS_PER_BASE: usize = 4;

/// How a key's current record is stored.
#[derive(Clone, Copy)]
pub struct Predecessor {
    pub base: Hash,
    pub patch_bytes: usize,
}

pub struct NewBody<'a> {
    pub family: &'a str,
    pub predecessor: Option<Predecessor>,
    pub text: Vec<u8>,
    pub hash: Hash,
}

pub struct Patched {
    pub base: Hash,
    pub patch: Vec<u8>,
}

#[derive(Default)]
struct Family {
    size: usize,
    /// Newest first.
    bases: Vec<Hash>,
    /// How many of its bodies have been patched in this write.
    patched: usize,
}

/// The bases of one series, during one write of it.
#[derive(Default)]
pub struct Bases<'a> {
    families: HashMap<&'a str, Family>,
    /// Of any family.
    newest: Option<Hash>,
    loaded: HashMap<Hash, Base>,
    /// The body before the one that is being stored. A family's come one after another.
    previous: Vec<u8>,
}

impl<'a> Bases<'a> {
    pub fn count_in(&mut self, family: &'a str) {
        self.families.entry(family).or_default().size += 1;
    }

    /// Notes that a record of the family is stored on this base. The oldest records must come first.
    pub fn note(&mut self, family: &'a str, base: Hash) {
        let bases = &mut self.families.entry(family).or_default().bases;
        bases.retain(|other| *other != base);
        bases.insert(0, base);
        bases.truncate(BASES_PER_FAMILY);
        self.newest = Some(base);
    }

    /// Reads the bases that these bodies may be stored on, and lets go of the others.
    pub async fn load(&mut self, db: &mut SqliteConnection, bodies: Vec<&NewBody<'a>>) -> Result<()> {
        let mut wanted = HashSet::new();
        for body in bodies {
            wanted.extend(body.predecessor.map(|predecessor| predecessor.base));
            wanted.extend(self.of_neighbours(body.family));
        }
        self.loaded.retain(|hash, _| wanted.remove(hash));
        if wanted.is_empty() {
            return Ok(());
        }
        let query = "SELECT hash, base FROM contents WHERE hash IN (SELECT unhex(value) FROM json_each(?))";
        let rows: Vec<(Vec<u8>, String)> = sqlx::query_as(query).bind(Hash::json_list(wanted)?).fetch_all(db).await?;
        for (hash, text) in rows {
            self.loaded.insert(hash.try_into()?, Base::new(text.into()));
        }
        Ok(())
    }

    /// `None` if the body is to be stored whole. It is then the newest base of its family.
    pub fn patch(&mut self, body: &NewBody<'a>) -> Option<Patched> {
        let patched = self.on_predecessor(body).or_else(|| self.on_neighbour(body));
        if patched.is_none() {
            self.loaded.insert(body.hash, Base::new(body.text.clone()));
            self.note(body.family, body.hash);
        }
        patched.filter(|patched| patched.base != body.hash)
    }

    fn of_neighbours(&self, family: &str) -> impl Iterator<Item = Hash> {
        let of_family = self.families.get(family).into_iter().flat_map(|family| &family.bases);
        of_family.copied().chain(self.newest)
    }

    fn on_predecessor(&self, body: &NewBody) -> Option<Patched> {
        let Predecessor { base, patch_bytes } = body.predecessor?;
        let patch = self.loaded.get(&base)?.patch_to(&body.text);
        let growth = patch.len().saturating_sub(patch_bytes);
        if is_worthwhile(&patch, &body.text, growth) { Some(Patched { base, patch }) } else { None }
    }

    fn on_neighbour(&mut self, body: &NewBody<'a>) -> Option<Patched> {
        let patched = self.of_neighbours(body.family).find_map(|base| {
            let patch = self.loaded.get(&base)?.patch_to(&body.text);
            if is_worthwhile(&patch, &body.text, 0) { Some(Patched { base, patch }) } else { None }
        })?;
        if self.has_outgrown(body, &patched.patch) {
            return None;
        }
        self.note(body.family, patched.base);
        Some(patched)
    }

    /// Whether a base from among the family's new bodies would save more than it costs, as after a change of template.
    /// This takes a second patch, so it is tried only on the family's second new body, its fourth, and so on.
    fn has_outgrown(&mut self, body: &NewBody<'a>, patch: &[u8]) -> bool {
        let family = self.families.entry(body.family).or_default();
        family.patched += 1;
        let previous = std::mem::take(&mut self.previous);
        if (family.patched + 1).is_power_of_two() {
            self.previous = body.text.clone();
        }
        if family.patched == 1 || !family.patched.is_power_of_two() || patch.len() <= CHANCE_SAVING {
            return false;
        }
        let saving = patch.len().saturating_sub(Base::new(previous).patch_to(&body.text).len());
        saving > CHANCE_SAVING && saving * family.size * GENERATIONS_PER_BASE > body.text.len()
    }
}

/// A patch that grows with each change has cost `length² / (2 × growth)` bytes in all. It gives way to a new base once
/// that is more than the base would cost.
fn is_worthwhile(patch: &[u8], text: &[u8], growth: usize) -> bool {
    let spent = patch.len() * patch.len() / (2 * growth.max(LEAST_GROWTH));
    patch.len() < text.len() / 2 && spent < text.len()
}
