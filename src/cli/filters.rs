//! The flags that narrow a report.

use anyhow::Result;

use crate::report::{Filter, ParsedFilter};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    /// Only these kinds of finding or of resource, such as drift,instance
    #[arg(long)]
    kind: Option<String>,
    /// Only findings with this need of replacement: required, by_tool, possible or none, separated by commas
    #[arg(long)]
    replacement: Option<String>,
    /// Only this account; here and in the names below, * stands for any text
    #[arg(long)]
    account: Option<String>,
    /// Only what this source declares, and the members of its groups and fleets
    #[arg(long)]
    source: Option<String>,
    /// Only this group or fleet, with its members and launch templates; or only this stack or source
    #[arg(long)]
    owner: Option<String>,
    /// Only the resources that have this tag, or are declared with it
    #[arg(long, value_name = "KEY[=VALUE]")]
    tag: Option<String>,
}

impl Filters {
    /// Each command has its own `--region`, because in one that scans the flag says what to scan.
    pub fn parse(self, region: Option<String>) -> Result<ParsedFilter> {
        let Self { kind, replacement, account, source, owner, tag } = self;
        let filter = Filter { kind, replacement, account, region, source, owner, tag, ..Filter::default() };
        filter.parse().map_err(anyhow::Error::msg)
    }
}
