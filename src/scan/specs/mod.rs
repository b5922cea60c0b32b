//! The specifications that `--spec` names: files, read again when they change, and URLs, whose versions are stored.

mod download;
mod survey;

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use reqwest::Url;
use tokio::sync::Mutex;
use tokio::task::block_in_place;

use crate::files::Input;
use crate::model::{Problem, Problems, Str};
use crate::spec::{self, Catalog, Spec};
use crate::store::{SpecVersion, Store};
use download::Download;
pub use survey::survey;

#[derive(Clone, Debug)]
pub enum SpecSource {
    Files(Input),
    Url(Url),
}

impl SpecSource {
    pub fn name(&self) -> Arc<str> {
        match self {
            Self::Files(input) => input.name(),
            Self::Url(url) => download::name(url).into(),
        }
    }

    /// The versions that it holds now.
    pub async fn read(&self) -> Result<Vec<Spec>, Problem> {
        match self {
            Self::Files(input) => block_in_place(|| spec::read::versions(input)),
            Self::Url(url) => match download::fetch(url, None).await {
                Ok(download) => Ok(Vec::from_iter(download.map(|download| download.spec))),
                Err(error) => Err(Problem::at(&self.name(), 0, format!("{error:#}"))),
            },
        }
    }
}

pub struct SpecLibrary {
    sources: Vec<WatchedSource>,
    last_catalog: Mutex<Arc<Catalog>>,
}

pub struct LoadedSpecs {
    pub catalog: Arc<Catalog>,
    /// Whether each source, by name, was read whole.
    pub read_whole: Vec<(Str, bool)>,
}

struct WatchedSource {
    source: SpecSource,
    state: Mutex<SourceState>,
}

#[derive(Default)]
struct SourceState {
    /// The versions that were last read without a fault.
    specs: Vec<Arc<Spec>>,
    /// The fingerprint of the files when they were last read.
    fingerprint: Option<blake3::Hash>,
    /// Stored versions that are in use, by id.
    parsed: HashMap<i64, Arc<Spec>>,
    /// The URL has been asked at least once.
    fetched: bool,
    problem: Option<Problem>,
}

impl SpecLibrary {
    pub fn new(sources: &[SpecSource]) -> Self {
        let watch = |source: &SpecSource| WatchedSource { source: source.clone(), state: Mutex::default() };
        Self { sources: sources.iter().map(watch).collect(), last_catalog: Mutex::default() }
    }

    /// The specifications as they stand.
    pub async fn load(&self, store: Option<&Store>, problems: &mut Problems) -> LoadedSpecs {
        let mut specs = Vec::new();
        let mut series = Vec::new();
        let mut read_whole = Vec::new();
        let mut any_is_lacking = false;
        for watched in &self.sources {
            watched.update(store).await;
            let state = watched.state.lock().await;
            state.report(&watched.source, problems);
            any_is_lacking |= state.specs.is_empty();
            read_whole.push((Str::from(&*watched.source.name()), state.problem.is_none()));
            specs.extend(state.specs.iter().cloned());
            if let SpecSource::Url(_) = watched.source {
                series.push(state.specs.clone());
            }
        }
        // What a URL serves now is in force, even if its number has gone back.
        let mut catalog = if series.is_empty() { Catalog::new(specs) } else { Catalog::in_order(specs) };
        catalog.series = series;
        catalog.has_unread = any_is_lacking;
        let catalog = Arc::new(catalog);
        *self.last_catalog.lock().await = catalog.clone();
        LoadedSpecs { catalog, read_whole }
    }

    pub async fn last_catalog(&self) -> Arc<Catalog> {
        self.last_catalog.lock().await.clone()
    }

    /// Asks each URL whether it has a new version. Returns whether anything is different now.
    pub async fn refresh(&self, store: Option<&Store>) -> bool {
        let mut changed = false;
        for watched in &self.sources {
            if let SpecSource::Url(url) = &watched.source {
                changed |= watched.refresh(url, store).await;
            }
        }
        changed
    }
}

impl WatchedSource {
    /// A URL has a schedule of its own, so it is fetched here only the first time, or while nothing has come of it.
    async fn update(&self, store: Option<&Store>) {
        let url = match &self.source {
            SpecSource::Files(input) => return self.state.lock().await.read_files(input),
            SpecSource::Url(url) => url,
        };
        if self.state.lock().await.is_unfetched() {
            self.refresh(url, store).await;
        }
        let Some(store) = store else { return };
        let name = self.source.name();
        let mut state = self.state.lock().await;
        if let Err(error) = state.read_stored(&name, store).await {
            state.problem = Some(Problem::at(&name, 0, format!("its stored versions cannot be read: {error:#}")));
        }
    }

    /// Returns whether there is a new version, or a problem has come or gone.
    async fn refresh(&self, url: &Url, store: Option<&Store>) -> bool {
        // The lock is not held during the download, so that no scan waits for it.
        let result = match store {
            Some(store) => store_new_version(url, store).await,
            None => self.keep_new_version(url).await,
        };
        let problem = result.as_ref().err().map(|error| Problem::at(&self.source.name(), 0, format!("{error:#}")));
        let mut state = self.state.lock().await;
        let problem_changed = state.problem != problem;
        state.problem = problem;
        state.fetched = true;
        problem_changed || result.unwrap_or(false)
    }

    /// With no database to say what was known, every download counts as new.
    async fn keep_new_version(&self, url: &Url) -> Result<bool> {
        if let Some(download) = download::fetch(url, None).await? {
            self.state.lock().await.specs.push(Arc::new(download.spec));
        }
        Ok(true)
    }
}

/// Returns whether there was a new version.
async fn store_new_version(url: &Url, store: &Store) -> Result<bool> {
    let known = store.spec_versions().await?.into_iter().rfind(|version| version.url == download::name(url));
    let Some(Download { spec, about, body }) = download::fetch(url, known.as_ref()).await? else { return Ok(false) };
    if let Some(known) = known {
        let last = stored_spec(store, &known).await?;
        // An archive can be packed afresh with nothing new in it.
        let diff = block_in_place(|| spec::diff(&last, &spec, None)).map_err(anyhow::Error::msg)?;
        let has_new_number = last.version != spec.version && !download::is_made_up(&spec.version);
        if diff.types.is_empty() && !has_new_number {
            store.update_spec_validators(&SpecVersion { id: known.id, ..about }).await?;
            return Ok(false);
        }
    }
    store.add_spec_version(&about, &body).await?;
    tracing::info!(url = about.url, version = about.version, "new specification");
    Ok(true)
}

pub async fn stored_spec(store: &Store, version: &SpecVersion) -> Result<Spec> {
    download::parse(version, store.spec_body(version.id).await?.into())
}

impl SourceState {
    fn is_unfetched(&self) -> bool {
        !self.fetched || self.specs.is_empty()
    }

    /// A URL that fails is only a warning while an earlier version of it is at hand.
    fn report(&self, source: &SpecSource, problems: &mut Problems) {
        let Some(problem) = self.problem.clone() else { return };
        if let SpecSource::Url(_) = source
            && let Some(last) = self.specs.last()
        {
            let message = format!("{}; version {} stays in force", problem.message, last.version);
            problems.warnings.push(Problem { message, ..problem });
        } else {
            problems.errors.push(problem);
        }
    }

    fn read_files(&mut self, input: &Input) {
        let fingerprint = block_in_place(|| input.fingerprint(spec::read::EXTENSIONS));
        if fingerprint.is_some() && fingerprint == self.fingerprint {
            return;
        }
        self.fingerprint = fingerprint;
        match block_in_place(|| ordered_versions(input)) {
            Ok(specs) => {
                self.specs = specs.into_iter().map(Arc::new).collect();
                self.problem = None;
            }
            Err(problem) => self.problem = Some(problem),
        }
    }

    /// Takes a URL's baseline and its newest version from the store, where `spec accept` may have moved the baseline.
    async fn read_stored(&mut self, url: &str, store: &Store) -> Result<()> {
        let mut versions = store.spec_versions().await?;
        versions.retain(|version| version.url == url);
        let baseline = versions.iter().rfind(|version| version.accepted).or(versions.first());
        let mut wanted = Vec::from_iter(baseline.into_iter().chain(versions.last()));
        wanted.dedup_by_key(|version| version.id);

        let mut specs = Vec::new();
        let mut parsed = HashMap::new();
        for version in wanted {
            let spec = match self.parsed.get(&version.id) {
                Some(spec) => spec.clone(),
                None => Arc::new(stored_spec(store, version).await?),
            };
            parsed.insert(version.id, spec.clone());
            specs.push(spec);
        }
        self.specs = specs;
        self.parsed = parsed;
        Ok(())
    }
}

/// Fails unless it is clear which version is the newest.
fn ordered_versions(input: &Input) -> Result<Vec<Spec>, Problem> {
    let specs = spec::read::versions(input)?;
    match spec::unclear_order(&specs) {
        Some(reason) => Err(Problem::at(&input.name(), 0, reason)),
        None => Ok(specs),
    }
}
