//! What to scan, and how.

use std::collections::BTreeMap;
use std::time::Duration;

use super::sources::Connectivity;
use super::{Region, Shard, Source, SpecSource, Target};
use crate::clouds::CloudSettings;
use crate::compare::Rules;
use crate::files::Input;
use crate::formats::Loaded;
use crate::model::{MaxAge, Str};
use crate::remote::backends::Allowed;
use crate::store::MaxSize;

#[derive(Clone)]
pub struct Settings {
    pub sources: Vec<Source>,
    /// Names and patterns of stacks whose deployed templates are wanted.
    pub stacks: Vec<Str>,
    /// Recorded answers, in place of the cloud.
    pub live: Vec<Input>,
    /// If empty, the regions that the declarations name.
    pub regions: Vec<Region>,
    /// A provider that has none is scanned with its usual credentials.
    pub targets: Vec<Target>,
    pub shard: Shard,
    /// How many scopes are read at once. One region takes at most half of them.
    pub concurrency: usize,
    /// How long a plan waits for the last few targets, once the others have answered; `None` until the deadline.
    pub patience: Option<Duration>,
    pub clouds: CloudSettings,
    pub allowed_backends: Allowed,
    pub provider_configs: BTreeMap<Str, Str>,
    pub specs: Vec<SpecSource>,
    pub ignore: Rules,
    pub deep: bool,
    /// `None` for no limit.
    pub max_image_age: Option<MaxAge>,
    /// How many per-instance calls one scan of one scope may make, unless `deep`; `None` for all that it needs.
    pub attribute_budget: Option<usize>,
    pub rate_share: f64,
    /// How long one source, one target or, unless `deep`, one scope may take to read.
    pub deadline: Duration,
    /// When to look in CloudTrail again after a finding opens; `None` for not at all.
    pub cloudtrail_retry: Option<Duration>,
    /// How long the past is kept; `None` for ever.
    pub retention: Option<Duration>,
    /// `None` if the config gives none, which for a single scan means no limit.
    pub max_db_size: Option<MaxSize>,
    pub keep_user_data: bool,
    /// Give each scope's report its roster, even with no database.
    pub keep_roster: bool,
    /// Keep declarations as they are written, even with no specification in `specs`.
    pub keep_bodies: bool,
    /// The sources hold a change that is proposed.
    pub previews: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            sources: Vec::new(),
            stacks: Vec::new(),
            live: Vec::new(),
            regions: Vec::new(),
            targets: Vec::new(),
            shard: Shard::ONLY,
            concurrency: 32,
            patience: None,
            clouds: CloudSettings::default(),
            allowed_backends: Allowed::default(),
            provider_configs: BTreeMap::new(),
            specs: Vec::new(),
            ignore: Rules::default(),
            deep: false,
            max_image_age: None,
            attribute_budget: None,
            rate_share: 0.5,
            deadline: Duration::from_secs(600),
            cloudtrail_retry: Some(Duration::from_mins(5)),
            retention: None,
            max_db_size: None,
            keep_user_data: false,
            keep_roster: false,
            keep_bodies: false,
            previews: false,
        }
    }
}

impl Settings {
    /// A scan of recordings touches nothing that takes credentials.
    pub(super) fn connectivity(&self) -> Connectivity {
        if self.live.is_empty() { Connectivity::Online } else { Connectivity::Offline }
    }

    /// Whether a scan reads stacks.
    pub(super) fn has_stacks(&self, loaded: &Loaded) -> bool {
        !loaded.templates.is_empty() || !self.stacks.is_empty()
    }
}
