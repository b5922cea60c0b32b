//! The hash that a content is stored by.

use anyhow::{Error, Result, anyhow};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hash([u8; 16]);

/// The start of a hash, which is enough to tell one version of a record from the next.
pub type Digest = [u8; 8];

impl Hash {
    pub fn of(text: &[u8]) -> Self {
        Self(*blake3::hash(text).as_bytes().first_chunk().expect("BLAKE3 gives 32 bytes"))
    }

    pub fn from_hex(text: &str) -> Result<Self> {
        Ok(Self(hex::FromHex::from_hex(text)?))
    }

    /// For `SELECT unhex(value) FROM json_each(?)`.
    pub fn json_list(hashes: impl IntoIterator<Item = Self>) -> Result<String> {
        Ok(serde_json::to_string(&Vec::from_iter(hashes.into_iter().map(|hash| hex::encode(hash.0))))?)
    }

    /// As its column holds it.
    pub fn blob(self) -> Vec<u8> {
        self.0.to_vec()
    }

    pub fn digest(self) -> Digest {
        *self.0.first_chunk().expect("a digest is shorter")
    }

    pub fn number(self) -> u128 {
        u128::from_be_bytes(self.0)
    }
}

impl TryFrom<Vec<u8>> for Hash {
    type Error = Error;

    fn try_from(blob: Vec<u8>) -> Result<Self> {
        Ok(Self(blob.try_into().map_err(|_| anyhow!("a stored hash is damaged; restore a backup"))?))
    }
}
