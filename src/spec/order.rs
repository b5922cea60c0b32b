//! The order of versions, as far as their names give it.

use std::collections::BTreeMap;

use super::Spec;

/// The text around a version's numbers. Versions with the same text can be put in order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Series<'a> {
    before: &'a str,
    after: &'a str,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Numbered {
    numbers: Vec<u64>,
    position: usize,
}

/// Puts the versions of each series oldest first, in the positions that the series holds.
pub fn sort_versions<S: AsRef<Spec> + Clone>(specs: &mut [S]) {
    let mut by_series: BTreeMap<Series, Vec<Numbered>> = BTreeMap::new();
    for (position, spec) in specs.iter().enumerate() {
        if let Some((series, numbers)) = series_and_numbers(&spec.as_ref().version) {
            by_series.entry(series).or_default().push(Numbered { numbers, position });
        }
    }
    let unsorted: Vec<Vec<Numbered>> = by_series.into_values().filter(|versions| !versions.is_sorted()).collect();
    for mut versions in unsorted {
        let positions: Vec<usize> = versions.iter().map(|version| version.position).collect();
        versions.sort();
        let sorted: Vec<S> = versions.iter().map(|version| specs[version.position].clone()).collect();
        for (position, spec) in positions.into_iter().zip(sorted) {
            specs[position] = spec;
        }
    }
}

/// A message about the first two versions that share a type, and whose names do not give their order.
pub fn unclear_order(specs: &[Spec]) -> Option<String> {
    for (position, a) in specs.iter().enumerate() {
        for b in &specs[position + 1..] {
            if !are_of_one_series(a, b) && a.types.keys().any(|name| b.types.contains_key(name)) {
                return Some(format!(
                    "holds {} and {}, whose names do not say which is newer; give each on its own, oldest first",
                    a.version, b.version
                ));
            }
        }
    }
    None
}

fn are_of_one_series(a: &Spec, b: &Spec) -> bool {
    match (series_and_numbers(&a.version), series_and_numbers(&b.version)) {
        (Some((a, _)), Some((b, _))) => a == b,
        _ => false,
    }
}

/// Unlike [`version_key`], this accepts a single number, as in `v2` and `v10`.
fn series_and_numbers(version: &str) -> Option<(Series<'_>, Vec<u64>)> {
    if let Some((before, numbers)) = version_key(version) {
        return Some((Series { before, after: "" }, numbers));
    }
    let (before, rest) = version.split_at(version.find(is_digit)?);
    let (number, after) = rest.split_at(rest.find(|c| !is_digit(c)).unwrap_or(rest.len()));
    Some((Series { before, after }, vec![number.parse().ok()?]))
}

/// `provider-aws-v0.58.0` is `provider-aws-v` with 0, 58 and 0. It takes two numbers to make a version.
pub fn version_key(label: &str) -> Option<(&str, Vec<u64>)> {
    for (start, _) in label.match_indices(is_digit) {
        let (name, rest) = label.split_at(start);
        if name.ends_with(is_digit) {
            continue;
        }
        let numbers: Vec<u64> = rest.split(['.', '-', '_']).map_while(|number| number.parse().ok()).collect();
        if numbers.len() > 1 {
            return Some((name, numbers));
        }
    }
    None
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}
