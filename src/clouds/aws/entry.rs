//! Chooses the region for the calls that are about a whole account: STS, DescribeRegions and Organizations.

use super::partition::Partition;
use crate::model::Str;

/// A region that needs no opt-in, since STS elsewhere refuses every account that has not opted in. One of `scanned`
/// comes first, as a private network or a service control policy may allow no other. `configured` is the region of
/// the environment or the profile. `None` if there is nothing to tell the partition by, or all is excluded.
pub fn entry_region(scanned: &[Str], configured: Option<&str>, exclude: &[Str]) -> Option<Str> {
    let mut candidates: Vec<&str> = scanned.iter().map(Str::as_str).collect();
    if let Some(configured) = configured {
        // Declarations can name several partitions, and the credentials are of the configured one.
        if scanned.iter().any(|region| Partition::of(region) == Partition::of(configured)) {
            candidates.retain(|region| Partition::of(region) == Partition::of(configured));
        }
        candidates.sort_by_key(|region| *region != configured);
        candidates.push(configured);
    }
    let partition = Partition::of(candidates.first()?);
    candidates.extend(partition.default_regions);
    candidates.retain(|region| partition.default_regions.contains(region));
    candidates.into_iter().map(Str::from).find(|region| !exclude.contains(region))
}
