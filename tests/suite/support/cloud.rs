//! A loopback AWS endpoint. It speaks the real protocols, counts calls, and fails on demand.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde_json::json;
use tokio::runtime::Runtime;

use super::accounts::{self, Elsewhere};
use super::estate::{ACCOUNT, Estate, REGION};
use super::services::{self, Request};
use super::xml;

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

struct Planned {
    /// An action, an account or a region.
    target: &'static str,
    fault: Fault,
    calls: std::ops::Range<usize>,
    seen: usize,
}

/// Answers calls that only other programs make.
pub type Further = fn(&Estate, &Request) -> Option<serde_json::Value>;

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
    faults: Vec<Planned>,
    calls: BTreeMap<String, usize>,
    in_flight: BTreeMap<String, (usize, usize)>,
    /// Answers and their numbers of items, by account, region and request, so that a benchmark times the client.
    rendered: HashMap<(String, String, Bytes), (Bytes, usize)>,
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
        RUNTIME.spawn(
            axum::serve(
                listener,
                axum::Router::new().fallback(axum::routing::post(serve).get(download)).with_state(cloud.clone()),
            )
            .into_future(),
        );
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
        self.world().faults.push(Planned { target, fault, calls, seen: 0 });
    }

    pub fn heal(&self) {
        self.world().faults.clear();
    }

    /// The calls since this was last asked, by action.
    pub fn take_calls(&self) -> BTreeMap<String, usize> {
        std::mem::take(&mut self.world().calls)
    }

    pub fn most_at_once(&self, action: &str) -> usize {
        self.world().in_flight[action].1
    }
}

async fn serve(State(cloud): State<Cloud>, headers: HeaderMap, body: Bytes) -> Response {
    let header = |name| headers.get(name).map(|value| value.to_str().unwrap());
    let signed_for: Vec<&str> =
        header("authorization").unwrap().split_once("Credential=").unwrap().1.split('/').collect();
    let (account, region, ec2) =
        (accounts::account_of(signed_for[0]).into(), signed_for[2].into(), signed_for[3] == "ec2");
    let request = match header("x-amz-target").and_then(|target| target.rsplit('.').next()) {
        Some(action) => Request {
            action: action.into(),
            account,
            region,
            form: BTreeMap::new(),
            json: serde_json::from_slice(&body).unwrap(),
        },
        None => {
            let Query(form): Query<BTreeMap<String, String>> =
                Query::try_from_uri(&format!("/?{}", str::from_utf8(&body).unwrap()).parse().unwrap()).unwrap();
            Request { action: form["Action"].clone(), account, region, form, json: json!(null) }
        }
    };
    let (began, fault) = (Instant::now(), cloud.world().begin(&request));
    if let Some(Fault::Slow(delay)) = fault {
        tokio::time::sleep(delay).await;
    }
    let is_reset = matches!(fault, Some(Fault::Reset));
    let (answer, is_distant) = {
        let mut world = cloud.world();
        world.in_flight.get_mut(&request.action).unwrap().0 -= 1;
        (world.answer(&request, ec2, body, fault), world.buckets.is_some())
    };
    if is_distant {
        let items = answer.as_ref().map_or(0, |(_, items)| *items as u64);
        tokio::time::sleep_until((began + Duration::from_millis(40 + items)).into()).await;
    }
    match answer {
        Ok((text, _)) if is_reset => {
            let parts = [Ok(text.slice(..text.len() / 2)), Err(std::io::Error::other("as the test asked"))];
            Body::from_stream(futures::stream::iter(parts)).into_response()
        }
        Ok((text, _)) => text.into_response(),
        Err((status, code)) => {
            let text = match request.json.is_null() {
                true => xml::error(ec2, code, "as the test asked"),
                false => json!({"__type": code}).to_string(),
            };
            (StatusCode::from_u16(status).unwrap(), text).into_response()
        }
    }
}

/// S3's listing and conditional read. Calls are counted as `List`, or as the status that a read got.
async fn download(
    State(cloud): State<Cloud>,
    uri: Uri,
    Query(query): Query<BTreeMap<String, String>>,
    headers: HeaderMap,
) -> Response {
    let (mut world, etag) = (cloud.world(), |bytes: &[u8]| format!("\"{}\"", blake3::hash(bytes)));
    let objects = &world.estate.objects;
    let (counted, response) = match (query.get("prefix"), objects.get(uri.path())) {
        (Some(prefix), _) => {
            let keys = objects.iter().filter_map(|(path, bytes)| {
                Some((path.strip_prefix(uri.path().trim_end_matches('/'))?.strip_prefix('/')?, bytes))
            });
            let listed = keys
                .filter(|(key, _)| key.starts_with(prefix))
                .map(|(key, bytes)| format!("<Contents><Key>{key}</Key><ETag>{}</ETag></Contents>", etag(bytes)));
            ("List", format!("<ListBucketResult>{}</ListBucketResult>", String::from_iter(listed)).into_response())
        }
        (_, Some(bytes)) if headers.get("if-none-match").is_some_and(|given| *given == etag(bytes)) => {
            ("304", StatusCode::NOT_MODIFIED.into_response())
        }
        (_, Some(bytes)) => (
            "200",
            ([("etag", etag(bytes)), ("last-modified", "Fri, 03 Apr 2020 10:00:00 GMT".into())], bytes.clone())
                .into_response(),
        ),
        _ => ("403", (StatusCode::FORBIDDEN, "<Error><Code>AccessDenied</Code></Error>").into_response()),
    };
    *world.calls.entry(counted.into()).or_default() += 1;
    response
}

impl World {
    fn begin(&mut self, request: &Request) -> Option<Fault> {
        *self.calls.entry(request.action.clone()).or_default() += 1;
        let (now, most) = self.in_flight.entry(request.action.clone()).or_default();
        *now += 1;
        *most = (*most).max(*now);
        if let Some(buckets) = &mut self.buckets {
            let (key, now) = ([&request.account, &request.region, &request.action].map(String::clone), Instant::now());
            let full_at = buckets.entry(key).or_insert(now);
            if full_at.saturating_duration_since(now) > Duration::from_secs(100 / 20) {
                *self.calls.entry("throttled".into()).or_default() += 1;
                return Some(Fault::Throttled);
            }
            *full_at = now.max(*full_at) + Duration::from_millis(1000 / 20);
        }
        let is_first = request.account == ACCOUNT && request.region == REGION;
        let aimed = self.faults.iter_mut().filter(|planned| {
            // Only the first scope has an earlier estate.
            let can_apply = is_first || !matches!(planned.fault, Fault::Behind);
            can_apply && [&request.action, &request.account, &request.region].iter().any(|name| *name == planned.target)
        });
        aimed.fold(None, |found, planned| {
            planned.seen += 1;
            found.or(planned.calls.contains(&(planned.seen - 1)).then(|| planned.fault.clone()))
        })
    }

    fn answer(
        &mut self,
        request: &Request,
        ec2: bool,
        body: Bytes,
        fault: Option<Fault>,
    ) -> Result<(Bytes, usize), (u16, &'static str)> {
        let key = (request.account.clone(), request.region.clone(), body);
        match (&fault, self.rendered.get(&key)) {
            (None | Some(Fault::Slow(_)), Some(rendered)) => return Ok(rendered.clone()),
            (Some(Fault::Denied), _) => return Err((403, if ec2 { "UnauthorizedOperation" } else { "AccessDenied" })),
            (Some(Fault::Throttled), _) => {
                return Err(if ec2 { (503, "RequestLimitExceeded") } else { (400, "Throttling") });
            }
            (Some(Fault::ServerError), _) => return Err((500, "InternalError")),
            (Some(Fault::Expired), _) => return Err((400, if ec2 { "RequestExpired" } else { "ExpiredToken" })),
            _ => {}
        }
        let (empty, is_first) = (Estate::default(), request.account == ACCOUNT && request.region == REGION);
        let elsewhere = || self.elsewhere.get(&(key.0.clone(), key.1.clone())).unwrap_or(&empty);
        let mut estate = Cow::Borrowed(if is_first { &self.estate } else { elsewhere() });
        match fault {
            Some(Fault::Overlook(id)) => drop(estate.to_mut().instances.remove(id)),
            Some(Fault::Behind) if is_first => estate = Cow::Borrowed(&self.earlier),
            Some(Fault::NoWildcards) if request.get("Filter.1.Name").is_some() => estate = Cow::Borrowed(&empty),
            _ => {}
        }
        let usual = || services::answer(&estate, request, self.page_size.unwrap_or(usize::MAX));
        let of_estate = || self.further.and_then(|further| further(&estate, request)).map_or_else(usual, Ok);
        let session = self.session.unwrap_or(chrono::Duration::hours(1));
        let mut answer = accounts::answer(&self.elsewhere, session, request)
            .unwrap_or_else(of_estate)
            .map_err(|code| (400, code))?;
        if matches!(fault, Some(Fault::RepeatedToken)) {
            answer["NextToken"] = json!(request.get("NextToken").unwrap_or("0"));
        }
        let items = answer.as_object().unwrap().values().filter_map(|list| Some(list.as_array()?.len())).sum();
        let text = Bytes::from(if request.json.is_null() {
            xml::answer(ec2, &request.action, &answer)
        } else {
            answer.to_string()
        });
        match fault {
            Some(Fault::Truncated) => return Ok((text.slice(..text.len() / 2), items)),
            None if request.action != "AssumeRole" => drop(self.rendered.insert(key, (text.clone(), items))),
            _ => {}
        }
        Ok((text, items))
    }
}
