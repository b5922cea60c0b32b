//! `spec`: versions of resource specifications.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};

use super::config::Config;
use super::options::{self, ScanArgs};
use super::{Exit, output};
use crate::model::FindingKind;
use crate::report::Gate;
use crate::report::spec::SpecChanges;
use crate::report::style::PLAIN;
use crate::scan::{Scanner, SpecSource, stored_spec};
use crate::spec::{self, Catalog, Spec, VersionOrder};
use crate::store::Store;

#[derive(clap::Subcommand)]
pub enum SpecCommand {
    /// Show what changed between two versions; exits 1 if anything did
    Diff(DiffArgs),
    /// Show each version that changed a type, against the version before it
    Log(LogArgs),
    /// Show the changes that touch your declarations, with no cloud; exits 1 if any do
    Impact(ImpactArgs),
    /// Accept the newest stored version of a --spec URL as the baseline, which resolves its spec_change findings
    Accept(AcceptArgs),
    /// Print a specification's update rules, in the form of the rules that are built in
    Rules(RulesArgs),
}

#[derive(clap::Args)]
struct TwoVersions {
    /// The older version: a file, folder, archive or URL
    old: String,
    /// The newer version: a file, folder, archive or URL
    new: String,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SpecFormat {
    Text,
    Json,
    Markdown,
    Html,
}

#[derive(clap::Args)]
pub struct DiffArgs {
    #[command(flatten)]
    versions: TwoVersions,
    /// Only this type, such as AWS::EC2::Instance or aws_instance, or a CRD's kind
    #[arg(long = "type", value_name = "TYPE")]
    type_name: Option<String>,
    /// Only the breaking changes; exits 1 only if there are any
    #[arg(long)]
    breaking: bool,
    /// The format to print in
    #[arg(long, value_enum, default_value = "text")]
    format: SpecFormat,
}

#[derive(clap::Args)]
pub struct LogArgs {
    /// A type, such as AWS::EC2::Instance or aws_instance, or a CRD's kind
    #[arg(value_name = "TYPE")]
    type_name: String,
    /// The versions to compare; give them oldest first if their names hold no version numbers
    /// [default: those that the daemon has stored]
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    #[command(flatten)]
    db: options::Db,
    /// The format to print in
    #[arg(long, value_enum, default_value = "text")]
    format: SpecFormat,
}

#[derive(clap::Args)]
pub struct ImpactArgs {
    #[command(flatten)]
    versions: TwoVersions,
    /// The declarations to check [default: the config's sources]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    exclude: options::Exclude,
    #[command(flatten)]
    output: options::Output,
}

#[derive(clap::Args)]
pub struct AcceptArgs {
    /// The URL, as it was given to --spec [default: every stored one]
    url: Option<String>,
    #[command(flatten)]
    db: options::Db,
}

#[derive(clap::Args)]
pub struct RulesArgs {
    /// The specification: a file, folder, archive or URL
    path: String,
    /// The name by which findings will cite these rules
    #[arg(long)]
    name: String,
}

pub(super) async fn run(command: SpecCommand, config: Config) -> Result<Exit> {
    match command {
        SpecCommand::Diff(args) => diff(args).await,
        SpecCommand::Log(args) => log(args, config).await,
        SpecCommand::Impact(args) => impact(args, config).await,
        SpecCommand::Accept(args) => accept(args, config).await,
        SpecCommand::Rules(args) => rules(args).await,
    }
}

async fn diff(args: DiffArgs) -> Result<Exit> {
    let specs = args.versions.read().await?;
    let only = match &args.type_name {
        Some(name) => Some(spec::find_types(name, &specs).map_err(anyhow::Error::msg)?),
        None => None,
    };
    let [old, new] = &specs;
    let mut diff = spec::diff(old, new, only.as_ref()).map_err(anyhow::Error::msg)?;
    if args.breaking {
        diff.keep_only_breaking();
    }
    print(&SpecChanges::diff(&diff), args.format)?;
    let exit = if diff.types.is_empty() { Exit::Clean } else { Exit::Findings };
    // The process ends here, and freeing these piece by piece would only delay that.
    std::mem::forget((specs, diff));
    Ok(exit)
}

async fn log(args: LogArgs, config: Config) -> Result<Exit> {
    let sources: Vec<SpecSource> = args.paths.iter().map(|path| options::spec_source(path)).collect::<Result<_>>()?;
    let mut specs = read_stored(&sources, &args.db.path(&config)).await?;
    let mut order = VersionOrder::AsGiven;
    if specs.is_empty() {
        specs = read_all(&sources).await?;
        order = VersionOrder::ByNumber;
    }
    let types = spec::find_types(&args.type_name, &specs).map_err(anyhow::Error::msg)?;
    let diffs = spec::log(&types, &specs, order).map_err(anyhow::Error::msg)?;
    let title = match types.first() {
        Some(only) if types.len() == 1 => only.as_str(),
        _ => &args.type_name,
    };
    print(&SpecChanges::log(title, &diffs), args.format)?;
    Ok(Exit::Clean)
}

async fn impact(args: ImpactArgs, config: Config) -> Result<Exit> {
    let gates = args.output.gates(&[Gate::Kind(FindingKind::SpecChange)]);
    let mut settings = ScanArgs { paths: args.paths, exclude: args.exclude, ..ScanArgs::default() }.settings(config)?;
    ensure!(!settings.sources.is_empty(), "give the PATH of the declarations, or a --config that has sources");
    settings.keep_bodies = true;
    let specs = args.versions.read().await?;
    let catalog = Catalog::of_versions(specs.map(Arc::new).into());
    let report = Scanner::new(settings, None).impact(&catalog).await;
    output::print_report(&report, &args.output, &gates)
}

async fn accept(args: AcceptArgs, config: Config) -> Result<Exit> {
    let db = args.db.path(&config);
    let store = Store::open_beside_daemon(&db).await?;
    let wanted_url = match &args.url {
        Some(url) => Some(options::spec_source(url)?.name()),
        None => None,
    };
    // Versions come oldest first, so the last one of each URL stays.
    let mut newest = BTreeMap::new();
    for version in store.spec_versions().await? {
        if wanted_url.as_ref().is_none_or(|url| **url == version.url) {
            newest.insert(version.url.clone(), version);
        }
    }
    if newest.is_empty() {
        let url = wanted_url.as_deref().unwrap_or("any URL");
        bail!("{} holds no version of {url}; with files, move the baseline by dropping the older --spec", db.display());
    }
    for (url, version) in newest {
        store.accept_spec_version(version.id).await?;
        let message = format!("{url}: version {} is the baseline from the next scan on", version.version);
        output::print(|pen| pen.line(&[(PLAIN, &message)]))?;
    }
    store.close().await;
    Ok(Exit::Clean)
}

async fn rules(args: RulesArgs) -> Result<Exit> {
    let spec = read_one(args.path).await?;
    let rules = spec::builtin::extract(&spec, &args.name).map_err(anyhow::Error::msg)?;
    output::print(|pen| pen.out.write_all(rules.as_bytes()))?;
    Ok(Exit::Clean)
}

fn print(changes: &SpecChanges, format: SpecFormat) -> Result<()> {
    output::print(|pen| match format {
        SpecFormat::Text => changes.write_text(pen),
        SpecFormat::Json => changes.write_json(pen.out),
        SpecFormat::Markdown => changes.write_markdown(pen.out),
        SpecFormat::Html => changes.write_html(pen.out),
    })
}

impl TwoVersions {
    /// Reads both side by side.
    async fn read(self) -> Result<[Spec; 2]> {
        let (old, new) = tokio::try_join!(tokio::spawn(read_one(self.old)), tokio::spawn(read_one(self.new)))?;
        let old = old?;
        let new = new?;
        // A diff of no types only checks that the two are of one family.
        spec::diff(&old, &new, Some(&BTreeSet::new())).map_err(anyhow::Error::msg)?;
        Ok([old, new])
    }
}

async fn read_one(argument: String) -> Result<Spec> {
    let specs = options::spec_source(&argument)?.read().await.map_err(|problem| anyhow!("{problem}"))?;
    spec::read::only_one(specs).map_err(|why| anyhow!("{argument}: {why}"))
}

async fn read_all(sources: &[SpecSource]) -> Result<Vec<Spec>> {
    let mut specs = Vec::new();
    for source in sources {
        let versions = source.read().await.map_err(|problem| anyhow!("{problem}"))?;
        if let Some(warning) = spec::unclear_order(&versions) {
            output::print_warning(&format!("{}: {warning}", source.name()));
        }
        specs.extend(versions);
    }
    Ok(specs)
}

/// The versions that the daemon has stored of these URLs, or with no sources of every URL. Empty if any is a file.
async fn read_stored(sources: &[SpecSource], db: &Path) -> Result<Vec<Spec>> {
    let wants_every_url = sources.is_empty();
    let may_be_stored = sources.iter().all(|source| matches!(source, SpecSource::Url(_))) && db.exists();
    if !wants_every_url && !may_be_stored {
        return Ok(Vec::new());
    }
    let store = Store::open_read_only(db).await?;
    let mut versions = store.spec_versions().await?;
    if wants_every_url && versions.is_empty() {
        let db = db.display();
        bail!("{db} holds no specification; give the PATH of each version, or run the daemon with --spec URL");
    }
    versions.retain(|version| wants_every_url || sources.iter().any(|source| *source.name() == version.url));
    versions.sort_by(|a, b| a.url.cmp(&b.url));
    let mut specs = Vec::new();
    for version in &versions {
        specs.push(stored_spec(&store, version).await?);
    }
    Ok(specs)
}
