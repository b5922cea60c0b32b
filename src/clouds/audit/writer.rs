//! One row of a kind's table of the calls that change it.

use super::{Effect, Fit, Write};
use crate::model::Str;

#[derive(Clone, Copy)]
pub struct Writer {
    pub call: &'static str,
    pub(super) does: Does,
    pub(super) evidence: Evidence,
    pub(super) leaves: Leaves,
    /// The ids that the call is made on, where those are not the resource's own.
    pub(super) through: Option<fn(&Effect) -> Vec<Str>>,
    pub(super) is_also_by_name: bool,
    /// The best that it can fit.
    pub(super) at_best: Fit,
}

#[derive(Clone, Copy)]
pub(super) enum Does {
    Create,
    Remove,
    /// Fields, blocks or lists, named without their keys.
    Set(&'static [&'static str]),
}

/// What a request must hold. A parameter's path is dotted, has no list keys, and is matched whatever its case.
#[derive(Clone, Copy)]
pub enum Evidence {
    /// The call's name says it all.
    Name,
    /// This parameter, with the values that a field, block or list of the resource now has. It need not be the one that
    /// differs.
    Holds {
        parameter: &'static str,
        block: &'static str,
    },
    /// This parameter, with the value that the field now has.
    Gives(&'static str),
    /// As `Gives`, for the parameter that is named as the field is, without this start.
    GivesFieldAfter(&'static str),
    /// This parameter, or this member of the response, has the key of the field's first list.
    NamesItem(&'static str),
    /// This list or map has the field's tag or label, with the value that it now has.
    ListsKey(&'static str),
    Judged(fn(&Write, &Effect) -> Fit),
}

/// What a field can be after a call.
#[derive(Clone, Copy)]
pub enum Leaves {
    Anything,
    Set,
    Unset,
    OneOf(&'static [&'static str]),
}

const fn writer(call: &'static str, does: Does, evidence: Evidence) -> Writer {
    Writer { call, does, evidence, leaves: Leaves::Anything, through: None, is_also_by_name: false, at_best: Fit::Sure }
}

pub const fn creates(call: &'static str) -> Writer {
    writer(call, Does::Create, Evidence::Name)
}

pub const fn removes(call: &'static str) -> Writer {
    writer(call, Does::Remove, Evidence::Name)
}

pub const fn sets(call: &'static str, fields: &'static [&'static str], evidence: Evidence) -> Writer {
    writer(call, Does::Set(fields), evidence)
}

impl Writer {
    pub const fn when(self, evidence: Evidence) -> Self {
        Self { evidence, ..self }
    }

    pub const fn leaving(self, leaves: Leaves) -> Self {
        Self { leaves, ..self }
    }

    pub const fn through(self, ids: fn(&Effect) -> Vec<Str>) -> Self {
        Self { through: Some(ids), ..self }
    }

    /// The log may not file the call under its resource, so it is also looked up by its name.
    pub const fn also_by_name(self) -> Self {
        Self { is_also_by_name: true, ..self }
    }

    /// The call can change the field as a side effect, and its record does not say whether it did.
    pub const fn possibly(self) -> Self {
        Self { at_best: Fit::Possible, ..self }
    }

    /// The fields, blocks and lists that it sets.
    pub fn fields(&self) -> &'static [&'static str] {
        match self.does {
            Does::Set(fields) => fields,
            Does::Create | Does::Remove => &[],
        }
    }
}
