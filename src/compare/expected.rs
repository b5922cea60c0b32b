//! What is expected of one resource, field by field, and who asks for each value.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::model::{Entry, FindingKind, Path, Str, Value};

/// Where an expected value comes from. A later layer overrules an earlier one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layer {
    /// The instance that it was cloned from.
    Source,
    Template,
    /// A group's or fleet's own choice.
    Owner,
    Declaration,
}

/// How a live value must stand to an expected one.
#[derive(Clone, Debug, Default)]
pub enum Matching<'a> {
    /// As the field's row says.
    #[default]
    Usual,
    /// The same value, even where the row allows more.
    Exact,
    /// Each live member of a set is one of the expected ones.
    Among,
    /// A set has all the expected members, and besides them only these.
    Allowing(Vec<&'a Str>),
    /// The same records in the same order.
    InOrder,
    /// Each expected record is compared with a live one, field by field. Further live ones are no difference.
    OneByOne,
}

/// Why a difference would prove nothing, so that the field is unverified if it differs.
#[derive(Clone, Copy, Debug)]
pub enum Excuse {
    Any(&'static str),
    /// It excuses a value that looks edited, but not one that looks outdated.
    Drift(&'static str),
}

/// What is expected at one path.
#[derive(Clone, Debug)]
pub struct Want<'a> {
    /// Never empty. Only an owner's overrides give more than one.
    any_of: Vec<Cow<'a, Value>>,
    pub layer: Layer,
    /// The declaration's entry that asks for it: its own, or its reference to the template or source.
    pub asked_by: Option<&'a Entry>,
    pub matching: Matching<'a>,
    /// The kind of finding that a difference is, where that does not follow from how the resource was launched.
    pub differs_as: Option<FindingKind>,
    pub excuse: Option<Excuse>,
}

impl<'a> Want<'a> {
    pub fn new(value: Cow<'a, Value>, layer: Layer) -> Self {
        Self { any_of: vec![value], layer, asked_by: None, matching: Matching::Usual, differs_as: None, excuse: None }
    }

    /// The value of an entry of template data, of a source or of a declaration.
    pub fn of(entry: &'a Entry, layer: Layer) -> Self {
        let asked_by = if layer == Layer::Declaration { Some(entry) } else { None };
        Self { asked_by, ..Self::new(Cow::Borrowed(&entry.value), layer) }
    }

    pub fn unset(layer: Layer) -> Self {
        Self::new(Cow::Owned(Value::None), layer)
    }

    /// Any one of these will do. `None` if there is none.
    pub fn any_of(values: Vec<Cow<'a, Value>>, layer: Layer) -> Option<Self> {
        if values.is_empty() {
            return None;
        }
        Some(Self { any_of: values, ..Self::unset(layer) })
    }

    pub fn values(&self) -> &[Cow<'a, Value>] {
        &self.any_of
    }

    /// Its only value, or the first.
    pub fn value(&self) -> &Value {
        &self.any_of[0]
    }

    pub fn is_inherited(&self) -> bool {
        self.layer != Layer::Declaration
    }
}

/// By the paths at which the resource shows each value. To lay one layer over another, `append` it.
pub type Expected<'a> = BTreeMap<Path, Want<'a>>;
