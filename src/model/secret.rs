//! User data, reduced on receipt to digests that are keyed for this installation.

use std::fmt;
use std::io::Read;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};

use super::Value;

/// User data is at most 32 KB, and scripts pack to about a fifth. Past either limit it is compared as it is packed.
const MAX_UNZIPPED: usize = 1 << 20;
const MAX_RATIO: usize = 100;
const SHA1_OF_NOTHING: &str = "da39a3ee5e6b4b0d3255bfef95601890afd80709";

#[derive(Clone, Serialize, Deserialize)]
pub struct Secret {
    /// Of the content, after base64 and gzip are undone.
    digest: String,
    /// Of the SHA-1 that Terraform's provider keeps in place of the content, before version 6.
    sha1: String,
    /// Kept only for `--show-user-data`, and never stored.
    #[serde(skip)]
    pub text: Option<String>,
}

impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest || self.sha1 == other.sha1
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Secret")
    }
}

#[derive(Clone, Copy)]
pub struct Digester {
    pub key: [u8; 32],
    pub keep_text: bool,
}

impl Digester {
    /// One with a new key, for digests that do not outlive the process.
    pub fn random() -> Self {
        let mut key = [0; 32];
        getrandom::fill(&mut key).expect("the system has a random number generator");
        Self { key, keep_text: false }
    }

    /// User data in any of its written forms: base64, plain text, or Terraform's SHA-1.
    pub fn user_data(&self, written: &str) -> Value {
        let raw = BASE64_STANDARD.decode(written.trim().replace(['\r', '\n'], "")).unwrap_or_else(|_| written.into());
        if raw.is_empty() || written == SHA1_OF_NOTHING {
            return Value::None;
        }
        let hashed = written.len() == SHA1_OF_NOTHING.len() && written.bytes().all(|byte| byte.is_ascii_hexdigit());
        let sha1 = match hashed {
            true => written.to_owned(),
            false => super::hex(&Sha1::digest(&raw)),
        };
        let content = unzipped(&raw).unwrap_or(raw);
        let keyed = |bytes: &[u8]| blake3::keyed_hash(&self.key, bytes).to_hex()[..32].to_owned();
        Value::Secret(Arc::new(Secret {
            digest: keyed(&content),
            sha1: keyed(sha1.as_bytes()),
            text: (self.keep_text && !hashed).then(|| String::from_utf8_lossy(&content).into_owned()),
        }))
    }
}

fn unzipped(raw: &[u8]) -> Option<Vec<u8>> {
    let mut content = Vec::new();
    let zipped = raw.starts_with(&[0x1f, 0x8b]).then_some(raw)?;
    let limit = (MAX_RATIO * raw.len()).min(MAX_UNZIPPED);
    let size = flate2::bufread::MultiGzDecoder::new(zipped).take(limit as u64 + 1).read_to_end(&mut content).ok()?;
    (size <= limit).then_some(content)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn gzip_is_undone_within_the_limits_and_never_cut_short() {
        let digester = Digester::random();
        let packed = |text: &str| {
            let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
            encoder.write_all(text.as_bytes()).unwrap();
            digester.user_data(&BASE64_STANDARD.encode(encoder.finish().unwrap()))
        };
        let numbers = |count| String::from_iter((0..count).map(|number| format!("echo {number:010}\n")));
        let (inside, large, dense) = (numbers(MAX_UNZIPPED / 16), numbers(MAX_UNZIPPED / 16 + 1), "#".repeat(100_000));
        assert_eq!(packed(&inside), digester.user_data(&inside));
        for past in [large, dense] {
            assert_ne!(packed(&past), digester.user_data(&past));
            assert_ne!(packed(&past), packed(&format!("{past}more")));
            assert_eq!(packed(&past), packed(&past));
        }
    }
}
