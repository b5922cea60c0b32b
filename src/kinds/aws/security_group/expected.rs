//! Which rules a group should have, by all the declarations that speak of it, and which it should not have.

use std::borrow::Cow;
use std::collections::HashSet;

use super::NAME;
use super::rule::{DEFAULT_EGRESS, Direction, OUTBOUND, Rule};
use super::written::allowed;
use crate::compare::declared::is_seeded;
use crate::compare::{Excuse, Expected, Layer, Target, Want};
use crate::model::{Declaration, Entry, Format, Path, Removal, ResourceKind, Str, Value, within};

const MAY_BE_AN_ECHO: &str =
    "the state last saw it, and it may have been a standalone rule that is now removed; give the code to be sure";
const MAY_BE_UNREAD: &str =
    "it may be declared in a file or state that cannot be read, or in a chart or overlay that is not rendered";
const MAY_BE_PARTLY_UNKNOWN: &str = "it may be a declared rule that is not known in full";
const MAY_BE_UNBOUND: &str = "a standalone rule declares it, and which group that is for is not known";
const MAY_BE_OF_AN_UNCLEAR_RULE: &str = "it may belong to a standalone rule that cannot be compared just now";

/// The rules of one direction, for one declaration of a group or of a standalone rule.
pub struct Rules<'t, 'a> {
    target: &'t Target<'a>,
    declaration: &'a Declaration,
    direction: &'static Direction,
}

impl<'t, 'a> Rules<'t, 'a> {
    pub fn new(target: &'t Target<'a>, declaration: &'a Declaration, direction: &'static Direction) -> Self {
        Self { target, declaration, direction }
    }

    /// A standalone rule answers only for itself. The group's own declaration answers for every other rule.
    pub fn expect(&self, expected: &mut Expected<'a>) {
        if !self.declaration.policy.contributes {
            self.expect_of_group(expected);
        } else if is_to_be_destroyed(self.declaration) {
            self.forbid_own(expected);
        } else {
            for entry in self.declaration.fields.each(self.direction.rule) {
                self.expect_rule(entry, self.live_key(entry), None, expected);
            }
        }
    }

    /// For a standalone rule that is in the state, and no longer in the code.
    fn forbid_own(&self, expected: &mut Expected<'a>) {
        let all = self.target.context.declarations_of(self.target.kind, &self.target.id);
        for entry in self.declaration.fields.each(self.direction.rule) {
            let is_wanted =
                all.iter().any(|other| !is_to_be_destroyed(other) && other.fields.at(&entry.path).is_some());
            if !is_wanted {
                expected.insert(Path::new(self.direction.rule, &self.live_key(entry)), Want::unset(Layer::Declaration));
            }
        }
    }

    fn live_keys(&self, declarations: &[&Declaration]) -> HashSet<Str> {
        let entries = declarations.iter().flat_map(|one| one.fields.each(self.direction.rule));
        entries.map(|entry| self.live_key(entry)).collect()
    }

    fn expect_of_group(&self, expected: &mut Expected<'a>) {
        let (leaving, mut standalone): (Vec<&Declaration>, Vec<&Declaration>) =
            self.target.contributions().partition(|other| is_to_be_destroyed(other));
        let mut accounted_for = self.live_keys(&standalone);
        let has_standalone_rules = !accounted_for.is_empty();

        let excuse = self.excuse_for_absence(&standalone);
        for entry in self.declaration.fields.each(self.direction.rule) {
            let key = self.live_key(entry);
            if accounted_for.insert(key.clone()) {
                self.expect_rule(entry, key, excuse, expected);
            }
        }
        if self.keeps_default_egress() {
            // Whether a standalone rule removes the default depends on how it was deployed.
            if !has_standalone_rules {
                let want = Want::new(Cow::Owned(allowed()), Layer::Declaration);
                expected.insert(Path::new(self.direction.rule, DEFAULT_EGRESS[0]), want);
            }
            accounted_for.extend(DEFAULT_EGRESS.map(Str::from));
        }

        accounted_for.extend(self.live_keys(&leaving));
        standalone.push(self.declaration);
        self.forbid_others(&accounted_for, &Doubts::of(&standalone, self.direction), expected);
    }

    fn expect_rule(&self, entry: &'a Entry, key: Str, excuse: Option<Excuse>, expected: &mut Expected<'a>) {
        let mut want = Want::of(entry, Layer::Declaration);
        want.excuse = excuse;
        expected.insert(Path::new(self.direction.rule, &key), want);

        if entry.value == allowed() && self.target.live.entry(self.direction.rule, &key).is_some() {
            let want = match self.declaration.fields.entry(self.direction.description, &entry.path.key) {
                Some(description) => Want::of(description, Layer::Declaration),
                None => {
                    let mut unset = Want::unset(Layer::Declaration);
                    unset.asked_by = Some(entry);
                    unset
                }
            };
            expected.insert(Path::new(self.direction.description, &key), want);
        }
    }

    /// A declared rule's key as the live group has it. EC2 gives the id of a peer that was declared by name.
    fn live_key(&self, declared: &Entry) -> Str {
        let rule = Rule::of_key(&declared.path.key);
        if rule.names_its_peer() {
            for live in self.target.live.each(self.direction.rule) {
                let live_rule = Rule::of_key(&live.path.key);
                if (Rule { peer: rule.peer, ..live_rule }) == rule && self.may_be_called(live, rule.peer) {
                    return live.path.key.clone();
                }
            }
        }
        declared.path.key.clone()
    }

    /// Whether the peer of a live rule has this name. The name of another account's group cannot be seen.
    fn may_be_called(&self, live: &Entry, name: &str) -> bool {
        match peer_name(self.target, &live.path) {
            Some(live_name) => live_name.eq_ignore_ascii_case(name),
            None => self.target.live.entry(self.direction.peer_account, &live.path.key).is_some(),
        }
    }

    /// A state copies its standalone rules into their group, and keeps the copy of a removed one until the next refresh.
    fn excuse_for_absence(&self, standalone: &[&Declaration]) -> Option<Excuse> {
        let own = self.declaration;
        let is_in_same_state =
            |other: &&Declaration| other.at.source == own.at.source && other.at.read_from() == own.at.read_from();
        let is_echo = own.policy.echoed_lists.iter().any(|list| list == self.direction.name);
        if is_echo && standalone.iter().any(is_in_same_state) { Some(Excuse::Any(MAY_BE_AN_ECHO)) } else { None }
    }

    /// CloudFormation leaves a new group's egress as it is, unless the template has some. The other tools revoke it.
    fn keeps_default_egress(&self) -> bool {
        let own = self.declaration;
        self.direction == OUTBOUND
            && own.at.format == Format::CloudFormation
            && own.fields.each(self.direction.rule).is_empty()
            && !has_gap(own, self.direction)
    }

    fn forbid_others(&self, accounted_for: &HashSet<Str>, doubts: &Doubts, expected: &mut Expected<'a>) {
        for live in self.target.live.each(self.direction.rule) {
            if accounted_for.contains(&live.path.key) || is_seeded(self.declaration, &live.path) {
                continue;
            }
            let mut want = Want::unset(Layer::Declaration);
            want.excuse = self.why_it_may_be_declared(&live.path, doubts).map(Excuse::Any);
            expected.insert(live.path.clone(), want);
        }
    }

    fn why_it_may_be_declared(&self, path: &Path, doubts: &Doubts) -> Option<&'static str> {
        let context = self.target.context;
        let mut keys = Rule::of_key(&path.key).partly_unknown_keys();
        if keys.iter().any(|key| doubts.partly_unknown.contains(key)) {
            return Some(MAY_BE_PARTLY_UNKNOWN);
        }
        keys.push(path.key.clone());
        if keys.iter().any(|key| context.may_be_contributed(&Path::new(path.field, key))) {
            return Some(MAY_BE_UNBOUND);
        }
        if context.circumstances.sources_broken {
            return Some(MAY_BE_UNREAD);
        }
        doubts.about_any_rule
    }
}

/// What the declarations of a group may want, beyond the rules that they are known to.
#[derive(Default)]
struct Doubts<'a> {
    partly_unknown: HashSet<&'a Str>,
    about_any_rule: Option<&'static str>,
}

impl<'a> Doubts<'a> {
    fn of(declarations: &[&'a Declaration], direction: &Direction) -> Self {
        let mut doubts = Self::default();
        for declaration in declarations {
            let policy = &declaration.policy;
            let says_nothing_known = declaration.fields.entries().is_empty() && !declaration.gaps.is_empty();
            if policy.contributes && (policy.busy.is_some() || says_nothing_known) {
                doubts.about_any_rule = Some(MAY_BE_OF_AN_UNCLEAR_RULE);
            }
            // What a state's code leaves unknown has been filled in from the state.
            if policy.last_seen {
                continue;
            }
            if has_gap(declaration, direction) {
                doubts.about_any_rule = Some(MAY_BE_PARTLY_UNKNOWN);
            }
            for entry in declaration.fields.each(direction.rule) {
                if matches!(entry.value, Value::Unknown(_)) {
                    doubts.partly_unknown.insert(&entry.path.key);
                }
            }
        }
        doubts
    }
}

pub fn is_to_be_destroyed(declaration: &Declaration) -> bool {
    declaration.policy.removal == Some(Removal::Destroy)
}

fn has_gap(declaration: &Declaration, direction: &Direction) -> bool {
    declaration.gaps.iter().any(|gap| within(direction.name, gap.extent()))
}

/// The name of the group that is a live rule's peer, if that is a group in this scope.
pub fn peer_name<'a>(target: &Target<'a>, rule: &Path) -> Option<&'a str> {
    target.context.estate.get(ResourceKind::SecurityGroup, Rule::of_key(&rule.key).peer)?.text(NAME)
}
