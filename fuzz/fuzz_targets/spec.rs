//! Specifications in any format, packed or not, with a line `====` between two. The first is compared with the last,
//! and with itself, which must show no change.

#![no_main]

use fleetdrift::spec::{builtin, diff, read};

const BETWEEN: &[u8] = b"\n====\n";

libfuzzer_sys::fuzz_target!(init: fleetdrift_fuzz::one_thread(), |bytes: &[u8]| {
    let cut = bytes.windows(BETWEEN.len()).position(|window| window == BETWEEN);
    let files = cut.map_or([bytes, b""], |cut| [&bytes[..cut], &bytes[cut + BETWEEN.len()..]]);
    let read = |bytes| read::versions(&fleetdrift_fuzz::input("spec", bytes)).unwrap_or_default();
    let specs = Vec::from_iter(files.into_iter().flat_map(read));
    let (Some(old), Some(new)) = (specs.first(), specs.last()) else { return };
    assert!(diff(old, old, None).ok().is_none_or(|diff| diff.types.is_empty()));
    builtin::extract(new, "rules").ok();
    for one in diff(old, new, None).into_iter().flat_map(|diff| diff.types) {
        for change in &one.changes {
            new.types[&one.name].effective_update(new.family, &change.path);
        }
    }
});
