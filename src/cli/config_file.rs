//! Which config file is read, and what one that nobody named may set.

use crate::clouds::AlibabaSettings;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};

use super::config::Config;
use super::options::is_url;
use super::roots::TerraformTable;

const USUAL_NAME: &str = "fleetdrift.toml";

pub enum ConfigFile {
    /// By `--config` or FLEETDRIFT_CONFIG, so the user trusts it.
    Named(PathBuf),
    /// Found in the working folder, which may be a checkout of anyone's branch.
    Found,
}

impl ConfigFile {
    pub fn find() -> Option<Self> {
        Path::new(USUAL_NAME).is_file().then_some(Self::Found)
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::Named(path) => path,
            Self::Found => Path::new(USUAL_NAME),
        }
    }

    /// Refuses a file that the user did not name, if it sets anything that needs their trust.
    pub fn check_trust(&self, config: &Config) -> Result<()> {
        if let Self::Found = self {
            let settings = settings_that_need_trust(config);
            ensure!(
                settings.is_empty(),
                "./{USUAL_NAME} sets {}, which only a config that you name may set; \
                give --config {USUAL_NAME} if you trust it, or --no-config to do without it",
                settings.join(", ")
            );
        }
        Ok(())
    }
}

/// A setting needs trust if it chooses a credential or where one goes, reaches the network, opens the reports to
/// others, or writes or deletes beyond the folder.
fn settings_that_need_trust(config: &Config) -> Vec<&'static str> {
    // Every setting is named here, so that a new one does not compile until someone has decided on it.
    let Config {
        db,
        retention,
        max_db_size,
        listen,
        allowed_hosts,
        external_url,
        specs,
        profile,
        targets,
        alibaba: AlibabaSettings { profile: alibaba_profile, ecs_endpoint, ros_endpoint, sts_endpoint },
        terraform: TerraformTable { allow_addresses, allow_profiles, allow_roles },
        sources,
        schedule: _,
        spec_schedule: _,
        stacks: _,
        regions: _,
        shard: _,
        live: _,
        fail_on: _,
        scan: _,
        images: _,
        metrics: _,
        crossplane: _,
        cloudtrail: _,
        exclude: _,
        ignore: _,
    } = config;
    let settings = [
        ("a `db` outside its folder", db.as_deref().is_some_and(leaves_the_folder)),
        ("`retention`", retention.is_some()),
        ("`max_db_size`", max_db_size.is_some()),
        ("`listen`", listen.is_some()),
        ("`allowed_hosts`", !allowed_hosts.is_empty()),
        ("`external_url`", external_url.is_some()),
        ("a URL in `specs`", specs.iter().any(is_url)),
        ("`profile`", profile.is_some()),
        ("`[[target]]`", !targets.is_empty()),
        ("`alibaba.profile`", alibaba_profile.is_some()),
        ("`alibaba.ecs_endpoint`", ecs_endpoint.is_some()),
        ("`alibaba.ros_endpoint`", ros_endpoint.is_some()),
        ("`alibaba.sts_endpoint`", sts_endpoint.is_some()),
        ("`terraform.allow_addresses`", !allow_addresses.is_empty()),
        ("`terraform.allow_profiles`", !allow_profiles.is_empty()),
        ("`terraform.allow_roles`", !allow_roles.is_empty()),
        ("a URL as a source's `path`", sources.iter().any(|source| is_url(&source.path))),
    ];
    settings.into_iter().filter(|(_, is_set)| *is_set).map(|(name, _)| name).collect()
}

fn leaves_the_folder(path: &Path) -> bool {
    !path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}
