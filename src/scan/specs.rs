//! The specifications that `--spec` names: files, read again when they change, and URLs, whose versions are stored.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use reqwest::Url;
use tokio::sync::Mutex;
use tokio::task::block_in_place;

use super::download::{self, Download};
use crate::files::Input;
use crate::model::{Problem, Problems, Str};
use crate::spec::{self, Catalog, Spec};
use crate::store::{SpecVersion, Store};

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

pub struct Library {
    sources: Vec<(SpecSource, Mutex<State>)>,
}

#[derive(Default)]
struct State {
    /// The last good ones.
    specs: Vec<Arc<Spec>>,
    /// Of the files that `specs` came from.
    fingerprint: Option<blake3::Hash>,
    /// Stored versions that are in use, by id.
    parsed: HashMap<i64, Arc<Spec>>,
    fetched: bool,
    problem: Option<Problem>,
}

impl Library {
    pub fn new(sources: &[SpecSource]) -> Self {
        Self { sources: sources.iter().map(|source| (source.clone(), Mutex::default())).collect() }
    }

    /// The specifications as they stand, and whether each source was read whole. A URL is fetched here only the
    /// first time, or while nothing has come of it.
    pub async fn catalog(&self, store: Option<&Store>, problems: &mut Problems) -> (Catalog, Vec<(Str, bool)>) {
        let (mut specs, mut whole, mut blind, mut from_url) = (Vec::new(), Vec::new(), false, false);
        for (source, state) in &self.sources {
            let is_due = {
                let state = state.lock().await;
                !state.fetched || state.specs.is_empty()
            };
            if let (SpecSource::Url(url), true) = (source, is_due) {
                refresh(url, state, store).await;
            }
            let mut state = state.lock().await;
            match (source, store) {
                (SpecSource::Files(input), _) => state.read_files(input),
                (SpecSource::Url(_), Some(store)) => {
                    if let Err(error) = state.select(&source.name(), store).await {
                        state.problem = Some(Problem::at(
                            &source.name(),
                            0,
                            format!("its stored versions cannot be read: {error:#}"),
                        ));
                    }
                }
                (SpecSource::Url(_), None) => {}
            }
            let is_url = matches!(source, SpecSource::Url(_));
            match (state.problem.clone(), state.specs.last().filter(|_| is_url)) {
                (Some(problem), Some(last)) => problems.warnings.push(Problem {
                    message: format!("{}; version {} stays in force", problem.message, last.version),
                    ..problem
                }),
                (problem, _) => problems.errors.extend(problem),
            }
            (blind, from_url) = (blind || state.specs.is_empty(), from_url || is_url);
            whole.push((Str::from(&*source.name()), state.problem.is_none()));
            specs.extend(state.specs.iter().cloned());
        }
        // What a URL serves now is in force, even if its number has gone back.
        let mut catalog = if from_url { Catalog::in_order(specs) } else { Catalog::new(specs) };
        catalog.has_unread = blind;
        (catalog, whole)
    }

    /// Asks each URL whether it has a new version. Returns whether anything is different now.
    pub async fn refresh(&self, store: Option<&Store>) -> bool {
        let mut changed = false;
        for (source, state) in &self.sources {
            if let SpecSource::Url(url) = source {
                changed |= refresh(url, state, store).await;
            }
        }
        changed
    }
}

/// The lock is not held during the download, so that no scan waits for it.
async fn refresh(url: &Url, state: &Mutex<State>, store: Option<&Store>) -> bool {
    let result = match store {
        Some(store) => store_new_version(url, store).await.map(|is_new| (is_new, None)),
        None => download::fetch(url, None).await.map(|download| (true, download)),
    };
    let mut state = state.lock().await;
    let problem = result.as_ref().err().map(|error| Problem::at(&download::name(url).into(), 0, format!("{error:#}")));
    let (is_new, download) = result.unwrap_or_default();
    state.specs.extend(download.map(|download| Arc::new(download.spec)));
    state.fetched = true;
    is_new | (std::mem::replace(&mut state.problem, problem) != state.problem)
}

async fn store_new_version(url: &Url, store: &Store) -> Result<bool> {
    let known = store.spec_versions().await?.into_iter().rfind(|version| version.url == download::name(url));
    let Some(Download { spec, about, body }) = download::fetch(url, known.as_ref()).await? else { return Ok(false) };
    if let Some(known) = known {
        let last = stored_spec(store, &known).await?;
        // An archive can be packed afresh with nothing new in it.
        let is_same = block_in_place(|| spec::diff(&last, &spec, None)).map_err(anyhow::Error::msg)?.types.is_empty();
        if is_same && (last.version == spec.version || spec.version.contains('@')) {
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

impl State {
    fn read_files(&mut self, input: &Input) {
        let fingerprint = block_in_place(|| input.fingerprint(spec::read::EXTENSIONS));
        if fingerprint.is_none() || fingerprint != self.fingerprint {
            let in_order = |specs: Vec<Spec>| match spec::unclear_order(&specs) {
                Some(doubt) => Err(Problem::at(&input.name(), 0, doubt)),
                None => Ok(specs),
            };
            match block_in_place(|| spec::read::versions(input).and_then(in_order)) {
                Ok(specs) => (self.specs, self.problem) = (specs.into_iter().map(Arc::new).collect(), None),
                Err(problem) => self.problem = Some(problem),
            }
            self.fingerprint = fingerprint;
        }
    }

    /// Takes a URL's baseline and its newest version from the store, where `spec accept` may have moved the first.
    async fn select(&mut self, url: &str, store: &Store) -> Result<()> {
        let versions: Vec<SpecVersion> =
            store.spec_versions().await?.into_iter().filter(|version| version.url == url).collect();
        let mut wanted = Vec::from_iter(
            versions.iter().rfind(|version| version.accepted).or(versions.first()).into_iter().chain(versions.last()),
        );
        wanted.dedup_by_key(|version| version.id);
        let mut parsed = Vec::new();
        for version in wanted {
            parsed.push((
                version.id,
                match self.parsed.get(&version.id) {
                    Some(spec) => spec.clone(),
                    None => Arc::new(stored_spec(store, version).await?),
                },
            ));
        }
        self.specs = parsed.iter().map(|(_, spec)| spec.clone()).collect();
        self.parsed = parsed.into_iter().collect();
        Ok(())
    }
}
