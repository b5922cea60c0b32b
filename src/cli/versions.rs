//! `versions`: a launch template's versions and who runs each, or the diff of two.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use super::config::Config;
use super::options::{ScanArgs, TextOrJson};
use super::{Exit, options, output};
use crate::compare::version_changes;
use crate::model::{SCHEMA, some_of};
use crate::report::versions::{self, VersionDiff};
use crate::report::write_json;
use crate::scan::{FoundTemplate, Scanner, TemplateSearch};
use crate::store::Store;

#[derive(clap::Args)]
pub struct Args {
    /// A launch template's name or id
    template: String,
    /// Show a diff from this version: a number, latest or default
    #[arg(value_name = "A", requires = "to")]
    from: Option<String>,
    /// The version to diff it with
    #[arg(value_name = "B")]
    to: Option<String>,
    /// Also show the deleted versions that this database remembers
    #[arg(long, value_name = "FILE")]
    db: Option<PathBuf>,
    #[command(flatten)]
    output: options::SimpleOutput,
    /// Print a diff of user data that differs, including any secrets in it
    #[arg(long)]
    show_user_data: bool,
    #[command(flatten)]
    cloud: options::CloudArgs,
}

pub(super) async fn run(args: Args, config: Config) -> Result<Exit> {
    let name = &args.template;
    let format = args.output.format;
    if args.show_user_data {
        ensure!(format == TextOrJson::Text, "--show-user-data works only with --format text");
    }
    let mut settings = ScanArgs { cloud: args.cloud, ..ScanArgs::default() }.settings(config)?;
    settings.keep_user_data = args.show_user_data;
    let store = match &args.db {
        Some(path) => Some(Store::open_read_only(path).await?),
        None => None,
    };
    let search = Scanner::new(settings, store).search_template(name).await?;
    let errors = &search.problems.errors;
    output::print_problems(errors, search.problems.warnings.iter());

    let found = search.found();
    if found.is_empty() {
        // After an error, the template may be in a scope that could not be read.
        ensure!(!errors.is_empty(), not_found(name, &search));
    } else if let (Some(from), Some(to)) = (&args.from, &args.to) {
        let [template] = found.as_slice() else {
            bail!("several regions have a template named {name}; give its id, or one --region");
        };
        print_diff(template, name, from, to, format)?;
    } else {
        print_histories(&found, format)?;
    }
    Ok(Exit::unless_failed(errors))
}

fn print_histories(found: &[FoundTemplate], format: TextOrJson) -> Result<()> {
    let histories: Vec<_> = found.iter().filter_map(FoundTemplate::history).collect();
    output::print(|pen| match format {
        TextOrJson::Text => histories.iter().try_for_each(|history| versions::history(history, pen)),
        TextOrJson::Json => write_json(&json!({"schema": SCHEMA, "templates": histories}), pen.out),
    })
}

fn print_diff(template: &FoundTemplate, name: &str, from: &str, to: &str, format: TextOrJson) -> Result<()> {
    let find = |version: &str| {
        let lacking = || format!("{name} has no version {version:?}; `fleetdrift versions {name}` lists them");
        template.version(version).with_context(lacking)
    };
    let (from, old) = find(from)?;
    let (to, new) = find(to)?;
    let diff = VersionDiff { schema: SCHEMA, id: template.id, from, to, changes: version_changes(old, new) };
    output::print(|pen| match format {
        TextOrJson::Text => versions::diff(name, &diff, pen),
        TextOrJson::Json => write_json(&diff, pen.out),
    })
}

fn not_found(name: &str, search: &TemplateSearch) -> String {
    let hint = match search.nearest_name() {
        Some(guess) => format!("did you mean {guess}?"),
        None => "check --region and --profile".to_owned(),
    };
    let scopes = some_of(search.scopes(), usize::MAX);
    format!("no launch template in {scopes} has the name or id {name}; {hint}")
}
