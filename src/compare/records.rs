//! Compares lists of records that have no key, such as overrides and data disks.

use std::sync::Arc;

use super::observe::{Likeness, compare};
use super::sheet::{Mismatch, Sheet};
use crate::kinds::alibaba::instance::DISK_DEVICE;
use crate::model::{Fields, Path, Value};

impl Sheet<'_> {
    /// Reports a list of disks or interfaces field by field. Live ones that are not declared are no difference.
    pub fn compare_one_by_one(&mut self, list: Mismatch) {
        let declared = list.expected.records();
        let live = list.live.records();
        self.equal(list.path);
        for (position, (record, partner)) in declared.iter().zip(self.partners(declared, live)).enumerate() {
            let device = record.text(DISK_DEVICE);
            let key = device.map_or_else(|| position.to_string(), str::to_owned);
            for entry in record.entries() {
                let path = Path::new(entry.path.field, &key);
                let value = match partner {
                    Some(partner) => self.launcher_value(partner, &entry.path).into_owned(),
                    None => Value::None,
                };
                let asked_by = if list.inherited { list.asked_by } else { Some(&**entry) };
                let mismatch = Mismatch { path: &path, expected: &entry.value, live: &value, asked_by, ..list };
                self.record(compare(&path, &entry.value, &value), mismatch);
            }
        }
    }

    /// The live record that each declared one stands for: the one on its device, else one that fits it whole, else
    /// the one that differs least.
    fn partners<'r>(&self, declared: &[Fields], live: &'r [Fields]) -> Vec<Option<&'r Fields>> {
        let is_open_to = |one: &Fields, other: &Fields| match (one.text(DISK_DEVICE), other.text(DISK_DEVICE)) {
            (Some(wanted), device) => Some(wanted) == device,
            (None, None) => true,
            (None, device) => declared.iter().all(|rival| rival.text(DISK_DEVICE) != device),
        };
        let fit =
            |one, other| if is_open_to(one, other) { self.compare_record(one, other) } else { Likeness::Different };
        let fits: Vec<Vec<Likeness>> =
            declared.iter().map(|one| live.iter().map(|other| fit(one, other)).collect()).collect();
        let mut taken_by = vec![None; live.len()];
        let mut unmatched = Vec::new();
        for one in 0..declared.len() {
            if !find_partner(one, &fits, &mut taken_by, &mut vec![false; live.len()]) {
                unmatched.push(one);
            }
        }
        for one in unmatched {
            let is_free = |other: &usize| taken_by[*other].is_none() && is_open_to(&declared[one], &live[*other]);
            let differences = |other: &usize| {
                declared[one]
                    .entries()
                    .iter()
                    .filter(|entry| live[*other].at(&entry.path) != Some(&entry.value))
                    .count()
            };
            if let Some(other) = (0..live.len()).filter(is_free).min_by_key(differences) {
                taken_by[other] = Some(one);
            }
        }
        let partner = |one| taken_by.iter().position(|taker| *taker == Some(one)).map(|other| &live[other]);
        (0..declared.len()).map(partner).collect()
    }

    /// Each declared record must fit a live one of its own, and unless `more_is_fine` none may be left over.
    pub fn compare_records(&self, declared: &[Fields], live: &[Fields], more_is_fine: bool) -> Likeness {
        if declared.len() > live.len() || (declared.len() < live.len() && !more_is_fine) {
            return Likeness::Different;
        }
        let fits: Vec<Vec<Likeness>> =
            declared.iter().map(|one| live.iter().map(|other| self.compare_record(one, other)).collect()).collect();
        let mut partners = vec![None; live.len()];
        if !(0..declared.len()).all(|one| find_partner(one, &fits, &mut partners, &mut vec![false; live.len()])) {
            return Likeness::Different;
        }
        let doubt = partners.iter().enumerate().find_map(|(other, one)| match &fits[(*one)?][other] {
            Likeness::Unverified(reason) => Some(reason.clone()),
            _ => None,
        });
        doubt.map_or(Likeness::Equal, Likeness::Unverified)
    }

    pub fn compare_record(&self, declared: &Fields, live: &Fields) -> Likeness {
        let mut doubt: Option<Arc<str>> = None;
        for entry in declared.entries() {
            let value = self.launcher_value(live, &entry.path);
            let likeness = match &entry.value {
                Value::Records(records) => self.compare_records(records, value.records(), false),
                expected => compare(&entry.path, expected, &value),
            };
            match likeness {
                Likeness::Different => return Likeness::Different,
                Likeness::Unverified(reason) => doubt = Some(reason),
                Likeness::Equal => {}
            }
        }
        doubt.map_or(Likeness::Equal, Likeness::Unverified)
    }
}

/// One step of a maximum matching: finds a live record for `one`, moving earlier ones along if it has to.
fn find_partner(one: usize, fits: &[Vec<Likeness>], partners: &mut [Option<usize>], tried: &mut [bool]) -> bool {
    (0..partners.len()).any(|other| {
        let open = !matches!(fits[one][other], Likeness::Different) && !std::mem::replace(&mut tried[other], true);
        let free = open && partners[other].is_none_or(|rival| find_partner(rival, fits, partners, tried));
        if free {
            partners[other] = Some(one);
        }
        free
    })
}
