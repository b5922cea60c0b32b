//! Splits the scopes between processes that know nothing of each other.

use std::str::FromStr;

use crate::model::Scope;

const MOST_SHARDS: u32 = 1000;

#[derive(Clone, Copy, PartialEq)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    pub const ONLY: Self = Self { index: 0, count: 1 };

    /// Each scope goes to the shard that hashes highest with it, so a new shard takes its part and moves nothing else.
    pub fn has(self, scope: &Scope) -> bool {
        let weight = |index: &u32| *blake3::hash(format!("{index} {scope}").as_bytes()).as_bytes();
        self.count == 1 || (0..self.count).max_by_key(weight) == Some(self.index)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some((index, count)) = text.split_once('/')
            && let Ok(index) = index.trim().parse()
            && let Ok(count) = count.trim().parse()
            && index < count
            && count <= MOST_SHARDS
        {
            return Ok(Self { index, count });
        }
        Err(format!(
            "{text:?} is not a shard; give I/N, where I is from 0 to N-1 and N at most {MOST_SHARDS}, such as 0/3"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scan::fixtures::scope;

    #[test]
    fn each_scope_has_one_shard_and_a_new_shard_takes_only_its_share() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut sizes = [0; 5];
        for _ in 0..1000 {
            let scope = scope(&format!("{}/eu-west-1", random.u64(100_000_000_000..999_999_999_999)));
            let owners = |count| Vec::from_iter((0..count).filter(|&index| Shard { index, count }.has(&scope)));
            let before = owners(4);
            let after = owners(5);
            assert!(before.len() == 1 && (after == before || after == [4]));
            sizes[after[0] as usize] += 1;
        }
        assert!(sizes.iter().all(|size| (150..250).contains(size)), "{sizes:?}");
    }
}
