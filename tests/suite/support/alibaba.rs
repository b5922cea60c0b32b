//! A loopback ECS, ROS and STS endpoint. It checks each signature with code of its own, and fails on demand.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard};

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post, put};
use chrono::{NaiveDateTime, TimeDelta, Utc};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::cloud::RUNTIME;
use super::ecs::{ACCOUNT, Ecs, Parameters, REGION, Refusal};

pub const KEY_ID: &str = "dummy-id";
pub const SECRET: &str = "dummy-secret";
pub const OIDC_TOKEN: &str = "dummy.oidc+token/=";
const METADATA_TOKEN: &str = "dummy-metadata-token";

#[derive(Clone, Copy)]
pub enum Fault {
    Refused(u16, &'static str),
    /// No permission, which ECS may answer with an empty list. Only a dry run is refused.
    Hidden,
    /// A 200 with no list in it.
    Blank,
    /// The page points back at itself.
    RepeatedToken,
}

struct PlannedFault {
    action: &'static str,
    fault: Fault,
    calls_left: usize,
}

/// A request that passed the signature check.
pub struct Request {
    pub action: String,
    /// Empty if the action takes no signature.
    pub key_id: String,
    pub parameters: Parameters,
}

#[derive(Default)]
pub struct World {
    pub ecs: Ecs,
    pub requests: Vec<Request>,
    /// How long the keys that are issued say that they last.
    pub key_life: TimeDelta,
    faults: Vec<PlannedFault>,
    nonces: HashSet<String>,
    issued: usize,
    /// Set it to keep each answer, so that a benchmark times the client.
    pub rendered: Option<BTreeMap<(String, Parameters), Bytes>>,
}

#[derive(Clone)]
pub struct Alibaba {
    pub url: String,
    world: Arc<Mutex<World>>,
}

impl Alibaba {
    /// The estate is in [`REGION`]; every other region is empty.
    pub fn start(ecs: Ecs) -> Self {
        let listener = RUNTIME.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let world = Arc::new(Mutex::new(World { ecs, key_life: TimeDelta::hours(1), ..World::default() }));
        let cloud = Self { url: format!("http://{}", listener.local_addr().unwrap()), world };
        let routes = axum::Router::new()
            .route("/", post(serve))
            .route("/latest/api/token", put(async || METADATA_TOKEN))
            .route("/latest/meta-data/ram/security-credentials/", get(async || "reader"))
            .route("/latest/meta-data/ram/security-credentials/{role}", get(instance_role));
        RUNTIME.spawn(axum::serve(listener, routes.with_state(cloud.clone())).into_future());
        cloud
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap()
    }

    /// Spoils the next calls of an action.
    pub fn fail(&self, action: &'static str, fault: Fault, calls: usize) {
        self.world().faults.push(PlannedFault { action, fault, calls_left: calls });
    }

    pub fn heal(&self) {
        self.world().faults.clear();
    }

    pub fn calls(&self, action: &str) -> usize {
        self.world().requests.iter().filter(|request| request.action == action).count()
    }
}

async fn serve(
    State(cloud): State<Alibaba>,
    Query(parameters): Query<Parameters>,
    headers: HeaderMap,
    body: Bytes,
) -> (StatusCode, Bytes) {
    let key = (header(&headers, "x-acs-action").to_owned(), parameters.clone());
    if let Some(known) = cloud.world().rendered.as_ref().and_then(|rendered| rendered.get(&key)) {
        return (StatusCode::OK, known.clone());
    }
    let (status, mut answer) = match cloud.world().answer(&headers, parameters, &body) {
        Ok(answer) => (200, answer),
        // A real signature error quotes what it signed.
        Err((status, code)) if code.contains("Signature") => {
            (status, json!({"Code": code, "Message": format!("server string to sign is {headers:?}")}))
        }
        Err((status, code)) => (status, json!({"Code": code, "Message": "As the test asked."})),
    };
    answer["RequestId"] = json!("0A1B2C3D");
    let text = Bytes::from(answer.to_string());
    if status == 200
        && let Some(rendered) = &mut cloud.world().rendered
    {
        rendered.insert(key, text.clone());
    }
    (StatusCode::from_u16(status).unwrap(), text)
}

async fn instance_role(
    State(cloud): State<Alibaba>,
    Path(role): Path<String>,
    headers: HeaderMap,
) -> Result<Json<Value>, StatusCode> {
    match header(&headers, "x-aliyun-ecs-metadata-token") {
        METADATA_TOKEN if role == "reader" => Ok(Json(cloud.world().issue())),
        METADATA_TOKEN => Err(StatusCode::NOT_FOUND),
        _ => Err(StatusCode::FORBIDDEN),
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers.get(name).map_or("", |value| value.to_str().unwrap().trim())
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) {
            escaped.push(byte.into());
        } else {
            escaped += &format!("%{byte:02X}");
        }
    }
    escaped
}

/// The secret of the key with this id.
fn secret_of(key_id: &str, headers: &HeaderMap) -> Result<String, Refusal> {
    if key_id == KEY_ID {
        Ok(SECRET.to_owned())
    } else if !key_id.starts_with("STS.") {
        Err((404, "InvalidAccessKeyId.NotFound"))
    } else if header(headers, "x-acs-security-token") == format!("token-{key_id}") {
        Ok(format!("secret-{key_id}"))
    } else {
        Err((400, "InvalidSecurityToken.MismatchWithAccessKey"))
    }
}

fn signature(secret: &str, parameters: &Parameters, headers: &HeaderMap, signed: &str, body_hash: &str) -> String {
    let query = Vec::from_iter(parameters.iter().map(|(key, value)| escaped(key) + "=" + &escaped(value))).join("&");
    let mut lines = vec!["POST".to_owned(), "/".into(), query];
    lines.extend(signed.split(';').map(|name| format!("{name}:{}", header(headers, name))));
    lines.extend(["", signed, body_hash].map(String::from));
    let text = format!("ACS3-HMAC-SHA256\n{}", hex::encode(Sha256::digest(lines.join("\n"))));
    hex::encode(Hmac::<Sha256>::new_from_slice(secret.as_bytes()).unwrap().chain_update(text).finalize().into_bytes())
}

impl World {
    /// The key `STS.N` has the secret `secret-STS.N` and the token `token-STS.N`.
    fn issue(&mut self) -> Value {
        self.issued += 1;
        let id = format!("STS.{}", self.issued);
        let expires = (Utc::now() + self.key_life).format("%FT%TZ");
        json!({
            "AccessKeyId": id,
            "AccessKeySecret": format!("secret-{id}"),
            "SecurityToken": format!("token-{id}"),
            "Expiration": expires.to_string(),
        })
    }

    /// Checks the signature, and returns the id of the key that made it.
    fn verify(&mut self, headers: &HeaderMap, parameters: &Parameters, body: &[u8]) -> Result<String, Refusal> {
        let parts = header(headers, "authorization").strip_prefix("ACS3-HMAC-SHA256 ").unwrap_or_default();
        let parts: BTreeMap<_, _> = parts.split(',').filter_map(|part| part.split_once('=')).collect();
        let [Some(&id), Some(&signed), Some(&given)] =
            ["Credential", "SignedHeaders", "Signature"].map(|key| parts.get(key))
        else {
            return Err((400, "IncompleteSignature"));
        };
        let names = Vec::from_iter(signed.split(';'));
        let body_hash = hex::encode(Sha256::digest(body));
        let mut needed =
            headers.keys().map(|name| name.as_str()).filter(|name| name.starts_with("x-acs-")).chain(["host"]);
        if !names.is_sorted()
            || !needed.all(|name| names.contains(&name))
            || header(headers, "x-acs-content-sha256") != body_hash
        {
            return Err((400, "IncompleteSignature"));
        }
        let secret = secret_of(id, headers)?;
        let date = NaiveDateTime::parse_from_str(header(headers, "x-acs-date"), "%FT%TZ");
        if !date.is_ok_and(|date| (Utc::now() - date.and_utc()).abs() < TimeDelta::minutes(15)) {
            Err((400, "InvalidTimeStamp.Expired"))
        } else if given != signature(&secret, parameters, headers, signed, &body_hash) {
            Err((400, "SignatureDoesNotMatch"))
        } else if !self.nonces.insert(header(headers, "x-acs-signature-nonce").into()) {
            Err((400, "SignatureNonceUsed"))
        } else {
            Ok(id.into())
        }
    }

    fn take_fault(&mut self, action: &str) -> Option<Fault> {
        let planned = self.faults.iter_mut().find(|planned| planned.action == action && planned.calls_left > 0)?;
        planned.calls_left -= 1;
        Some(planned.fault)
    }

    fn answer(&mut self, headers: &HeaderMap, parameters: Parameters, body: &[u8]) -> Result<Value, Refusal> {
        let action = header(headers, "x-acs-action");
        let version = header(headers, "x-acs-version");
        let key_id =
            if action == "AssumeRoleWithOIDC" { String::new() } else { self.verify(headers, &parameters, body)? };
        self.requests.push(Request { action: action.into(), key_id, parameters: parameters.clone() });
        let fault = self.take_fault(action);
        let given = |name: &str| parameters.get(name).map(String::as_str);
        let mut answer = match (fault, version, action) {
            (Some(Fault::Refused(status, code)), ..) => return Err((status, code)),
            (Some(Fault::Blank), ..) => json!({}),
            (Some(Fault::Hidden), ..) if given("DryRun").is_some() => return Err((403, "Forbidden.RAM")),
            (_, "2015-04-01", "GetCallerIdentity") => json!({"AccountId": ACCOUNT}),
            (.., "AssumeRoleWithOIDC") if given("Action") != Some(action) || given("Version") != Some(version) => {
                return Err((400, "MissingParameter"));
            }
            (_, "2015-04-01", "AssumeRoleWithOIDC") if given("OIDCToken") != Some(OIDC_TOKEN) => {
                return Err((400, "AuthenticationFail.OIDCToken.Invalid"));
            }
            (_, "2015-04-01", "AssumeRole" | "AssumeRoleWithOIDC") => {
                given("RoleArn").and(given("RoleSessionName")).ok_or((400, "MissingParameter"))?;
                json!({"Credentials": self.issue()})
            }
            _ => {
                let region = given("RegionId").ok_or((400, "MissingRegionId"))?;
                let is_shown = region == REGION && !matches!(fault, Some(Fault::Hidden));
                let ecs = if is_shown { &self.ecs } else { &Ecs::default() };
                ecs.answer(version, action, &parameters)?
            }
        };
        if matches!(fault, Some(Fault::RepeatedToken)) {
            answer["NextToken"] = json!("at+/=0");
        }
        Ok(answer)
    }
}
