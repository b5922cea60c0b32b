//! Splits the scopes between processes that know nothing of each other.

use std::str::FromStr;

use crate::model::Scope;

const MOST: u32 = 1000;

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
        let numbers =
            text.split_once('/').and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
        let shard = numbers
            .filter(|(index, count)| index < count && *count <= MOST)
            .map(|(index, count)| Self { index, count });
        shard.ok_or(format!(
            "{text:?} is not a shard; give I/N, where I is from 0 to N-1 and N at most {MOST}, such as 0/3"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Provider;

    #[test]
    fn each_scope_has_one_shard_and_a_new_shard_takes_only_its_share() {
        let (mut random, mut sizes) = (fastrand::Rng::with_seed(1), [0; 5]);
        for _ in 0..1000 {
            let account = random.u64(100_000_000_000..999_999_999_999).to_string().into();
            let scope = Scope { provider: Provider::Aws, account, region: "eu-west-1".into() };
            let [before, after] = [4, 5]
                .map(|count| Vec::from_iter((0..count).filter(|index| Shard { index: *index, count }.has(&scope))));
            assert!(before.len() == 1 && (after == before || after == [4]));
            sizes[after[0] as usize] += 1;
        }
        assert!(sizes.iter().all(|size| (150..250).contains(size)), "{sizes:?}");
    }
}
