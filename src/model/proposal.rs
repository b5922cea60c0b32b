//! A proposed change, as the formats read it: each declaration as it is and as it would be.

use std::sync::Arc;

use compact_str::format_compact;

use super::{ChangedField, Declaration, Effect, Entry, Fields, NotCompared, Str};

#[derive(Clone, Default)]
pub struct Proposal {
    pub edits: Vec<Edit>,
    pub managed: Vec<ManagedEdit>,
    /// The types that it changes and that no kind declares.
    pub not_compared: Vec<NotCompared>,
    /// How many plans it was read from, those that change nothing included.
    pub plans: usize,
}

impl Proposal {
    pub fn append(&mut self, mut more: Self) {
        self.edits.append(&mut more.edits);
        self.managed.append(&mut more.managed);
        self.not_compared.append(&mut more.not_compared);
        self.plans += more.plans;
    }
}

/// One declaration, on either side of a change. It is on at least one of them.
#[derive(Clone, Default)]
pub struct Edit {
    pub before: Option<Arc<Declaration>>,
    pub after: Option<Arc<Declaration>>,
    /// What the last apply left, where the tool has since seen something else.
    pub applied: Option<Arc<Declaration>>,
    /// The effect, where it does not follow from the fields.
    pub decided: Option<Decided>,
    /// The properties that are written otherwise, whether or not a field shows it.
    pub rewritten: Vec<Rewritten>,
}

impl Edit {
    /// The declaration that reports point at.
    pub fn newest(&self) -> &Arc<Declaration> {
        self.after.as_ref().or(self.before.as_ref()).expect("an edit has a declaration on one side")
    }

    /// The declaration that says best which live resource is meant.
    pub fn identifying(&self) -> &Arc<Declaration> {
        match &self.before {
            Some(before) if before.identity.id().is_some() || self.newest().identity.id().is_none() => before,
            _ => self.newest(),
        }
    }

    /// The fields that it would declare. One that was made from a secret until now may still hold it, and is withheld.
    pub fn newest_fields(&self) -> Fields {
        let mut fields = self.newest().fields.clone();
        for old in self.before.iter().flat_map(|before| before.fields.entries()) {
            if old.value.is_withheld() && fields.at(&old.path).is_some() {
                fields.insert(Entry::clone(old));
            }
        }
        fields
    }

    pub fn is_decided(&self, effect: Effect) -> bool {
        self.decided.as_ref().is_some_and(|decided| decided.effect == effect)
    }
}

#[derive(Clone)]
pub struct Decided {
    pub effect: Effect,
    pub basis: String,
    /// The properties that force a replacement.
    pub forced_by: Vec<Str>,
}

impl Decided {
    /// For the nodes of a node group in which these fields change, or may.
    pub fn of_roll(names: &str, is_certain: bool) -> Self {
        if is_certain {
            return Self::new(Effect::Roll, format!("every node is replaced, for a change to {names}"));
        }
        Self::new(
            Effect::MayReplace,
            format!("every node is replaced if {names} changes, which only the apply will tell"),
        )
    }

    pub fn new(effect: Effect, basis: impl Into<String>) -> Self {
        Self { effect, basis: basis.into(), forced_by: Vec::new() }
    }
}

/// A property, in its format's spelling. Its text is not kept, since nothing says whether that is a secret.
#[derive(Clone)]
pub struct Rewritten {
    pub name: Str,
    pub line: u32,
    /// Its values, where they are numbers.
    pub from: Option<f64>,
    pub to: Option<f64>,
    /// All of it is known only after the apply, as an output is.
    pub is_computed: bool,
}

/// A change to something that is no kind of ours and runs a group of its own, as an EKS node group does.
#[derive(Clone)]
pub struct ManagedEdit {
    /// It has no fields, and its kind is the group's.
    pub declaration: Arc<Declaration>,
    /// The group and its members have all of these.
    pub tags: Vec<(Str, Str)>,
    /// On the members.
    pub effect: Effect,
    /// The group has that effect too.
    pub may_remove_group: bool,
    pub basis: String,
    pub fields: Vec<ChangedField>,
    /// The launch template whose version is all that may change, so that the template's own change decides.
    pub follows_template: Option<Str>,
}

/// What a declaration says of how its tool changes the resource. Only a preview reads it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OnChange {
    /// Why the resource stays when its declaration goes.
    pub kept_because: Option<&'static str>,
    /// The old resource stays when a new one takes its place.
    pub is_kept_when_replaced: bool,
    /// Its members stay when it goes.
    pub leaves_members: bool,
    /// Its tool switches protection off before it destroys the resource.
    pub lifts_protection: bool,
    pub roll: Option<Roll>,
}

/// How a group's members are replaced when the group changes.
#[derive(Clone, Debug, PartialEq)]
pub struct Roll {
    /// Such as "instance refresh".
    pub by: &'static str,
    /// The properties of the group whose change starts it.
    pub triggers: Vec<Str>,
    /// `false` if the declaration may or may not ask for it.
    pub is_certain: bool,
    /// A member that is already what would be launched stays.
    pub skips_matching: bool,
}

const STAND_IN: &str = "(new ";

/// Text that stands for the id of a resource that is yet to be made, and equals no real one.
pub fn stand_in(owner: &str, address: &str) -> Str {
    format_compact!("{STAND_IN}{owner}/{address})")
}

pub fn is_stand_in(id: &str) -> bool {
    id.starts_with(STAND_IN)
}
