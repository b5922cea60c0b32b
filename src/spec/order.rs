//! The order of versions, as far as their names give it.

use std::collections::BTreeMap;

use super::Spec;

/// Puts the versions that are numbered under one name oldest first, in the places that they hold between them.
pub fn sort_versions<S: AsRef<Spec> + Clone>(specs: &mut [S]) {
    let mut series: BTreeMap<String, Vec<(Vec<u64>, usize)>> = BTreeMap::new();
    for (at, spec) in specs.iter().enumerate() {
        if let Some((name, numbers)) = numbered(spec.as_ref()) {
            series.entry([name.0, name.1].join("#")).or_default().push((numbers, at));
        }
    }
    for mut versions in series.into_values().filter(|versions| !versions.is_sorted()) {
        let places = Vec::from_iter(versions.iter().map(|(_, at)| *at));
        versions.sort();
        let sorted = Vec::from_iter(versions.iter().map(|(_, at)| specs[*at].clone()));
        places.into_iter().zip(sorted).for_each(|(at, spec)| specs[at] = spec);
    }
}

/// Names two versions of one type whose order their names do not give.
pub fn unclear_order(specs: &[Spec]) -> Option<String> {
    let series = |spec| numbered(spec).map(|(name, _)| name);
    let mut pairs = specs.iter().enumerate().flat_map(|(at, a)| specs[at + 1..].iter().map(move |b| (a, b)));
    let (a, b) = pairs.find(|(a, b)| {
        (series(a).is_none() || series(a) != series(b)) && a.types.keys().any(|name| b.types.contains_key(name))
    })?;
    Some(format!(
        "holds {} and {}, whose names do not say which is newer; give each on its own, oldest first",
        a.version, b.version
    ))
}

/// The text around its numbers, and those. Beside others of its name, one number is a version too: `v2`, `v10`.
fn numbered(spec: &Spec) -> Option<((&str, &str), Vec<u64>)> {
    if let Some((name, numbers)) = version_key(&spec.version) {
        return Some(((name, ""), numbers));
    }
    let (before, rest) = spec.version.split_at(spec.version.find(|c: char| c.is_ascii_digit())?);
    let (number, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
    Some(((before, after), vec![number.parse().ok()?]))
}

/// `provider-aws-v0.58.0` is `provider-aws-v` with 0, 58 and 0. It takes two numbers to make a version.
pub fn version_key(label: &str) -> Option<(&str, Vec<u64>)> {
    let starts = label
        .char_indices()
        .filter(|(at, c)| c.is_ascii_digit() && !label[..*at].ends_with(|c: char| c.is_ascii_digit()));
    starts
        .map(|(at, _)| {
            (
                &label[..at],
                label[at..].split(['.', '-', '_']).map_while(|number| number.parse().ok()).collect::<Vec<_>>(),
            )
        })
        .find(|(_, numbers)| numbers.len() > 1)
}
