//! The filter that an alert's link carries. The others cannot say "exactly this owner" or "without this tag".

use std::collections::BTreeSet;
use std::fmt;

use chrono::{SecondsFormat, SubsecRound};

use super::tagging::Tagging;
use crate::model::{Concern, Finding, Time};

/// Of one owner, team and kind of finding.
const MOST_LOSS_ALERTS: usize = 20;

/// With a scope and a kind of finding, it selects exactly the findings that one alert counts.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct AlertFilter {
    pub concern: Concern,
    /// Empty for the resources that have none.
    pub owner: String,
    /// Keys and values. The value is empty for the resources that lack the tag.
    pub tags: Vec<(String, String)>,
    /// For losses: which of their [`Onsets`] the alert goes by.
    pub began: Option<Time>,
}

/// The times that tell apart the alerts on the losses of one owner, team and kind of finding. Beyond the most that
/// there may be, older losses join the oldest, since a new one must still notify.
#[derive(Default)]
pub struct Onsets(BTreeSet<Time>);

impl Onsets {
    pub fn of<'a>(losses: impl Iterator<Item = &'a Finding>) -> Self {
        let all = BTreeSet::from_iter(losses.map(onset));
        Self(all.iter().rev().take(MOST_LOSS_ALERTS - 1).chain(all.first()).copied().collect())
    }

    /// That of the alert which counts this loss.
    pub fn of_alert(&self, loss: &Finding) -> Option<Time> {
        self.0.range(..=onset(loss)).next_back().copied()
    }
}

fn onset(loss: &Finding) -> Time {
    loss.since_of(Concern::Loss).trunc_subsecs(3)
}

impl AlertFilter {
    /// Its concern, its owner, each tag's key and value, and any time, quoted as for a shell: `other web team 'a b'`.
    pub fn encode(&self) -> String {
        let tags = self.tags.iter().flat_map(|(key, value)| [key.as_str(), value.as_str()]);
        let began = self.began.map(|at| at.to_rfc3339_opts(SecondsFormat::Millis, true));
        let mut words = vec![self.concern.as_str(), &self.owner];
        words.extend(tags);
        words.extend(began.as_deref());
        shlex::Quoter::new().allow_nul(true).join(words).expect("only a NUL can be refused")
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let cut_short = || format!("alert: {text:?} is not as an alert's link gives it; the link may be cut short");
        let words = shlex::split(text).ok_or_else(cut_short)?;
        let ([[concern, owner], tags @ ..], rest) = words.as_chunks::<2>() else { return Err(cut_short()) };
        Ok(Self {
            concern: concern.parse().map_err(|why| format!("alert: {why}"))?,
            owner: owner.clone(),
            tags: tags.iter().map(|[key, value]| (key.clone(), value.clone())).collect(),
            began: rest.first().map(|at| at.parse()).transpose().map_err(|_| cut_short())?,
        })
    }

    pub(super) fn admits(&self, finding: &Finding, tagging: &Tagging, onsets: &Onsets) -> bool {
        self.admits_at_any_time(finding, tagging) && (self.began.is_none() || self.began == onsets.of_alert(finding))
    }

    pub(super) fn admits_at_any_time(&self, finding: &Finding, tagging: &Tagging) -> bool {
        if finding.subject.owner_or_empty() != self.owner || !finding.has_concern(self.concern) {
            return false;
        }
        let tags = tagging.of_finding(finding);
        self.tags.iter().all(|(key, value)| tags.value(key) == value)
    }
}

/// `the findings of web with team=shop that need a replacement`.
impl fmt::Display for AlertFilter {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.owner.as_str() {
            "" => formatter.write_str("the findings of no owner")?,
            owner => write!(formatter, "the findings of {owner}")?,
        }
        for (key, value) in &self.tags {
            match value.as_str() {
                "" => write!(formatter, ", with no tag {key}")?,
                value => write!(formatter, ", with {key}={value}")?,
            }
        }
        formatter.write_str(match self.concern {
            Concern::Loss => ", where something is or will be lost",
            Concern::Replacement => ", that need a replacement",
            Concern::Other => "",
        })?;
        match self.began {
            Some(at) => write!(formatter, ", in the alert on those found at {}", at.format("%F %T UTC")),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_owner_and_tags_survive_a_link() {
        let mut random = fastrand::Rng::with_seed(19);
        let mut text = || -> String {
            let alphabet = Vec::from_iter("a ='\"\\#$*^!é\n\t,&".chars());
            (0..random.usize(0..6)).map(|_| alphabet[random.usize(..alphabet.len())]).collect()
        };
        for round in 0..2000 {
            let began = if round % 2 == 0 { None } else { Time::from_timestamp_millis(round * 125) };
            let filter = AlertFilter { concern: Concern::Loss, owner: text(), tags: vec![(text(), text())], began };
            assert!(AlertFilter::parse(&filter.encode()).is_ok_and(|read| read == filter), "{}", filter.encode());
        }
        assert!(["loss", "loss web team", "loss 'web", "lost web"].iter().all(|cut| AlertFilter::parse(cut).is_err()));
    }
}
