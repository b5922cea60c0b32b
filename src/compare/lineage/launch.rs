//! What an instance was launched with.

use crate::compare::{Expected, Layer, Want};
use crate::model::{Column, Path, Value};

/// An instance keeps the value when its template drops the field, and a new instance would not have it.
pub const STAYS_WHEN_DROPPED: Column = Column("stays when dropped");
/// A flag that is off unless the template says otherwise.
pub const OFF_BY_DEFAULT: Column = Column("off by default");
/// Tags that are given to the instance, its volumes and so on at launch.
pub const TAGS_AT_LAUNCH: Column = Column("tags at launch");

/// How far back an instance's launch can be traced.
pub enum Launch<'a> {
    /// Only what is expected now counts.
    Irrelevant,
    Known(Expected<'a>),
    /// Its version is gone, or it has none.
    Lost,
    /// Its version may exist, but could not be read.
    Unread,
}

impl<'a> Launch<'a> {
    pub fn gave(&self, path: &Path) -> Option<&Want<'a>> {
        match self {
            Self::Known(launched) => launched.get(path),
            Self::Irrelevant | Self::Lost | Self::Unread => None,
        }
    }

    /// What the instance started with, if that is known.
    pub fn value_at(&self, path: &Path) -> Option<&Value> {
        let Self::Known(launched) = self else { return None };
        match launched.get(path).map(Want::value) {
            Some(Value::Unknown(_)) => None,
            Some(value) => Some(value),
            None if path.field.has(OFF_BY_DEFAULT) => Some(&Value::Flag(false)),
            None if path.field.optional => Some(&Value::None),
            // The version left it to a default that is not known.
            None => None,
        }
    }

    /// Expects the fields that the template has dropped since the launch to be unset, where that makes a difference.
    pub fn expect_dropped_fields(&self, today: &mut Expected) {
        let Self::Known(launched) = self else { return };
        for path in launched.keys().filter(|path| path.field.has(STAYS_WHEN_DROPPED)) {
            today.entry(path.clone()).or_insert(Want::unset(Layer::Template));
        }
    }

    /// The value at launch, where the live one was not read and today's version has another.
    pub fn stand_in(&self, path: &Path, today: &Want, live: &Value) -> Option<&Value> {
        let is_unread = matches!(live, Value::Unknown(_));
        if today.layer != Layer::Template || today.differs_as.is_some() || !is_unread {
            return None;
        }
        let launched = self.value_at(path)?;
        let is_wanted_known = !matches!(today.value(), Value::Unknown(_));
        if is_wanted_known && !today.value().same(launched, path.field.kind) { Some(launched) } else { None }
    }
}
