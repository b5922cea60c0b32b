//! While a source cannot be read whole, what it declared before stands in for what cannot be seen.

use std::collections::{BTreeSet, HashSet};

use crate::declared::Loaded;
use crate::drift::Claim;
use crate::model::Problem;

/// Adds the `stored` claims that may still be declared. Returns a warning for each file that they come from.
pub fn restore(claims: &mut Vec<Claim>, stored: Vec<Claim>, loaded: &Loaded) -> Vec<Problem> {
    let name = |claim: &Claim| (claim.declaration.at.source.clone(), claim.declaration.at.address.clone());
    let fresh: HashSet<_> =
        loaded.declarations.iter().map(|declaration| (&declaration.at.source, &declaration.at.address)).collect();
    let may_stand = |claim: &Claim| {
        let at = &claim.declaration.at;
        // What is gone from a good file may have moved into a broken one.
        let moved = || !fresh.contains(&(&at.source, &at.address));
        loaded
            .blind_spots
            .get(&at.source)
            .is_some_and(|spots| spots.empty || spots.files.contains(&at.file) || (spots.broken && moved()))
    };
    let standing: Vec<Claim> = stored.into_iter().filter(may_stand).collect();
    let replaced: HashSet<_> = standing.iter().map(name).collect();
    claims.retain(|claim| !replaced.contains(&name(claim)));
    let files: BTreeSet<_> = standing.iter().map(|claim| claim.declaration.at.file.clone()).collect();
    claims.extend(standing);
    let message = "its last good content stands until its source reads whole again; an empty file or folder counts as half-written, so leave a comment in it";
    files.iter().take(10).map(|file| Problem::at(file, 0, message)).collect()
}
