//! Signature V3, ACS3-HMAC-SHA256, for a `POST /` with its parameters in the query and no body.

use std::collections::BTreeMap;

use hmac::{Hmac, KeyInit, Mac};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use sha2::{Digest, Sha256};

const ALGORITHM: &str = "ACS3-HMAC-SHA256";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub fn sha256(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

/// Sorted and percent-encoded. Form encoding would be wrong.
pub fn canonical_query(parameters: &[(&str, &str)]) -> String {
    let sorted: BTreeMap<_, _> = parameters.iter().copied().collect();
    let pair = |(key, value)| format!("{}={}", utf8_percent_encode(key, ESCAPED), utf8_percent_encode(value, ESCAPED));
    Vec::from_iter(sorted.into_iter().map(pair)).join("&")
}

/// The `Authorization` header. `headers` are the ones to sign, with names in lower case.
pub fn authorization(key_id: &str, secret: &str, query: &str, headers: &BTreeMap<&str, String>) -> String {
    let names = Vec::from_iter(headers.keys().copied()).join(";");
    let block = String::from_iter(headers.iter().map(|(name, value)| format!("{name}:{}\n", value.trim())));
    let request = format!("POST\n/\n{query}\n{block}\n{names}\n{}", sha256(""));
    let mut mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("HMAC takes a key of any length");
    mac.update(format!("{ALGORITHM}\n{}", sha256(&request)).as_bytes());
    let signature = hex::encode(mac.finalize().into_bytes());
    format!("{ALGORITHM} Credential={key_id},SignedHeaders={names},Signature={signature}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn signature(action: &str, token: Option<&str>, parameters: &[(&str, &str)]) -> String {
        let headers = [
            ("host", "ecs.cn-shanghai.aliyuncs.com"),
            ("x-acs-action", action),
            ("x-acs-content-sha256", &sha256("")),
            ("x-acs-date", "2023-10-26T10:22:32Z"),
            ("x-acs-signature-nonce", "3156853299f313e23d1673dc12e1703d"),
            ("x-acs-version", "2014-05-26"),
        ];
        let headers = headers.into_iter().chain(token.map(|token| ("x-acs-security-token", token)));
        let headers = headers.map(|(name, value)| (name, value.to_owned())).collect();
        let header = authorization("YourAccessKeyId", "YourAccessKeySecret", &canonical_query(parameters), &headers);
        header.rsplit('=').next().unwrap().to_owned()
    }

    #[test]
    fn alibabas_documented_example_is_reproduced() {
        let parameters =
            [("RegionId", "cn-shanghai"), ("ImageId", "win2019_1809_x64_dtc_zh-cn_40G_alibase_20230811.vhd")];
        assert_eq!(
            signature("RunInstances", None, &parameters),
            "06563a9e1b43f5dfe96b81484da74bceab24a1d853912eee15083a6f0f3283c0"
        );
    }

    #[test]
    fn a_token_and_awkward_characters_sign_as_alibabas_sdk_signs_them() {
        let parameters = [
            ("RegionId", "cn-shanghai"),
            ("InstanceIds", r#"["i-a","i-b"]"#),
            ("MaxResults", "100"),
            ("NextToken", "a+b/c="),
            ("Tag.1.Key", "a b*c~d"),
            ("Tag.1.Value", "测试"),
        ];
        assert_eq!(
            signature("DescribeInstances", Some("ExampleToken"), &parameters),
            "dc93f4cd5dd7d66bc56681ca308f4ecdbe386a59d510431bba227135998be465"
        );
    }
}
