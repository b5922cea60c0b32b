//! While a source or a stack cannot be read whole, what it declared before stands in for what cannot be seen.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use crate::declared::Loaded;
use crate::drift::Claim;
use crate::model::{Declaration, Format, Identity, OwnerKind, Problem};

/// What makes two claims one declaration. A Crossplane object is the same whichever source it is seen in, and a
/// template's resource whether or not its stack is known.
fn name(declaration: &Declaration) -> (Format, &str, &str) {
    let at = &declaration.at;
    (at.format, if matches!(at.format, Format::Crossplane | Format::Upjet) { "" } else { &at.source }, &at.address)
}

/// Puts the `stored` claims that may still be declared in place of their fresh twins. `stacks_unread` is why some
/// stack could not be read. Returns a warning for each file that is stood in for.
pub fn restore(
    claims: &mut Vec<Claim>,
    stored: &[Claim],
    loaded: &Loaded,
    stacks_unread: Option<&Arc<str>>,
) -> Vec<Problem> {
    if stored.is_empty() {
        return Vec::new();
    }
    let all_fresh = || claims.iter().map(|claim| &claim.declaration).chain(&loaded.declarations);
    let fresh: HashSet<_> = all_fresh().map(|declaration| (&declaration.at.source, &declaration.at.address)).collect();
    let with_id: HashSet<_> = all_fresh()
        .filter(|one| matches!(one.identity, Identity::Id(_) | Identity::Version { number: Some(_), .. }))
        .map(|one| name(one))
        .collect();
    let any_broken = loaded.blind_spots.values().any(|spots| spots.broken);
    let (mut standing, mut files) = (Vec::new(), BTreeSet::new());
    for claim in stored {
        let (old, at) = (&*claim.declaration, &claim.declaration.at);
        let is_gone = !fresh.contains(&(&at.source, &at.address));
        // What is gone from a good file may have moved into a broken one.
        if loaded
            .blind_spots
            .get(&at.source)
            .is_some_and(|spots| spots.empty || spots.files.contains(&at.file) || (spots.broken && is_gone))
        {
            files.insert(&at.file);
            standing.push(claim.clone());
        } else if with_id.contains(&name(old)) {
        } else if let Some(reason) =
            stacks_unread.filter(|_| old.owner.kind == OwnerKind::Stack || at.format == Format::CloudFormation)
        {
            // Its parameters may have changed since, so it keeps its findings and is not compared.
            let mut declaration = old.clone();
            declaration.policy.busy = Some(reason.to_string());
            standing.push(Claim { declaration: Arc::new(declaration), sure: claim.sure });
        } else if any_broken
            && !is_gone
            && name(old).1.is_empty()
            && matches!(old.identity, Identity::Id(_) | Identity::Version { number: Some(_), .. })
        {
            // Its id came from a cluster's copy, in a source that cannot be read now.
            standing.push(claim.clone());
        }
    }
    let replaced: HashSet<_> = standing.iter().map(|claim| name(&claim.declaration)).collect();
    claims.retain(|claim| !replaced.contains(&name(&claim.declaration)));
    claims.extend(standing);
    let message = "its last good content stands until its source reads whole again; an empty file or folder counts as half-written, so leave a comment in it";
    files.into_iter().take(10).map(|file| Problem::at(file, 0, message)).collect()
}
