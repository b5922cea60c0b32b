//! A loopback AWS endpoint. It speaks the real protocols, counts calls, and fails on demand.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde_json::json;
use tokio::runtime::Runtime;

use super::estate::{Estate, REGION};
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
    /// The page points back at itself.
    RepeatedToken,
    Slow(Duration),
    /// The answer leaves this instance out.
    Overlook(&'static str),
}

struct Planned {
    /// An action, or a region.
    target: &'static str,
    fault: Fault,
    calls: std::ops::Range<usize>,
    seen: usize,
}

#[derive(Default)]
struct World {
    estate: Estate,
    page_size: Option<usize>,
    faults: Vec<Planned>,
    calls: BTreeMap<String, usize>,
    in_flight: BTreeMap<String, (usize, usize)>,
    /// Answers by region and request, so that a benchmark times the client and not this server.
    rendered: HashMap<(String, Bytes), Bytes>,
}

#[derive(Clone)]
pub struct Cloud {
    pub url: String,
    world: Arc<Mutex<World>>,
}

impl Cloud {
    /// The estate is in [`REGION`]; every other region is empty.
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

    pub fn limit_pages_to(&self, items: usize) {
        self.world().page_size = Some(items);
        self.edit(|_| ());
    }

    /// Spoils these calls, counted from now, of an action or in a region.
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

async fn serve(State(cloud): State<Cloud>, headers: HeaderMap, body: Bytes) -> (StatusCode, Bytes) {
    let header = |name| headers.get(name).map(|value| value.to_str().unwrap());
    let signed_for: Vec<&str> = header("authorization").unwrap().split('/').collect();
    let (region, service) = (signed_for[2].to_owned(), signed_for[3]);
    let request = match header("x-amz-target").and_then(|target| target.rsplit('.').next()) {
        Some(action) => Request {
            action: action.into(),
            region,
            form: BTreeMap::new(),
            json: serde_json::from_slice(&body).unwrap(),
        },
        None => {
            let Query(form): Query<BTreeMap<String, String>> =
                Query::try_from_uri(&format!("/?{}", str::from_utf8(&body).unwrap()).parse().unwrap()).unwrap();
            Request { action: form["Action"].clone(), region, form, json: json!(null) }
        }
    };
    let fault = cloud.world().begin(&request);
    if let Some(Fault::Slow(delay)) = fault {
        tokio::time::sleep(delay).await;
    }
    let mut world = cloud.world();
    world.in_flight.get_mut(&request.action).unwrap().0 -= 1;
    world.answer(&request, service == "ec2", body, fault).map(|body| (StatusCode::OK, body)).unwrap_or_else(
        |(status, code)| {
            let text = if request.json.is_null() {
                xml::error(service == "ec2", code, "as the test asked")
            } else {
                json!({"__type": code}).to_string()
            };
            (StatusCode::from_u16(status).unwrap(), text.into())
        },
    )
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
        let aimed = self
            .faults
            .iter_mut()
            .filter(|planned| [&request.action, &request.region].iter().any(|name| *name == planned.target));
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
    ) -> Result<Bytes, (u16, &'static str)> {
        let key = (request.region.clone(), body);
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
        let mut altered = (request.region != REGION).then(Estate::default);
        if let Some(Fault::Overlook(id)) = fault {
            altered.get_or_insert_with(|| self.estate.clone()).instances.remove(id);
        }
        let mut answer =
            services::answer(altered.as_ref().unwrap_or(&self.estate), request, self.page_size.unwrap_or(usize::MAX))
                .map_err(|code| (400, code))?;
        if matches!(fault, Some(Fault::RepeatedToken)) {
            answer["NextToken"] = json!(request.get("NextToken").unwrap_or("0"));
        }
        let text = Bytes::from(if request.json.is_null() {
            xml::answer(ec2, &request.action, &answer)
        } else {
            answer.to_string()
        });
        match fault {
            Some(Fault::Truncated) => return Ok(text.slice(..text.len() / 2)),
            None => drop(self.rendered.insert(key, text.clone())),
            Some(_) => {}
        }
        Ok(text)
    }
}
