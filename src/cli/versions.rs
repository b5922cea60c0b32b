//! `versions`: a launch template's versions and who runs each, or the diff of two.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use super::config::Config;
use super::{Exit, options, output};
use crate::compare::{find_template, find_version, template_histories, version_changes};
use crate::kinds::template;
use crate::model::{DEFAULT_ALIAS, Estate, LATEST_ALIAS, Need, ResourceKind, SCHEMA, nearest};
use crate::report::versions::{Comparison, comparison, history};
use crate::report::write_json;
use crate::scan::{Scanner, Settings};
use crate::store::Store;

#[derive(clap::Args)]
pub struct Args {
    /// A launch template's name or id
    template: String,
    /// Diff from this version: a number, latest or default
    #[arg(requires = "b")]
    a: Option<String>,
    /// To this one
    b: Option<String>,
    /// Also show the deleted versions that this database remembers
    #[arg(long, value_name = "FILE")]
    db: Option<PathBuf>,
    #[command(flatten)]
    format: options::TextOrJson,
    /// Print a diff of user data that differs, secrets and all
    #[arg(long)]
    show_user_data: bool,
    #[command(flatten)]
    cloud: options::Cloud,
}

pub(super) async fn run(args: Args, config: Config) -> Result<Exit> {
    let (name, json) = (args.template, args.format.is_json());
    ensure!(!(args.show_user_data && json), "--show-user-data works only with --format text");
    let settings = options::Scan { cloud: args.cloud, ..Default::default() }.settings(config)?;
    let store = match &args.db {
        Some(path) => Some(Store::open_read_only(path).await?),
        None => None,
    };
    let scanner = Scanner::new(Settings { keep_user_data: args.show_user_data, ..settings }, store);
    let (estates, problems) = scanner
        .estates(|estate| find_template(estate, &name).map(|(id, _)| Need::History(id.clone())).into_iter().collect())
        .await?;
    output::complain_of(false, &problems.errors, problems.warnings.iter());
    let found: Vec<_> = estates.iter().filter_map(|estate| Some((estate, find_template(estate, &name)?))).collect();

    match (&found[..], args.a.zip(args.b)) {
        ([], _) if !problems.errors.is_empty() => {}
        ([], _) => bail!("{}", not_found(&name, &estates)),
        (_, None) => {
            let templates: Vec<_> = found
                .iter()
                .filter_map(|(estate, (id, _))| template_histories(estate).into_iter().find(|one| one.id == **id))
                .collect();
            output::print(|pen| match json {
                true => write_json(&json!({"schema": SCHEMA, "templates": templates}), pen.out),
                false => templates.iter().try_for_each(|template| history(pen, template)),
            })?;
        }
        ([(estate, (id, _))], Some((a, b))) => {
            let find = |version: &str| {
                let alias = [LATEST_ALIAS, DEFAULT_ALIAS]
                    .into_iter()
                    .find(|alias| alias[1..].eq_ignore_ascii_case(version.trim_start_matches('$')));
                find_version(estate, id, alias.unwrap_or(version)).with_context(|| {
                    format!("{name} has no version {version:?}; `fleetdrift versions {name}` lists them")
                })
            };
            let ((from, old), (to, new)) = (find(&a)?, find(&b)?);
            let diff = Comparison { schema: SCHEMA, id, from, to, changes: version_changes(old, new) };
            output::print(|pen| if json { write_json(&diff, pen.out) } else { comparison(pen, &name, &diff) })?;
        }
        _ => bail!("several regions have a template named {name}; give its id, or one --region"),
    }
    Ok(if problems.errors.is_empty() { Exit::Clean } else { Exit::Incomplete })
}

fn not_found(name: &str, estates: &[Estate]) -> String {
    let names = estates
        .iter()
        .flat_map(|estate| estate.all(ResourceKind::Template).values())
        .filter_map(|fields| fields.text(template::NAME));
    let hint = nearest(name, names)
        .map_or("check --region and --profile".to_owned(), |guess| format!("did you mean {guess}?"));
    let scopes: Vec<_> = estates.iter().map(|estate| estate.scope.to_string()).collect();
    format!("no launch template in {} has the name or id {name}; {hint}", scopes.join(", "))
}
