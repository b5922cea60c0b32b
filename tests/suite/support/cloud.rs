//! A loopback AWS endpoint. It speaks the real protocols, counts calls, and fails on demand.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use super::accounts::{self, Elsewhere};
use super::estate::{ACCOUNT, Estate, REGION};
use super::services::{self, Answer, Request};
use super::xml::Protocol;

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

#[derive(Clone, Debug)]
pub enum Fault {
    Denied,
    Throttled,
    ServerError,
    Expired,
    /// A 200 whose XML stops half way.
    Truncated,
    /// The connection ends in the middle of the answer.
    Reset,
    /// The page points back at itself.
    RepeatedToken,
    Slow(Duration),
    /// The answer leaves this instance out.
    Overlook(&'static str),
    /// A filter matches nothing, as on a server that takes a wildcard for itself.
    NoWildcards,
    /// The answer is from the estate as it was before the last [`Cloud::edit_after`].
    Behind,
}

struct PlannedFault {
    /// An action, an account or a region.
    target: &'static str,
    fault: Fault,
    /// Which of the calls to the target to spoil, counting from 0.
    calls: std::ops::Range<usize>,
    seen: usize,
}

#[derive(Default)]
struct InFlight {
    now: usize,
    most: usize,
}

#[derive(PartialEq, Eq, Hash)]
struct RequestKey {
    account: String,
    region: String,
    body: Bytes,
}

#[derive(Clone)]
struct Rendered {
    text: Bytes,
    /// How many resources it lists.
    items: usize,
}

struct Refusal {
    status: u16,
    code: &'static str,
}

/// EC2's documented limit for each action.
const CALLS_A_SECOND: u64 = 20;
const CALLS_IN_A_BURST: u64 = 100;

/// Answers calls that only other programs make.
pub type Further = fn(&Estate, &Request) -> Option<Value>;

#[derive(Default)]
struct World {
    further: Option<Further>,
    estate: Estate,
    /// What [`Fault::Behind`] answers from.
    earlier: Estate,
    elsewhere: Elsewhere,
    /// How long a role's session lasts, if not an hour.
    session: Option<chrono::Duration>,
    /// When each of EC2's token buckets will be full again; `None` for no throttle and no latency.
    buckets: Option<HashMap<[String; 3], Instant>>,
    page_size: Option<usize>,
    faults: Vec<PlannedFault>,
    calls: BTreeMap<String, usize>,
    in_flight: BTreeMap<String, InFlight>,
    /// Earlier answers, kept so that a benchmark times the client.
    rendered: HashMap<RequestKey, Rendered>,
}

#[derive(Clone)]
pub struct Cloud {
    pub url: String,
    world: Arc<Mutex<World>>,
}

pub const ALWAYS: std::ops::Range<usize> = 0..usize::MAX;

impl Cloud {
    /// The estate is [`ACCOUNT`]'s in [`REGION`]; every other scope starts empty.
    pub fn start(estate: Estate) -> Self {
        let listener = RUNTIME.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let cloud = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            world: Arc::new(Mutex::new(World { estate, ..World::default() })),
        };
        let routes = axum::Router::new()
            .route("/clusters/{cluster}/node-groups/{name}", axum::routing::get(describe_node_group))
            .fallback(axum::routing::post(serve).get(download));
        RUNTIME.spawn(axum::serve(listener, routes.with_state(cloud.clone())).into_future());
        cloud
    }

    fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap()
    }

    pub fn edit(&self, change: impl FnOnce(&mut Estate)) {
        let mut world = self.world();
        world.rendered.clear();
        change(&mut world.estate);
    }

    /// Edits the estate as if in the middle of the next scan: the next call of each of these actions is answered
    /// from the estate as it was, and every other call from the estate as it is.
    pub fn edit_after(&self, actions: &[&'static str], change: impl FnOnce(&mut Estate)) {
        let earlier = self.world().estate.clone();
        self.world().earlier = earlier;
        self.edit(change);
        for action in actions {
            self.fail(action, Fault::Behind, 0..1);
        }
    }

    pub fn edit_in(&self, account: &str, region: &str, change: impl FnOnce(&mut Estate)) {
        let mut world = self.world();
        world.rendered.clear();
        change(world.elsewhere.entry((account.into(), region.into())).or_default());
    }

    pub fn end_sessions_after(&self, seconds: i64) {
        self.world().session = Some(chrono::Duration::seconds(seconds));
    }

    /// Each call takes 40 ms and 1 ms an item, and past EC2's documented rate is refused and counted as `throttled`.
    pub fn behave_as_if_distant(&self) {
        self.world().buckets = Some(HashMap::new());
    }

    #[allow(dead_code, reason = "for the benchmark's peers")]
    pub fn also_answer(&self, further: Further) {
        self.world().further = Some(further);
    }

    pub fn limit_pages_to(&self, items: usize) {
        self.world().page_size = Some(items);
        self.edit(|_| ());
    }

    /// Spoils these calls, counted from now, of an action, an account or a region.
    pub fn fail(&self, target: &'static str, fault: Fault, calls: std::ops::Range<usize>) {
        self.world().faults.push(PlannedFault { target, fault, calls, seen: 0 });
    }

    pub fn heal(&self) {
        self.world().faults.clear();
    }

    /// The calls since this was last asked, by action.
    pub fn take_calls(&self) -> BTreeMap<String, usize> {
        std::mem::take(&mut self.world().calls)
    }

    pub fn most_at_once(&self, action: &str) -> usize {
        self.world().in_flight[action].most
    }
}

impl Fault {
    fn refusal(&self, protocol: Protocol) -> Option<Refusal> {
        let (status, code) = match (self, protocol) {
            (Self::Denied, Protocol::Ec2) => (403, "UnauthorizedOperation"),
            (Self::Denied, Protocol::Query) => (403, "AccessDenied"),
            (Self::Throttled, Protocol::Ec2) => (503, "RequestLimitExceeded"),
            (Self::Throttled, Protocol::Query) => (400, "Throttling"),
            (Self::Expired, Protocol::Ec2) => (400, "RequestExpired"),
            (Self::Expired, Protocol::Query) => (400, "ExpiredToken"),
            (Self::ServerError, _) => (500, "InternalError"),
            _ => return None,
        };
        Some(Refusal { status, code })
    }
}

/// As much of a request as its signature tells.
fn signed_request(headers: &HeaderMap) -> Request {
    let header = |name| headers.get(name).map(|value| value.to_str().unwrap());
    let (_, credential) = header("authorization").unwrap().split_once("Credential=").unwrap();
    let [key, _date, region, service, ..] = credential.split('/').collect::<Vec<_>>()[..] else {
        panic!("the request is not signed for a region and a service: {credential}");
    };
    Request {
        action: String::new(),
        account: accounts::account_of(key).into(),
        region: region.into(),
        protocol: if service == "ec2" { Protocol::Ec2 } else { Protocol::Query },
        form: BTreeMap::new(),
        json: json!(null),
    }
}

fn read_request(headers: &HeaderMap, body: &[u8]) -> Request {
    let mut request = signed_request(headers);
    if let Some(target) = headers.get("x-amz-target") {
        request.action = target.to_str().unwrap().rsplit('.').next().unwrap().into();
        request.json = serde_json::from_slice(body).unwrap();
    } else {
        let as_uri = format!("/?{}", str::from_utf8(body).unwrap()).parse().unwrap();
        Query(request.form) = Query::try_from_uri(&as_uri).unwrap();
        request.action = request.form["Action"].clone();
    }
    request
}

async fn serve(State(cloud): State<Cloud>, headers: HeaderMap, body: Bytes) -> Response {
    respond(cloud, read_request(&headers, &body), body).await
}

/// EKS takes its arguments in the path.
async fn describe_node_group(
    State(cloud): State<Cloud>,
    Path((cluster, name)): Path<(String, String)>,
    headers: HeaderMap,
) -> Response {
    let id = format!("{cluster}/{name}");
    let request = Request { action: "DescribeNodegroup".into(), json: json!(id), ..signed_request(&headers) };
    respond(cloud, request, id.into()).await
}

async fn respond(cloud: Cloud, request: Request, body: Bytes) -> Response {
    let began = Instant::now();
    let fault = cloud.world().begin(&request);
    if let Some(Fault::Slow(delay)) = fault {
        tokio::time::sleep(delay).await;
    }
    let answer = cloud.world().finish(&request, body, fault.as_ref());
    let is_distant = cloud.world().buckets.is_some();
    if is_distant {
        let items = answer.as_ref().map_or(0, |rendered| rendered.items as u64);
        tokio::time::sleep_until((began + Duration::from_millis(40 + items)).into()).await;
    }
    match (answer, fault) {
        (Ok(Rendered { text, .. }), Some(Fault::Truncated)) => first_half(&text).into_response(),
        (Ok(Rendered { text, .. }), Some(Fault::Reset)) => {
            let parts = [Ok(first_half(&text)), Err(std::io::Error::other("as the test asked"))];
            Body::from_stream(futures::stream::iter(parts)).into_response()
        }
        (Ok(Rendered { text, .. }), _) => text.into_response(),
        (Err(Refusal { status, code }), _) => {
            let text = if request.json.is_null() {
                request.protocol.error(code, "as the test asked")
            } else {
                json!({"__type": code}).to_string()
            };
            (StatusCode::from_u16(status).unwrap(), text).into_response()
        }
    }
}

fn first_half(text: &Bytes) -> Bytes {
    text.slice(..text.len() / 2)
}

/// S3's listing and conditional read. Calls are counted as `List`, or as the status that a read got.
async fn download(
    State(cloud): State<Cloud>,
    uri: Uri,
    Query(query): Query<BTreeMap<String, String>>,
    headers: HeaderMap,
) -> Response {
    let mut world = cloud.world();
    if let Some(prefix) = query.get("prefix") {
        world.count("List");
        return list_objects(&world.estate, uri.path(), prefix).into_response();
    }
    let response = read_object(&world.estate, &percent_decode_str(uri.path()).decode_utf8_lossy(), &headers);
    world.count(response.status().as_str());
    response
}

fn list_objects(estate: &Estate, bucket_path: &str, prefix: &str) -> String {
    let folder = format!("{}/", bucket_path.trim_end_matches('/'));
    let mut contents = String::new();
    for (path, bytes) in &estate.objects {
        if let Some(key) = path.strip_prefix(&folder)
            && key.starts_with(prefix)
        {
            contents += &format!("<Contents><Key>{key}</Key><ETag>{}</ETag></Contents>", etag(bytes));
        }
    }
    format!("<ListBucketResult>{contents}</ListBucketResult>")
}

fn read_object(estate: &Estate, path: &str, headers: &HeaderMap) -> Response {
    let Some(bytes) = estate.objects.get(path) else {
        return (StatusCode::FORBIDDEN, "<Error><Code>AccessDenied</Code></Error>").into_response();
    };
    if headers.get("if-none-match").is_some_and(|given| *given == etag(bytes)) {
        return StatusCode::NOT_MODIFIED.into_response();
    }
    let headers = [("etag", etag(bytes)), ("last-modified", "Fri, 03 Apr 2020 10:00:00 GMT".into())];
    (headers, bytes.clone()).into_response()
}

fn etag(bytes: &[u8]) -> String {
    format!("\"{}\"", blake3::hash(bytes))
}

fn is_for_first_scope(request: &Request) -> bool {
    request.account == ACCOUNT && request.region == REGION
}

impl PlannedFault {
    fn is_aimed_at(&self, request: &Request) -> bool {
        // Only the first scope has an earlier estate.
        if matches!(self.fault, Fault::Behind) && !is_for_first_scope(request) {
            return false;
        }
        [&request.action, &request.account, &request.region].iter().any(|name| *name == self.target)
    }
}

impl World {
    fn count(&mut self, name: &str) {
        *self.calls.entry(name.into()).or_default() += 1;
    }

    /// Counts the call, and returns the fault that it is to meet.
    fn begin(&mut self, request: &Request) -> Option<Fault> {
        self.count(&request.action);
        let in_flight = self.in_flight.entry(request.action.clone()).or_default();
        in_flight.now += 1;
        in_flight.most = in_flight.most.max(in_flight.now);
        if !self.take_token(request) {
            self.count("throttled");
            return Some(Fault::Throttled);
        }
        let mut first_due = None;
        for planned in self.faults.iter_mut().filter(|planned| planned.is_aimed_at(request)) {
            if first_due.is_none() && planned.calls.contains(&planned.seen) {
                first_due = Some(planned.fault.clone());
            }
            planned.seen += 1;
        }
        first_due
    }

    /// False if the call is past the rate limit.
    fn take_token(&mut self, request: &Request) -> bool {
        let Some(buckets) = &mut self.buckets else { return true };
        let now = Instant::now();
        let key = [&request.account, &request.region, &request.action].map(String::clone);
        let full_at = buckets.entry(key).or_insert(now);
        if full_at.saturating_duration_since(now) > Duration::from_secs(CALLS_IN_A_BURST / CALLS_A_SECOND) {
            return false;
        }
        *full_at = now.max(*full_at) + Duration::from_millis(1000 / CALLS_A_SECOND);
        true
    }

    fn finish(&mut self, request: &Request, body: Bytes, fault: Option<&Fault>) -> Result<Rendered, Refusal> {
        self.in_flight.get_mut(&request.action).unwrap().now -= 1;
        if let Some(refusal) = fault.and_then(|fault| fault.refusal(request.protocol)) {
            return Err(refusal);
        }
        let key = RequestKey { account: request.account.clone(), region: request.region.clone(), body };
        if matches!(fault, None | Some(Fault::Slow(_)))
            && let Some(rendered) = self.rendered.get(&key)
        {
            return Ok(rendered.clone());
        }
        let mut answer = self.answer(request, fault).map_err(|code| Refusal { status: 400, code })?;
        if matches!(fault, Some(Fault::RepeatedToken)) {
            answer["NextToken"] = json!(request.get("NextToken").unwrap_or("0"));
        }
        let items = answer.as_object().unwrap().values().filter_map(Value::as_array).map(Vec::len).sum();
        let text =
            if request.json.is_null() { request.protocol.answer(&request.action, &answer) } else { answer.to_string() };
        let rendered = Rendered { text: text.into(), items };
        // Each session of a role has an end of its own.
        if fault.is_none() && request.action != "AssumeRole" {
            self.rendered.insert(key, rendered.clone());
        }
        Ok(rendered)
    }

    fn answer(&self, request: &Request, fault: Option<&Fault>) -> Answer {
        let session = self.session.unwrap_or(chrono::Duration::hours(1));
        if let Some(answer) = accounts::answer(&self.elsewhere, session, request) {
            return answer;
        }
        let estate = self.estate_seen_by(request, fault);
        if let Some(answer) = self.further.and_then(|further| further(&estate, request)) {
            return Ok(answer);
        }
        services::answer(&estate, request, self.page_size.unwrap_or(usize::MAX))
    }

    fn estate_seen_by(&self, request: &Request, fault: Option<&Fault>) -> Cow<'_, Estate> {
        let scope = (request.account.clone(), request.region.clone());
        let estate = if is_for_first_scope(request) { Some(&self.estate) } else { self.elsewhere.get(&scope) };
        let mut estate = estate.map(Cow::Borrowed).unwrap_or_default();
        match fault {
            Some(Fault::Overlook(id)) => {
                estate.to_mut().instances.remove(*id);
            }
            Some(Fault::Behind) => estate = Cow::Borrowed(&self.earlier),
            Some(Fault::NoWildcards) if request.get("Filter.1.Name").is_some() => estate = Cow::default(),
            _ => {}
        }
        estate
    }
}
