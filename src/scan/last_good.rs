//! While a source or a stack cannot be read whole, what it declared before stands in for what cannot be seen.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use crate::declared::Loaded;
use crate::drift::Claim;
use crate::model::{Declaration, Format, Identity, OwnerKind, Problem};

/// Whether two declarations of one address are one. Crossplane's names recur in overlays and clusters, so there it
/// takes the same file or the same resource.
fn is_twin(old: &Declaration, new: &Declaration) -> bool {
    let same_source = old.at.source == new.at.source;
    match old.at.format {
        format if format != new.at.format => false,
        Format::Crossplane | Format::Upjet => {
            old.identity == new.identity || (same_source && old.at.file == new.at.file)
        }
        _ => same_source,
    }
}

fn has_id(declaration: &Declaration) -> bool {
    matches!(declaration.identity, Identity::Id(_) | Identity::Version { number: Some(_), .. })
}

fn by_address<'a>(all: impl Iterator<Item = &'a Arc<Declaration>>) -> HashMap<&'a str, Vec<&'a Declaration>> {
    let mut index: HashMap<_, Vec<_>> = HashMap::new();
    all.for_each(|one| index.entry(one.at.address.as_str()).or_default().push(&**one));
    index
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
    let with_id = by_address(all_fresh().filter(|one| has_id(one)));
    let any_broken = loaded.blind_spots.values().any(|spots| spots.broken);
    let (mut standing, mut files) = (Vec::new(), BTreeSet::new());
    for claim in stored.iter().filter(|claim| claim.sure || claim.found) {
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
        } else if with_id.get(at.address.as_str()).is_some_and(|all| all.iter().any(|new| is_twin(old, new))) {
        } else if let Some(reason) =
            stacks_unread.filter(|_| old.owner.kind == OwnerKind::Stack || at.format == Format::CloudFormation)
        {
            // Its parameters may have changed since, so it keeps its findings and is not compared.
            let mut declaration = old.clone();
            declaration.policy.busy = Some(reason.to_string());
            standing.push(Claim { declaration: Arc::new(declaration), ..*claim });
        } else if any_broken && !is_gone && matches!(at.format, Format::Crossplane | Format::Upjet) && has_id(old) {
            // Its id came from a cluster's copy, in a source that cannot be read now.
            standing.push(claim.clone());
        }
    }
    let replacing = by_address(standing.iter().map(|claim| &claim.declaration));
    claims.retain(|Claim { declaration: new, .. }| {
        !replacing.get(new.at.address.as_str()).is_some_and(|all| all.iter().any(|old| is_twin(old, new)))
    });
    claims.extend(standing);
    let message = "its last good content stands until its source reads whole again; an empty file or folder counts as half-written, so leave a comment in it";
    files.into_iter().take(10).map(|file| Problem::at(file, 0, message)).collect()
}
