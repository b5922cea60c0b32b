//! Prometheus metrics. They are built afresh from each report, so a resolved finding leaves no series.

mod alerts;
mod counts;
mod health;
mod owners;
mod single;
mod tag_labels;

use prometheus::{GaugeVec, IntCounterVec, Opts, Registry, TextEncoder};

use crate::clouds::Meter;
use crate::model::{Finding, Report, Scope, ScopeReport, Time};
use crate::report::Tagging;
use crate::store;
use owners::Owners;
use tag_labels::TagLabels;

const SCOPE: [&str; 3] = ["provider", "account", "region"];

#[derive(Clone)]
pub struct MetricSettings {
    /// The most per-resource series that there may be, in all.
    pub max_series: usize,
    tag_labels: TagLabels,
}

impl MetricSettings {
    pub const DEFAULT_MAX_SERIES: usize = 10_000;

    pub fn new(max_series: usize, tags: &[String]) -> Result<Self, String> {
        Ok(Self { max_series, tag_labels: TagLabels::new(tags)? })
    }
}

#[derive(Default)]
struct Families {
    registry: Registry,
}

impl Families {
    /// `labels` are groups of label names, which are joined.
    fn gauge(&self, name: &str, help: &str, labels: &[&[&str]]) -> GaugeVec {
        let gauge = GaugeVec::new(options(name, help), &labels.concat()).expect("the names are valid");
        self.registry.register(Box::new(gauge.clone())).expect("each name is used once");
        gauge
    }

    fn counter(&self, name: &str, help: &str, labels: &[&[&str]]) -> IntCounterVec {
        let counter = IntCounterVec::new(options(name, help), &labels.concat()).expect("the names are valid");
        self.registry.register(Box::new(counter.clone())).expect("each name is used once");
        counter
    }

    fn encode(&self) -> String {
        TextEncoder::new().encode_to_string(&self.registry.gather()).expect("gathered families have samples")
    }
}

fn options(name: &str, help: &str) -> Opts {
    Opts::new(format!("fleetdrift_{name}"), help)
}

fn labels<'a>(scope: &'a Scope, more: &[&'a str]) -> Vec<&'a str> {
    [&[scope.provider.as_str(), &scope.account, &scope.region], more].concat()
}

fn seconds(time: Time) -> f64 {
    time.timestamp_millis() as f64 / 1000.0
}

fn unplaced(report: &Report) -> impl Iterator<Item = &Finding> {
    report.unplaced.iter().flat_map(|unplaced| &unplaced.findings)
}

/// The metrics that change between reports, and so are worked out at each scrape.
pub fn of_process(meter: &Meter, status: &store::Status, url: &str) -> String {
    let families = Families::default();
    health::database(&families, status);
    let pages = families.gauge("pages_info", "Where the pages are, for links in alerts.", &[&["url"]]);
    pages.with_label_values(&[url]).set(1.0);
    let build = families.gauge("build_info", "The running version.", &[&["version"]]);
    build.with_label_values(&[env!("CARGO_PKG_VERSION")]).set(1.0);
    let requests =
        families.counter("api_requests_total", "API calls, retries included.", &[&SCOPE, &["action", "outcome"]]);
    for ((scope, call, outcome), number) in meter.counts() {
        requests.with_label_values(&labels(&scope, &[call.action, outcome.as_str()])).inc_by(number);
    }
    families.encode()
}

/// `config_error` is why the last reload of the config was refused, if it was.
pub fn of_report(report: &Report, settings: &MetricSettings, config_error: Option<&str>) -> String {
    let families = Families::default();
    let shared_errors = report.shared_errors();
    health::sources(&families, report, &shared_errors, config_error);
    health::specs(&families, report);
    health::scans(&families, report, &shared_errors);
    // Zeros for a scope that was never seen would read as all clear.
    let observed: Vec<&ScopeReport> =
        report.scopes.values().map(AsRef::as_ref).filter(|scope| scope.scan.observed).collect();
    counts::findings(&families, &observed, report);
    counts::differences(&families, &observed);
    counts::resources(&families, &observed, report);

    let tagging = if settings.tag_labels.is_empty() { Tagging::default() } else { Tagging::of(report) };
    let owners = Owners { families: &families, tag_labels: &settings.tag_labels, tagging: &tagging };
    owners.findings(observed.iter().flat_map(|scope| &scope.findings).chain(unplaced(report)));
    owners.images(&observed);
    owners.rollouts(&observed);
    single::findings(&families, report, settings, &tagging);
    families.encode()
}
