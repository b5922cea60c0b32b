//! Turns PATH arguments, `--stack` flags and `[[source]]` tables into named sources.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::config::SourceTable;
use super::options::{ScanArgs, input, is_url};
use super::values::Parsed;
use crate::exclude::Exclusion;
use crate::formats::{RootSettings, SourceInfo};
use crate::model::{Place, Str};
use crate::remote::cluster::Cluster;
use crate::remote::s3::Objects;
use crate::scan::{ALL_REGIONS, Origin, Source};

/// Where the declarations come from.
pub struct Chosen {
    pub sources: Vec<Source>,
    /// The names and patterns of stacks whose templates are to be read from the cloud.
    pub deployed_stacks: Vec<Str>,
}

/// A source as the user gave it, which may have no name yet.
struct GivenSource {
    name: Option<Str>,
    path: PathBuf,
    place: Place,
    stack: Option<Str>,
    exclusions: Vec<Exclusion>,
    roots: RootSettings,
}

/// Any PATH or `--stack` stands in place of all of the config's sources and stacks.
pub fn choose(
    args: &ScanArgs,
    config_sources: Vec<SourceTable>,
    config_stacks: Vec<Str>,
    config_exclusions: &[Exclusion],
) -> Result<Chosen> {
    let mut given = Vec::new();
    let mut deployed_stacks = Vec::new();
    if args.paths.is_empty() && args.stacks.is_empty() {
        given.extend(config_sources.into_iter().map(GivenSource::of_table));
        deployed_stacks = config_stacks;
    }
    for stack in &args.stacks {
        match stack.split_once('=') {
            Some((name, template)) => given.push(GivenSource::of_stack(name, template)),
            None => deployed_stacks.push(stack.into()),
        }
    }
    given.extend(args.paths.iter().cloned().map(GivenSource::of_path));
    for source in &mut given {
        // The last pattern that matches decides, so the more particular ones come later.
        source.exclusions = [config_exclusions, &source.exclusions, &args.exclude.exclusions].concat();
    }
    Ok(Chosen { sources: named(given)?, deployed_stacks })
}

/// A source that has no name takes the last part of its path, or the whole path where two would clash.
fn named(mut given: Vec<GivenSource>) -> Result<Vec<Source>> {
    let mut seen = HashSet::new();
    given.retain(|source| seen.insert((source.name.clone(), source.path.clone())));
    // Those that name a stack come first, so that their files are not read again as bare paths.
    given.sort_by_key(|source| source.stack.is_none());

    let clashing = repeated(given.iter().map(GivenSource::preferred_name));
    let mut taken = HashSet::new();
    let mut sources = Vec::new();
    for source in given {
        let origin = source.origin()?;
        let mut name = source.preferred_name();
        if source.name.is_none() && clashing.contains(&name) {
            name = source.long_name();
        }
        ensure!(taken.insert(name.clone()), "two sources are named {name}; give each a name of its own");
        if let Some(stack) = &source.stack
            && (stack.is_empty() || stack.contains('*'))
        {
            bail!("a template is for one stack; give its name, as in --stack web=web.yaml");
        }
        let info = Arc::new(SourceInfo { name, place: source.place, stack: source.stack, roots: source.roots });
        sources.push(Source { info, origin, exclusions: source.exclusions });
    }
    Ok(sources)
}

fn repeated(names: impl Iterator<Item = Str>) -> HashSet<Str> {
    let mut seen = HashSet::new();
    let mut repeated = HashSet::new();
    for name in names {
        if !seen.insert(name.clone()) {
            repeated.insert(name);
        }
    }
    repeated
}

impl GivenSource {
    fn of_path(path: PathBuf) -> Self {
        let roots = RootSettings::default();
        Self { name: None, path, place: Place::default(), stack: None, exclusions: Vec::new(), roots }
    }

    fn of_stack(name: &str, template: &str) -> Self {
        Self { name: Some(name.into()), stack: Some(name.into()), ..Self::of_path(template.into()) }
    }

    fn of_table(table: SourceTable) -> Self {
        let roots = table.root_settings();
        let account = table.account.map(|account| account.id);
        let region = table.region.map(|Parsed(region)| region.name).filter(|name| name != ALL_REGIONS);
        Self {
            name: table.name.or(table.stack.clone()),
            path: table.path,
            place: Place { account, region, ..Place::default() },
            stack: table.stack,
            exclusions: Parsed::all(table.exclude),
            roots,
        }
    }

    fn preferred_name(&self) -> Str {
        self.name.clone().unwrap_or_else(|| self.short_name())
    }

    /// The last part of a path, and the whole of a URL.
    fn short_name(&self) -> Str {
        let text = self.path.to_string_lossy();
        if text == "-" {
            return "stdin".into();
        }
        // Made absolute, so that `.` is named for its folder.
        if !is_url(&self.path)
            && let Ok(absolute) = std::path::absolute(&self.path)
            && let Some(last) = absolute.file_name()
        {
            return last.to_string_lossy().into();
        }
        text.into()
    }

    /// The whole path. A bare `web` becomes `./web`, so that it does not clash with a stack of that name.
    fn long_name(&self) -> Str {
        if self.path == Path::new(self.short_name().as_str()) {
            Path::new(".").join(&self.path).to_string_lossy().into()
        } else {
            self.path.to_string_lossy().into()
        }
    }

    fn origin(&self) -> Result<Origin> {
        let Some((scheme, rest)) = self.path.to_str().and_then(|path| path.split_once("://")) else {
            return Ok(Origin::Files(input(&self.path)?));
        };
        match scheme {
            "s3" => Ok(Origin::S3(s3_objects(rest)?)),
            "k8s" => Ok(Origin::Cluster(Cluster { context: rest.into() })),
            _ => bail!("declarations cannot be read from {scheme}://; give a file, a folder, s3:// or k8s://"),
        }
    }
}

/// `location` is what follows `s3://`.
fn s3_objects(location: &str) -> Result<Objects> {
    let (bucket, pattern) = location.split_once('/').unwrap_or((location, ""));
    if bucket.contains('@') {
        bail!("an s3:// URL takes no user or password; the AWS credentials are used");
    }
    if bucket.is_empty() || bucket.contains('*') {
        bail!("s3://{location} must name one bucket, as in s3://bucket/prefix*");
    }
    Ok(Objects { bucket: bucket.into(), pattern: pattern.into() })
}
