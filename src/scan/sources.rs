//! Where declarations come from, and reading them all.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use futures::future::join_all;
use tokio::task::block_in_place;

use super::Scanner;
use crate::clouds::aws;
use crate::exclude::{Exclusion, is_excluded};
use crate::files::{File, Input};
use crate::formats::{self, Cache, FileKey, Listing, Loaded, SourceInfo};
use crate::model::{Problem, Provider};
use crate::remote::cluster::Cluster;
use crate::remote::s3::Objects;
use crate::store::Store;

#[derive(Clone)]
pub struct Source {
    pub info: Arc<SourceInfo>,
    pub origin: Origin,
    pub exclusions: Vec<Exclusion>,
}

#[derive(Clone)]
pub enum Origin {
    Files(Input),
    S3(Objects),
    Cluster(Cluster),
}

impl Origin {
    pub fn name(&self) -> Arc<str> {
        match self {
            Self::Files(input) => input.name(),
            Self::S3(objects) => objects.to_string().into(),
            Self::Cluster(cluster) => cluster.to_string().into(),
        }
    }
}

impl Scanner {
    /// Unless `online`, nothing that takes credentials is touched.
    pub(super) async fn load(&self, online: bool) -> Loaded {
        let mut cache = self.parsed.lock().await;
        let list = |source: &Source| {
            let (Source { info, origin, exclusions }, settings) = (source.clone(), &self.settings);
            let (known, path) = (cache.versions(&info.name), origin.name());
            async move {
                let fetch = async {
                    match &origin {
                        Origin::Files(input) => block_in_place(|| files_of(input, &exclusions)),
                        _ if !online => vec![Err(Problem::at(
                            &path,
                            0,
                            "takes credentials, which validate, spec impact and --live never load; save it to a file",
                        ))],
                        Origin::S3(objects) => {
                            let region = info.place.region.as_ref().or(settings
                                .regions
                                .iter()
                                .find(|region| {
                                    region.provider != Some(Provider::Alibaba) && region.name != super::ALL_REGIONS
                                })
                                .map(|region| &region.name));
                            objects
                                .fetch(
                                    &aws::settings(
                                        settings.profile.clone().map(aws::Profile::First),
                                        region.map(|region| region.as_str()),
                                    )
                                    .await,
                                    &known,
                                    &exclusions,
                                )
                                .await
                        }
                        Origin::Cluster(cluster) => cluster.fetch().await,
                    }
                };
                let late = |_| vec![Err(Problem::at(&path, 0, "was not read within scan.deadline"))];
                let mut files = tokio::time::timeout(settings.deadline, fetch).await.unwrap_or_else(late);
                if files.is_empty() && matches!(origin, Origin::S3(_)) {
                    files.push(Err(Problem::at(&path, 0, "matches no object")));
                }
                Listing { source: info, path, files }
            }
        };
        let listings = join_all(self.settings.sources.iter().map(list)).await;
        let mut loaded = block_in_place(|| formats::load(listings, &self.options, &mut cache));
        if let Some(store) = &self.store {
            fail_former_declarations(&mut loaded, &mut cache, store).await;
        }
        loaded
    }
}

fn files_of(input: &Input, exclusions: &[Exclusion]) -> Vec<Result<File, Problem>> {
    let folder = input.name();
    input.files_except(formats::EXTENSIONS, &|within, kind| is_excluded(exclusions, Path::new(&*folder), within, kind))
}

/// A file that is not recognised is someone else's, unless it declared something at the last scan.
async fn fail_former_declarations(loaded: &mut Loaded, cache: &mut Cache, store: &Store) {
    cache.never_declared.retain(|file| loaded.unrecognised.contains_key(file));
    if cache.never_declared.len() == loaded.unrecognised.len() {
        return;
    }
    let declaring = match declaring_files(store).await {
        Ok(declaring) => declaring,
        Err(error) => {
            loaded.problems.errors.push(Problem::new(format!("cannot read the database: {error}")));
            return;
        }
    };
    for (file, problem) in std::mem::take(&mut loaded.unrecognised) {
        if declaring.contains(&file) {
            loaded.problems.warnings.retain(|warning| warning.file != problem.file);
            loaded.add_error(problem);
        } else {
            cache.never_declared.insert(file);
        }
    }
    loaded.problems.sort();
}

async fn declaring_files(store: &Store) -> anyhow::Result<HashSet<FileKey>> {
    let mut files = HashSet::new();
    for scope in store.overview().await?.scopes {
        let claims = store.claims(&scope).await?;
        files.extend(
            claims.iter().map(|claim| (claim.declaration.at.source.clone(), claim.declaration.at.file.clone())),
        );
    }
    Ok(files)
}
