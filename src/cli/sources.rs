//! PATH arguments and `[[source]]` tables into named sources.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::options::input;
use crate::exclude::Exclusion;
use crate::formats::SourceInfo;
use crate::model::{Place, Str};
use crate::remote::cluster::Cluster;
use crate::remote::s3::Objects;
use crate::scan::{Origin, Source};

pub struct Listed {
    pub name: Option<Str>,
    pub path: PathBuf,
    pub place: Place,
    pub stack: Option<Str>,
    pub exclusions: Vec<Exclusion>,
}

impl Listed {
    pub fn at(path: PathBuf) -> Self {
        Self { name: None, path, place: Place::default(), stack: None, exclusions: Vec::new() }
    }

    /// The last part of a path, and the whole of a URL.
    fn short_name(&self) -> Str {
        let text = self.path.to_string_lossy();
        match std::path::absolute(&self.path).ok().as_deref().and_then(Path::file_name) {
            _ if text == "-" => "stdin".into(),
            Some(last) if !text.contains("://") => last.to_string_lossy().into(),
            _ => text.into(),
        }
    }

    fn origin(&self) -> Result<Origin> {
        Ok(match self.path.to_str().and_then(|path| path.split_once("://")) {
            Some(("s3", rest)) => {
                let (bucket, pattern) = rest.split_once('/').unwrap_or((rest, ""));
                ensure!(!bucket.contains('@'), "an s3:// URL takes no user or password; the AWS credentials are used");
                ensure!(
                    !bucket.is_empty() && !bucket.contains('*'),
                    "{} must name one bucket, as in s3://bucket/prefix*",
                    self.path.display()
                );
                Origin::S3(Objects { bucket: bucket.into(), pattern: pattern.into() })
            }
            Some(("k8s", context)) => Origin::Cluster(Cluster { context: context.into() }),
            Some((scheme, _)) => {
                bail!("declarations cannot be read from {scheme}://; give a file, a folder, s3:// or k8s://")
            }
            None => Origin::Files(input(&self.path)?),
        })
    }
}

/// A source that has no name takes the last part of its path, or the whole path where two would clash. Those that
/// name a stack come first, so that their files are not read again as bare paths.
pub fn named(mut listed: Vec<Listed>) -> Result<Vec<Source>> {
    let mut seen = HashSet::new();
    listed.retain(|one| seen.insert((one.name.clone(), one.path.clone())));
    listed.sort_by_key(|one| one.stack.is_none());
    let wished: Vec<Str> = listed.iter().map(|one| one.name.clone().unwrap_or_else(|| one.short_name())).collect();
    let (mut seen, mut taken) = (HashSet::new(), HashSet::new());
    let clashing: HashSet<&Str> = wished.iter().filter(|name| !seen.insert(*name)).collect();
    let source = |(one, wished): (Listed, &Str)| {
        let origin = one.origin()?;
        // A bare `web` must not clash with a stack of that name either.
        let whole = || {
            Str::from(
                if one.path == **wished { Path::new(".").join(&one.path) } else { one.path.clone() }.to_string_lossy(),
            )
        };
        let name = one.name.clone().unwrap_or_else(|| if clashing.contains(wished) { whole() } else { wished.clone() });
        ensure!(taken.insert(name.clone()), "two sources are named {name}; give each a name of its own");
        ensure!(
            one.stack.as_ref().is_none_or(|stack| !stack.is_empty() && !stack.contains('*')),
            "a template is for one stack; give its name, as in --stack web=web.yaml"
        );
        let info = Arc::new(SourceInfo { name, place: one.place, stack: one.stack });
        Ok(Source { info, origin, exclusions: one.exclusions })
    };
    listed.into_iter().zip(&wished).map(source).collect()
}
