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
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const DIGEST_BYTES: usize = 16;
const SHA1_OF_NOTHING: &str = "da39a3ee5e6b4b0d3255bfef95601890afd80709";

#[derive(Clone, Serialize, Deserialize)]
pub struct Secret {
    /// The digest of the content, after base64 and gzip are undone.
    digest: String,
    /// The digest of the SHA-1 that Terraform's provider keeps in place of the content, before version 6.
    sha1: String,
    /// Kept only for `--show-user-data`, and never stored.
    #[serde(skip)]
    pub text: Option<String>,
}

impl Secret {
    /// Two that are equal share one of these.
    pub(super) fn digests(&self) -> [&str; 2] {
        [&self.digest, &self.sha1]
    }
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
    /// A digester with a new key, for digests that do not outlive the process.
    pub fn random() -> Self {
        let mut key = [0; 32];
        getrandom::fill(&mut key).expect("the system has a random number generator");
        Self { key, keep_text: false }
    }

    /// User data in any of its written forms: base64, plain text, or Terraform's SHA-1.
    pub fn user_data(&self, written: &str) -> Value {
        let raw = decoded(written);
        if raw.is_empty() || written == SHA1_OF_NOTHING {
            return Value::None;
        }
        let is_only_a_hash = is_sha1(written);
        let sha1 = if is_only_a_hash { written.to_owned() } else { hex::encode(Sha1::digest(&raw)) };
        let content = unzipped(&raw).unwrap_or(raw);

        let mut secret = Secret { digest: self.digest(&content), sha1: self.digest(sha1.as_bytes()), text: None };
        if self.keep_text && !is_only_a_hash {
            secret.text = Some(String::from_utf8_lossy(&content).into_owned());
        }
        Value::Secret(Arc::new(secret))
    }

    fn digest(&self, bytes: &[u8]) -> String {
        let hash = blake3::keyed_hash(&self.key, bytes);
        hex::encode(&hash.as_bytes()[..DIGEST_BYTES])
    }
}

/// The bytes that base64 stands for. Any other text stands for itself.
fn decoded(written: &str) -> Vec<u8> {
    let one_line = written.trim().replace(['\r', '\n'], "");
    BASE64_STANDARD.decode(one_line).unwrap_or_else(|_| written.into())
}

fn is_sha1(text: &str) -> bool {
    text.len() == SHA1_OF_NOTHING.len() && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// `None` if it is not gzip, or unpacks to more than the limits.
fn unzipped(raw: &[u8]) -> Option<Vec<u8>> {
    if !raw.starts_with(&GZIP_MAGIC) {
        return None;
    }
    let limit = (MAX_RATIO * raw.len()).min(MAX_UNZIPPED);
    let mut decoder = flate2::bufread::MultiGzDecoder::new(raw).take(limit as u64 + 1);
    let mut content = Vec::new();
    decoder.read_to_end(&mut content).ok()?;
    if content.len() > limit {
        return None;
    }
    Some(content)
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
        let inside = numbers(MAX_UNZIPPED / 16);
        let large = numbers(MAX_UNZIPPED / 16 + 1);
        let dense = "#".repeat(100_000);
        assert_eq!(packed(&inside), digester.user_data(&inside));
        for past in [large, dense] {
            assert_ne!(packed(&past), digester.user_data(&past));
            assert_ne!(packed(&past), packed(&format!("{past}more")));
            assert_eq!(packed(&past), packed(&past));
        }
    }
}
