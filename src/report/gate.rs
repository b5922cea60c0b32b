//! What `--fail-on` names. The exit status, JUnit's failures and SARIF's errors all follow from it.

use std::str::FromStr;

use crate::model::{Checked, Finding, FindingKind, Replacement, Report};

/// One word of `--fail-on`.
#[derive(Clone, Copy)]
pub enum Gate {
    Kind(FindingKind),
    Replacement,
    Unverified,
    None,
}

impl FromStr for Gate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim() {
            "replacement" => Ok(Self::Replacement),
            "unverified" => Ok(Self::Unverified),
            "none" => Ok(Self::None),
            word => match word.parse() {
                Ok(kind) => Ok(Self::Kind(kind)),
                Err(not_a_kind) => Err(format!("{not_a_kind}, replacement, unverified, none")),
            },
        }
    }
}

/// The gates in force.
#[derive(Clone, Default)]
pub struct Gates(pub Vec<Gate>);

impl Gates {
    pub fn fail_finding(&self, finding: &Finding) -> bool {
        self.0.iter().any(|gate| match gate {
            Gate::Kind(kind) => finding.kind == *kind,
            Gate::Replacement => finding.replacement != Replacement::None,
            Gate::Unverified | Gate::None => false,
        })
    }

    pub fn fail_unverified(&self, checked: &Checked) -> bool {
        !checked.unverified.is_empty() && self.0.iter().any(|gate| matches!(gate, Gate::Unverified))
    }

    pub fn fail_report(&self, report: &Report) -> bool {
        report.findings().into_iter().any(|finding| self.fail_finding(finding))
            || report.resources().iter().any(|checked| self.fail_unverified(checked))
    }
}
