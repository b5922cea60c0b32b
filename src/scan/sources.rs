//! Where declarations come from, and reading them all.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use futures::future::join_all;
use tokio::sync::Mutex;
use tokio::task::block_in_place;
use tokio::time::timeout;

use super::{ALL_REGIONS, Region, Settings};
use crate::exclude::{Exclusion, is_excluded};
use crate::files::{File, Input};
use crate::formats::{
    self, Answers, Cache, FileKey, Folder, Listing, Loaded, Loader, SourceInfo, StateRequest, Written,
};
use crate::model::{Digester, Problem};
use crate::remote::backends::{self, Access};
use crate::remote::cluster::Cluster;
use crate::remote::s3::{self, Objects};
use crate::store::Store;

const NEEDS_CREDENTIALS: &str =
    "takes credentials, which validate, spec impact and --live never load; save it to a file";
const ABSENT: &str = "does not exist; check the path";
const NO_CODE: &str = "has no Terraform code; give the folder with the .tf files, since a state or a plan \
    does not say which arguments are written";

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

impl Source {
    fn folder(&self) -> Option<&Path> {
        match &self.origin {
            Origin::Files(Input::Path(path)) if path.is_dir() => Some(path),
            _ => None,
        }
    }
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

#[derive(Clone, Copy, PartialEq)]
pub enum Connectivity {
    Online,
    /// Nothing that takes credentials is touched.
    Offline,
    /// As `Offline`, but only what is written is being checked, so no root module must have a state.
    Validating,
}

/// Loads the sources, and parses again only the files that have changed.
pub struct Sources {
    settings: Arc<Settings>,
    options: Arc<formats::Options>,
    parsed: Mutex<Cache>,
}

/// The version of each of a source's files that has been parsed, and so need not be downloaded.
type KnownVersions = HashMap<Arc<str>, String>;

impl Sources {
    pub fn new(settings: Arc<Settings>, digester: Digester) -> Self {
        let options = formats::Options {
            digester,
            provider_configs: settings.provider_configs.clone(),
            keep_bodies: settings.keep_bodies || !settings.specs.is_empty(),
            previews: settings.previews,
        };
        Self { settings, options: Arc::new(options), parsed: Mutex::default() }
    }

    pub async fn load(&self, connectivity: Connectivity, store: Option<&Store>) -> Loaded {
        let mut cache = self.parsed.lock().await;
        let listings = self.list_all(&mut cache, connectivity).await;
        let loader = block_in_place(|| Loader::begin(listings, &self.options, &mut cache));
        let answers = self.fetch_states(&loader.requests(), connectivity).await;
        let mut loaded = block_in_place(|| loader.finish(answers));
        if let Some(store) = store {
            fail_former_declarations(&mut loaded, &mut cache, store).await;
        }
        // There is one for each of a repository's other files, and a scan has no use for them.
        loaded.unrecognised = Vec::new();
        loaded
    }

    /// The code that the last load read, block by block.
    pub async fn written(&self) -> Written {
        let cache = self.parsed.lock().await;
        block_in_place(|| cache.written(&self.options))
    }

    /// Reads the code on disk, and no state or other file. A file of code stands for its whole module.
    pub async fn load_only_code(&self) -> Written {
        let mut listed = Vec::new();
        for source in &self.settings.sources {
            if let Origin::Files(Input::Path(path)) = &source.origin
                && let Some(folder) = source.folder().or(path.parent()).filter(|_| path.exists())
            {
                listed.push((self.list(source, KnownVersions::new(), Connectivity::Offline).await, folder, source));
            }
        }
        let folders =
            listed.iter().map(|(listing, path, source)| Folder { listing, path, exclusions: &source.exclusions });
        let mut cache = Cache::default();
        let mut written = block_in_place(|| {
            cache.find_roots(&Vec::from_iter(folders));
            cache.written(&self.options)
        });
        let unreadable = listed.into_iter().flat_map(|(listing, ..)| listing.files).filter_map(Result::err);
        written.problems.errors.extend(unreadable);
        for source in self.settings.sources.iter().filter(|source| !written.sources.contains(&source.info.name)) {
            let is_absent = matches!(&source.origin, Origin::Files(Input::Path(path)) if !path.exists());
            let problem = Problem::at(&source.origin.name(), 0, if is_absent { ABSENT } else { NO_CODE });
            if is_absent || written.sources.is_empty() {
                written.problems.errors.push(problem);
            } else {
                written.problems.warnings.push(problem);
            }
        }
        written.problems.sort();
        written
    }

    /// Frees what was parsed.
    pub async fn forget(&self) {
        *self.parsed.lock().await = Cache::default();
    }

    /// In the order of the sources. Those on disk are listed first, and their code is read.
    async fn list_all(&self, cache: &mut Cache, connectivity: Connectivity) -> Vec<Listing> {
        let sources = &self.settings.sources;
        let mut folders = Vec::new();
        for source in sources {
            folders.push(match source.folder() {
                Some(_) => Some(self.list(source, KnownVersions::new(), connectivity).await),
                None => None,
            });
        }
        let with_code = sources.iter().zip(&folders).filter_map(|(source, listing)| {
            Some(Folder { listing: listing.as_ref()?, path: source.folder()?, exclusions: &source.exclusions })
        });
        let with_code = Vec::from_iter(with_code);
        block_in_place(|| cache.find_roots(&with_code));

        let mut listings = Vec::new();
        for (source, listed) in sources.iter().zip(folders) {
            let known = if listed.is_some() { KnownVersions::new() } else { cache.versions(&source.info.name) };
            listings.push(async move {
                match listed {
                    Some(listing) => listing,
                    None => self.list(source, known, connectivity).await,
                }
            });
        }
        join_all(listings).await
    }

    async fn fetch_states(&self, requests: &[StateRequest], connectivity: Connectivity) -> Answers {
        let access = Access {
            clouds: &self.settings.clouds,
            allowed: &self.settings.allowed_backends,
            region: bucket_region(&self.settings.regions),
            deadline: self.settings.deadline,
        };
        match connectivity {
            // A plan holds all of its state that a preview uses.
            _ if self.settings.previews => Answers::Unneeded,
            Connectivity::Online => Answers::Fetched(backends::fetch(requests, &access).await),
            Connectivity::Offline => Answers::Unavailable,
            Connectivity::Validating => Answers::Unneeded,
        }
    }

    async fn list(&self, source: &Source, known: KnownVersions, connectivity: Connectivity) -> Listing {
        let path = source.origin.name();
        let takes_credentials = !matches!(source.origin, Origin::Files(_));
        let files = if takes_credentials && connectivity != Connectivity::Online {
            vec![Err(Problem::at(&path, 0, NEEDS_CREDENTIALS))]
        } else {
            let fetched = timeout(self.settings.deadline, self.fetch(source, &known)).await;
            fetched.unwrap_or_else(|_| vec![Err(Problem::at(&path, 0, "was not read within scan.deadline"))])
        };
        Listing { source: source.info.clone(), path, files }
    }

    async fn fetch(&self, source: &Source, known: &KnownVersions) -> Vec<Result<File, Problem>> {
        match &source.origin {
            Origin::Files(input) => block_in_place(|| files_of(input, &source.exclusions)),
            Origin::Cluster(cluster) => cluster.fetch().await,
            Origin::S3(objects) => {
                let region = source.info.place.region.as_deref().or(bucket_region(&self.settings.regions));
                let mut files = objects.fetch(&self.settings.clouds, region, known, &source.exclusions).await;
                if files.is_empty() {
                    files.push(Err(Problem::at(&source.origin.name(), 0, "matches no object")));
                }
                files
            }
        }
    }
}

/// The first of the scanned regions that a bucket could be in.
fn bucket_region(regions: &[Region]) -> Option<&str> {
    let mut of_s3 = regions.iter().filter(|region| region.provider.is_none_or(|provider| provider == s3::PROVIDER));
    of_s3.find(|region| region.name != ALL_REGIONS).map(|region| region.name.as_str())
}

fn files_of(input: &Input, exclusions: &[Exclusion]) -> Vec<Result<File, Problem>> {
    let folder = input.name();
    input
        .files_except(formats::extensions(), &|within, kind| is_excluded(exclusions, Path::new(&*folder), within, kind))
}

/// A file that is not recognised is someone else's, unless it declared something at the last scan.
async fn fail_former_declarations(loaded: &mut Loaded, cache: &mut Cache, store: &Store) {
    let key = |problem: &Problem| problem.source.clone().zip(problem.file.clone());
    let files: HashSet<FileKey> = loaded.unrecognised.iter().filter_map(key).collect();
    cache.never_declared.retain(|file| files.contains(file));
    if cache.never_declared.len() == files.len() {
        return;
    }
    let declaring = match declaring_files(store).await {
        Ok(declaring) => declaring,
        Err(error) => {
            loaded.problems.errors.push(Problem::new(format!("cannot read the database: {error}")));
            return;
        }
    };
    let mut failed = HashSet::new();
    for problem in std::mem::take(&mut loaded.unrecognised) {
        let Some(file) = key(&problem) else { continue };
        if declaring.contains(&file) {
            let (_, path) = file;
            failed.insert(path);
            loaded.add_error(problem);
        } else {
            cache.never_declared.insert(file);
        }
    }
    loaded.problems.warnings.retain(|warning| warning.file.as_ref().is_none_or(|file| !failed.contains(file)));
    loaded.problems.sort();
}

async fn declaring_files(store: &Store) -> anyhow::Result<HashSet<FileKey>> {
    let mut files = HashSet::new();
    for scope in store.overview().await?.scopes {
        for claim in store.claims(&scope).await? {
            let at = &claim.declaration.at;
            files.insert((at.source.clone(), at.read_from().clone()));
            files.extend(at.root.clone().map(|root| (at.source.clone(), root)));
        }
    }
    Ok(files)
}
