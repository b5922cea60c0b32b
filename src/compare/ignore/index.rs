//! Finds the rules that could match a finding, without trying each of them.
//!
//! A pattern matches only a text that contains each of the pattern's pieces between stars. Each rule is filed under
//! one of its pieces: the one that it shares with the fewest other rules.

use std::collections::{BTreeSet, HashMap};

use super::{Pattern, Rule, odd_values};
use crate::model::{Difference, Finding, FindingKind, Glob};

/// What a pattern is matched against. The earlier ones tend to tell findings apart better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Part {
    Id,
    Address,
    Owner,
    Source,
    TagValue,
    TagKey,
    Value,
    Field,
    Account,
    Region,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Piece {
    part: Part,
    text: String,
}

/// The rules that are filed under the pieces of one part. A rule is given by its position.
#[derive(Clone, Default)]
struct Filed {
    by_piece: HashMap<String, Vec<usize>>,
    piece_lengths: BTreeSet<usize>,
}

#[derive(Clone, Default)]
pub struct Index {
    parts: HashMap<Part, Filed>,
    /// The rules that have no piece, such as one with only a kind.
    unfiled: Vec<usize>,
}

impl Index {
    pub fn of(rules: &[Rule]) -> Self {
        let pieces: Vec<Vec<Piece>> = rules.iter().map(pieces).collect();
        let mut uses: HashMap<&Piece, usize> = HashMap::new();
        for piece in pieces.iter().flatten() {
            *uses.entry(piece).or_default() += 1;
        }
        let mut index = Self::default();
        for (position, of_rule) in pieces.iter().enumerate() {
            let Some(rarest) = of_rule.iter().min_by_key(|piece| (uses[piece], piece.part)) else {
                index.unfiled.push(position);
                continue;
            };
            let filed = index.parts.entry(rarest.part).or_default();
            filed.piece_lengths.insert(rarest.text.len());
            filed.by_piece.entry(rarest.text.clone()).or_default().push(position);
        }
        index
    }

    /// The rules that could match the finding, but for those that [`Self::for_difference`] gives. They are in order.
    pub fn for_finding(&self, finding: &Finding) -> Vec<usize> {
        let subject = &finding.subject;
        let mut found = BTreeSet::from_iter(self.unfiled.iter().copied());
        let mut look_in = |part, text: &str| self.find(part, text, &mut found);
        look_in(Part::Id, &finding.id);
        look_in(Part::Account, &subject.resource.scope.account);
        look_in(Part::Region, &subject.resource.scope.region);
        if let Some(id) = &subject.resource.id {
            look_in(Part::Id, id);
        }
        if let Some(declared) = &subject.declared {
            look_in(Part::Address, &declared.address);
            look_in(Part::Source, &declared.source);
        }
        if let Some(owner) = &subject.owner {
            look_in(Part::Owner, &owner.name);
        }
        for (key, value) in &finding.tags {
            look_in(Part::TagKey, key);
            look_in(Part::TagValue, value);
        }
        found.into_iter().collect()
    }

    /// The rules that are filed under a field or a value, and could match this difference.
    pub fn for_difference(&self, difference: &Difference, kind: FindingKind) -> Vec<usize> {
        let mut found = BTreeSet::new();
        self.find(Part::Field, &difference.field, &mut found);
        if self.parts.contains_key(&Part::Value) {
            for value in odd_values(difference, kind) {
                self.find(Part::Value, &value, &mut found);
            }
        }
        found.into_iter().collect()
    }

    fn find(&self, part: Part, text: &str, found: &mut BTreeSet<usize>) {
        let Some(filed) = self.parts.get(&part) else { return };
        for length in filed.piece_lengths.range(..=text.len()) {
            for piece in (0..=text.len() - length).filter_map(|start| text.get(start..start + length)) {
                found.extend(filed.by_piece.get(piece).into_iter().flatten());
            }
        }
    }
}

fn pieces(rule: &Rule) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for (part, glob) in [
        (Part::Id, &rule.id),
        (Part::Address, &rule.address),
        (Part::Owner, &rule.owner),
        (Part::Source, &rule.source),
        (Part::Field, &rule.field),
        (Part::Account, &rule.account),
        (Part::Region, &rule.region),
    ] {
        if let Some(glob) = glob {
            pieces.extend(pieces_of(part, glob));
        }
    }
    for (key, value) in &rule.tags {
        pieces.extend(pieces_of(Part::TagKey, key));
        pieces.extend(pieces_of(Part::TagValue, value));
    }
    match &rule.value {
        Some(Pattern::Glob(glob)) => pieces.extend(pieces_of(Part::Value, glob)),
        Some(Pattern::Exact(text)) => pieces.push(Piece { part: Part::Value, text: text.clone() }),
        None => {}
    }
    pieces.retain(|piece| !piece.text.is_empty());
    pieces
}

fn pieces_of(part: Part, glob: &Glob) -> Vec<Piece> {
    // `Glob` takes the character 0 for any one character.
    glob.to_string().split(['*', '\0']).map(|text| Piece { part, text: text.into() }).collect()
}
