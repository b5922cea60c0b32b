//! Where declarations come from, and reading them all.

use std::sync::Arc;

use futures::future::join_all;
use tokio::task::block_in_place;

use super::Scanner;
use crate::declared::{self, Listing, Loaded, SourceInfo};
use crate::files::Input;
use crate::live::aws;
use crate::model::{Problem, Provider};
use crate::remote::cluster::Cluster;
use crate::remote::s3::Objects;

#[derive(Clone)]
pub struct Source {
    pub info: Arc<SourceInfo>,
    pub origin: Origin,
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
            let (Source { info, origin }, settings) = (source.clone(), &self.settings);
            let (known, path) = (cache.versions(&info.name), origin.name());
            async move {
                let fetch = async {
                    match &origin {
                        Origin::Files(input) => block_in_place(|| input.files(declared::EXTENSIONS)),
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
        block_in_place(|| declared::load(listings, &self.options, &mut cache))
    }
}
