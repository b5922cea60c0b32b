//! User data, reduced on receipt to digests that are keyed for this installation.

use std::fmt;
use std::io::Read;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};

use super::Value;

/// EC2 takes 16 KB of user data, and deflate cannot expand that past this.
const MAX_UNZIPPED: u64 = 17 << 20;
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
    flate2::read::MultiGzDecoder::new(zipped).take(MAX_UNZIPPED).read_to_end(&mut content).ok()?;
    Some(content)
}
