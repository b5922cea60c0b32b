//! Combines the flags with the config file into a scan's settings. A flag wins over the file.

use std::time::Duration;

use anyhow::Result;

use super::config::{CloudTrailTable, Config, ScanTable};
use super::ignore_rules::IgnoreRule;
use super::options::{self, ScanArgs};
use super::sources;
use super::targets::ParsedTarget;
use super::values::Parsed;
use crate::clouds::CloudSettings;
use crate::compare::{Rule, Rules};
use crate::scan::{Settings, Target};

impl ScanArgs {
    pub fn settings(self, config: Config) -> Result<Settings> {
        let defaults = Settings::default();
        let declared = sources::choose(&self, config.sources, config.stacks, &Parsed::all(config.exclude))?;
        let live = flags_or_file(self.cloud.live, config.live);
        let specs = flags_or_file(self.specs, config.specs);
        let mut targets: Vec<Target> = config.targets.into_iter().map(|ParsedTarget(target)| target).collect();
        if !self.cloud.regions.is_empty() {
            // --region holds for every target, in place of the target's own regions.
            for target in &mut targets {
                target.regions.clear();
            }
        }
        let provider_configs = config.crossplane.provider_configs.into_iter();
        let mut settings = Settings {
            sources: declared.sources,
            stacks: declared.deployed_stacks,
            live: live.iter().map(|path| options::input(path)).collect::<Result<_>>()?,
            regions: flags_or_file(self.cloud.regions, Parsed::all(config.regions)),
            targets,
            shard: self.cloud.shard.or(config.shard.map(Parsed::into_inner)).unwrap_or(defaults.shard),
            clouds: CloudSettings { profile: self.cloud.profile.or(config.profile), alibaba: config.alibaba },
            allowed_backends: config.terraform.into(),
            provider_configs: provider_configs.map(|(name, account)| (name, account.id)).collect(),
            specs: specs.iter().map(|spec| options::spec_source(spec)).collect::<Result<_>>()?,
            ignore: numbered(config.ignore),
            max_db_size: config.max_db_size.map(Parsed::into_inner),
            retention: config.retention.map(Duration::from),
            max_image_age: self.max_image_age.or(config.images.max_age.map(Parsed::into_inner)),
            deep: self.deep || config.scan.deep,
            ..defaults
        };
        config.scan.apply_limits(&mut settings);
        config.cloudtrail.apply(&mut settings);
        Ok(settings)
    }
}

impl ScanTable {
    fn apply_limits(self, settings: &mut Settings) {
        if let Some(concurrency) = self.concurrency {
            settings.concurrency = concurrency.get().into();
        }
        settings.attribute_budget = self.attribute_budget;
        if let Some(share) = self.rate_share {
            settings.rate_share = share.of_documented_rate;
        }
        if let Some(deadline) = self.deadline {
            settings.deadline = deadline.into();
        }
    }
}

impl CloudTrailTable {
    fn apply(self, settings: &mut Settings) {
        if self.enabled == Some(false) {
            settings.cloudtrail_retry = None;
        } else if let Some(retry) = self.retry {
            settings.cloudtrail_retry = Some(retry.into());
        }
    }
}

fn flags_or_file<T>(flags: Vec<T>, file: Vec<T>) -> Vec<T> {
    if flags.is_empty() { file } else { flags }
}

/// Messages name a rule by its place in the file, counting from 1.
fn numbered(rules: Vec<IgnoreRule>) -> Rules {
    rules.into_iter().zip(1..).map(|(IgnoreRule(rule), number)| Rule { number, ..rule }).collect()
}
