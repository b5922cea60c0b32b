//! `spec`: versions of resource specifications.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};

use super::config::Config;
use super::options;
use super::{Exit, output};
use crate::model::{FindingKind, Str, nearest};
use crate::report::Gate;
use crate::report::spec::{Page, SpecFormat};
use crate::report::style::PLAIN;
use crate::scan::{Scanner, Settings, SpecSource, stored_spec};
use crate::spec::{self, Catalog, Spec};
use crate::store::Store;

#[derive(clap::Subcommand)]
pub enum Command {
    /// What changed between two versions; exits 1 if anything did
    Diff {
        /// A file, folder, archive or URL
        old: String,
        /// The same
        new: String,
        /// Only this type, such as AWS::EC2::Instance, or a CRD's kind
        #[arg(long = "type", value_name = "TYPE")]
        type_name: Option<String>,
        #[command(flatten)]
        format: FormatArg,
    },
    /// Each version that changed a type, against the version before it
    Log {
        #[arg(value_name = "TYPE")]
        type_name: String,
        /// Versions, oldest first where their numbers don't say [default: those that the daemon has stored]
        #[arg(value_name = "PATH")]
        paths: Vec<String>,
        #[command(flatten)]
        db: options::Db,
        #[command(flatten)]
        format: FormatArg,
    },
    /// The changes that touch these declarations, with no cloud; exits 1 if any do
    Impact {
        /// A file, folder, archive or URL
        old: String,
        /// The same
        new: String,
        /// Declarations [default: the config's sources]
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        exclude: options::Exclude,
        #[command(flatten)]
        output: options::Output,
    },
    /// Make the newest stored version of a --spec URL the baseline, which resolves its findings
    Accept {
        /// [default: every stored one]
        url: Option<String>,
        #[command(flatten)]
        db: options::Db,
    },
    /// Print the built-in rules as a specification would give them
    Rules {
        /// A file, folder, archive or URL
        path: String,
        /// What findings will call them
        #[arg(long)]
        name: String,
    },
}

#[derive(clap::Args)]
pub struct FormatArg {
    #[arg(long, default_value = "text", value_parser = options::one_of(SpecFormat::ALL, SpecFormat::as_str))]
    format: SpecFormat,
}

pub(super) async fn run(command: Command, mut config: Config) -> Result<Exit> {
    match command {
        Command::Diff { old, new, type_name, format } => {
            let specs = pair(&old, &new).await?;
            let only = type_name.map(|name| find_types(&name, &specs)).transpose()?;
            let diff = spec::diff(&specs[0], &specs[1], only.as_ref()).map_err(anyhow::Error::msg)?;
            output::print(|pen| Page { log_of: None, diffs: std::slice::from_ref(&diff) }.render(format.format, pen))?;
            let exit = if diff.types.is_empty() { Exit::Clean } else { Exit::Findings };
            // The process ends here, and freeing these piece by piece would only delay that.
            std::mem::forget((specs, diff));
            Ok(exit)
        }
        Command::Log { type_name, paths, db, format } => {
            log(&type_name, &paths, db.path(&mut config), format.format).await
        }
        Command::Impact { old, new, paths, exclude, output } => {
            let gates = output.gates(&[Gate::Kind(FindingKind::SpecChange)]);
            let settings = options::Scan { paths, exclude, ..Default::default() }.settings(config)?;
            ensure!(!settings.sources.is_empty(), "give the PATH of the declarations, or a --config that has sources");
            let catalog = Catalog::in_order(pair(&old, &new).await?.map(Arc::new).into());
            let report = Scanner::new(Settings { keep_bodies: true, ..settings }, None).impact(&catalog).await;
            output::print_report(&report, &output, &gates)
        }
        Command::Accept { url, db } => accept(url, db.path(&mut config)).await,
        Command::Rules { path, name } => {
            let rules = spec::builtin::extract(&single(path).await?, &name).map_err(anyhow::Error::msg)?;
            output::print(|pen| pen.out.write_all(rules.as_bytes())).map(|()| Exit::Clean)
        }
    }
}

async fn single(argument: String) -> Result<Spec> {
    let specs = options::spec_source(&argument)?.read().await.map_err(|problem| anyhow!("{problem}"))?;
    spec::read::only_one(specs).map_err(|why| anyhow!("{argument}: {why}"))
}

/// Two versions of one family, read side by side.
async fn pair(old: &str, new: &str) -> Result<[Spec; 2]> {
    let (old, new) = tokio::try_join!(tokio::spawn(single(old.into())), tokio::spawn(single(new.into())))?;
    let specs = [old?, new?];
    spec::diff(&specs[0], &specs[1], Some(&BTreeSet::new())).map_err(anyhow::Error::msg)?;
    Ok(specs)
}

/// The type of this name, in any case; or the CRD versions of this kind, as `Kind` or `Kind.group`.
fn find_types<'a>(wanted: &str, specs: &'a [Spec]) -> Result<BTreeSet<&'a Str>> {
    let names: BTreeSet<&Str> = specs.iter().flat_map(|spec| spec.types.keys()).collect();
    let spellings = |name: &str| {
        let crd = name.split_once('/').and_then(|(group, rest)| Some((group, rest.split_once(' ')?.1)));
        let of_crd = crd.into_iter().flat_map(|(group, kind)| {
            [kind.to_owned(), format!("{kind}.{group}"), format!("{kind}s.{group}"), format!("{group}/{kind}")]
        });
        of_crd.chain([name.to_owned()]).collect::<Vec<_>>()
    };
    let found: BTreeSet<&Str> = names
        .iter()
        .copied()
        .filter(|name| spellings(name).iter().any(|spelling| spelling.eq_ignore_ascii_case(wanted)))
        .collect();
    if found.is_empty() {
        let all: Vec<String> = names.iter().flat_map(|name| spellings(name)).collect();
        let by_end = all
            .iter()
            .map(String::as_str)
            .filter(|name| name.to_lowercase().ends_with(&format!("::{}", wanted.to_lowercase())))
            .min_by_key(|name| name.len());
        let hint = by_end
            .or_else(|| nearest(wanted, all.iter().map(String::as_str)))
            .map_or(String::new(), |guess| format!("; did you mean {guess}?"));
        bail!("no version has the type {wanted}{hint}");
    }
    Ok(found)
}

async fn log(type_name: &str, paths: &[String], db: PathBuf, format: SpecFormat) -> Result<Exit> {
    let sources: Vec<SpecSource> = paths.iter().map(|path| options::spec_source(path)).collect::<Result<_>>()?;
    let is_url = |source: &SpecSource| matches!(source, SpecSource::Url(_));
    let mut specs = Vec::new();
    if sources.is_empty() || (sources.iter().all(is_url) && db.exists()) {
        let store = Store::open_read_only(&db).await?;
        let mut versions = store.spec_versions().await?;
        versions.retain(|version| sources.is_empty() || sources.iter().any(|source| *source.name() == version.url));
        versions.sort_by(|a, b| a.url.cmp(&b.url));
        for version in &versions {
            specs.push(stored_spec(&store, version).await?);
        }
        ensure!(
            !specs.is_empty() || !sources.is_empty(),
            "{} holds no specification; give the PATH of each version, or run the daemon with --spec URL",
            db.display()
        );
    }
    let stored = !specs.is_empty();
    for source in sources.iter().filter(|_| !stored) {
        let more = source.read().await.map_err(|problem| anyhow!("{problem}"))?;
        if let Some(doubt) = spec::unclear_order(&more) {
            output::complain("warning", &format!("{}: {doubt}", source.name()));
        }
        specs.extend(more);
    }
    let names: Vec<Str> = find_types(type_name, &specs)?.into_iter().cloned().collect();
    // CRDs of one kind can come from several API groups, each with a history of its own.
    let mut histories: BTreeMap<&str, BTreeSet<&Str>> = BTreeMap::new();
    for name in &names {
        histories.entry(name.split('/').next().unwrap_or(name)).or_default().insert(name);
    }
    let mut diffs = Vec::new();
    for only in histories.values() {
        let has_it = |spec: &Spec| only.iter().any(|name| spec.types.contains_key(*name));
        let family = specs.iter().find(|spec| has_it(spec)).map(|spec| spec.family);
        // A folder that lacks the type does not say that it is gone.
        let mut history: Vec<&Spec> =
            specs.iter().filter(|spec| has_it(spec) || (spec.complete && Some(spec.family) == family)).collect();
        if !stored {
            spec::sort_versions(&mut history);
        }
        for pair in history.windows(2).rev() {
            diffs.extend(
                Some(spec::diff(pair[0], pair[1], Some(only)).map_err(anyhow::Error::msg)?)
                    .filter(|diff| !diff.types.is_empty()),
            );
        }
    }
    let log_of = Some(if let [only] = &names[..] { only } else { type_name });
    output::print(|pen| Page { log_of, diffs: &diffs }.render(format, pen)).map(|()| Exit::Clean)
}

async fn accept(url: Option<String>, db: PathBuf) -> Result<Exit> {
    let (store, url) = (
        Store::open_beside_daemon(&db).await?,
        url.map(|url| options::spec_source(&url)).transpose()?.map(|source| source.name()),
    );
    let versions =
        store.spec_versions().await?.into_iter().filter(|version| url.as_ref().is_none_or(|url| **url == version.url));
    let newest: BTreeMap<String, _> = versions.map(|version| (version.url.clone(), version)).collect();
    ensure!(
        !newest.is_empty(),
        "{} holds no version of {}; with files, move the baseline by dropping the older --spec",
        db.display(),
        url.as_deref().unwrap_or("any URL")
    );
    for (url, version) in newest {
        store.accept_spec_version(version.id).await?;
        output::print(|pen| {
            pen.line(&[(
                PLAIN,
                &format_args!("{url}: version {} is the baseline from the next scan on", version.version),
            )])
        })?;
    }
    store.close().await;
    Ok(Exit::Clean)
}
