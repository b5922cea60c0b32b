//! Long listings: how many calls they take, and splitting those that are slow.

use crate::support::binary::{Sandbox, findings};
use crate::support::cloud::{ALWAYS, Cloud, Fault};
use crate::support::generate;

/// The calls of a check that finds just what was planted.
fn calls(instances: usize, fault: Option<Fault>) -> (usize, usize) {
    let planted = generate::declared_instances(instances, 7);
    let pages = instances.div_ceil(1000) + planted.estate.volumes.len().div_ceil(500);
    let cloud = Cloud::start(planted.estate);
    cloud.behave_as_if_distant();
    fault.into_iter().for_each(|fault| cloud.fail("us-east-1", fault, ALWAYS));
    let sandbox = Sandbox::with(&cloud.url);
    assert_eq!(findings(&sandbox.write("all.yaml", planted.manifests).json("check all.yaml", 1)), planted.findings);
    let calls = cloud.take_calls();
    assert!(!calls.contains_key("throttled"));
    (calls["DescribeInstances"], calls.values().sum::<usize>() - pages)
}

#[test]
fn a_slow_listing_is_split_and_is_read_in_order_where_wildcards_match_nothing() {
    // The first page and six slices; and then the rest of the pages, of which this server leaves one empty.
    assert_eq!(calls(1100, None).0, 7);
    assert_eq!(calls(1100, Some(Fault::NoWildcards)).0, 9);
}

#[test]
#[ignore = "slow in a debug build"]
fn ten_thousand_instances_take_at_most_twenty_calls_beyond_their_pages() {
    let (_, further) = calls(10_000, None);
    assert!(further <= 20, "{further}");
}
