//! Prometheus metrics. They are built afresh from each report, so a resolved finding leaves no series.

use std::collections::{BTreeMap, HashMap};

use prometheus::{GaugeVec, IntCounterVec, Opts, Registry, TextEncoder};

use crate::clouds::Meter;
use crate::model::{
    Finding, FindingKind, OwnersRollout, Place, Problem, Replacement, Report, ResourceKind, Scope, ScopeReport, Status,
    Time,
};
use crate::store::{self, Clock};

const SCOPE: [&str; 3] = ["provider", "account", "region"];
const FINDING: [&str; 6] = ["kind", "resource_kind", "resource_id", "source", "address", "owner"];

#[derive(Clone)]
pub struct MetricSettings {
    /// The most per-resource series that there may be, in all.
    pub max_series: usize,
    /// Tag keys by the label that carries them.
    tag_labels: BTreeMap<String, String>,
}

impl MetricSettings {
    pub const DEFAULT_MAX_SERIES: usize = 10_000;

    /// Each tag becomes the label `tag_<key>`, in lower case and with `_` for what a label's name cannot hold.
    pub fn new(max_series: usize, tags: &[String]) -> Result<Self, String> {
        let mut tag_labels = BTreeMap::new();
        for tag in tags {
            let label = format!("tag_{}", tag.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
            if let Some(other) = tag_labels.insert(label.clone(), tag.clone()) {
                return Err(format!("the tags {other:?} and {tag:?} would both be the label {label}; keep one"));
            }
        }
        Ok(Self { max_series, tag_labels })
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

fn owner(finding: &Finding) -> &str {
    finding.subject.owner.as_ref().map_or("", |owner| &owner.name)
}

fn unplaced(report: &Report) -> impl Iterator<Item = &Finding> {
    report.unplaced.iter().flat_map(|unplaced| &unplaced.findings)
}

/// The metrics that change between reports, and so are worked out at each scrape.
pub fn of_process(meter: &Meter, status: &store::Status, url: &str) -> String {
    let families = Families::default();
    database(&families, status);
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

fn database(families: &Families, status: &store::Status) {
    let set = |name, help, value: Option<u64>| {
        if let Some(value) = value {
            families.gauge(name, help, &[]).with_label_values::<&str>(&[]).set(value as f64);
        }
    };
    if let Some(room) = &status.room {
        set("database_size_bytes", "The size of the database's file.", Some(room.size));
        set("database_max_size_bytes", "The size at which the oldest history is pruned.", room.limit);
        set("database_disk_free_bytes", "The free room on the database's disk.", room.free());
        let is_nearly_full = !room.warnings().is_empty();
        set("database_nearly_full", "1 if it is near its limit, or its disk is.", Some(is_nearly_full.into()));
    }
    set(
        "database_in_place",
        "1 if a restart would find the database that is in use.",
        Some(status.is_in_place().into()),
    );
    let is_behind = matches!(status.clock, Clock::Behind { .. });
    set("clock_behind", "1 if the clock is behind the last stored scan.", Some(is_behind.into()));
    let has_jumped = matches!(status.clock, Clock::Jumped { .. });
    set("clock_jumped", "1 while pruning does not believe a jump of the clock.", Some(has_jumped.into()));
    let rescues = families.counter("database_rescues_total", "How often its files had to be written again.", &[]);
    rescues.with_label_values::<&str>(&[]).inc_by(status.rescues);
}

/// `config_error` is why the last reload of the config was refused, if it was.
pub fn of_report(report: &Report, settings: &MetricSettings, config_error: Option<&str>) -> String {
    let families = Families::default();
    let shared_errors = report.shared_errors();
    sources(&families, report, &shared_errors, config_error);
    specs(&families, report);
    scans(&families, report, &shared_errors);
    // Zeros for a scope that was never seen would read as all clear.
    let observed: Vec<&ScopeReport> =
        report.scopes.values().map(AsRef::as_ref).filter(|scope| scope.scan.observed).collect();
    finding_counts(&families, &observed, report);
    difference_counts(&families, &observed);
    resource_counts(&families, &observed, report);
    owners(&families, &observed, report);
    images(&families, &observed);
    rollouts(&families, &observed);
    single_findings(&families, report, settings);
    families.encode()
}

fn sources(families: &Families, report: &Report, shared_errors: &[Problem], config_error: Option<&str>) {
    let sources = families.gauge("source_success", "1 if the source was read whole.", &[&["source"]]);
    for (name, whole) in &report.overview.sources {
        sources.with_label_values(&[name]).set(f64::from(*whole));
    }
    // A stack whose deployed template is read is a source too, though the overview does not list it.
    let declaring =
        report.resources().into_iter().filter_map(|one| one.subject.declared.as_ref()).map(|declared| &declared.source);
    for name in declaring.filter(|name| !report.overview.sources.contains_key(*name)) {
        sources.with_label_values(&[name]).set(1.0);
    }
    for name in report.scans().flat_map(|scan| &scan.broken_sources) {
        sources.with_label_values(&[name]).set(0.0);
    }
    let any_unread = report.overview.sources.values().any(|whole| !whole);
    for error in shared_errors {
        match &error.source {
            Some(name) => sources.with_label_values(&[name]).set(0.0),
            // A specification's errors name only their file, and it has its own series.
            None if error.file.is_some() && any_unread => {}
            None => sources.with_label_values(&["(settings)"]).set(0.0),
        }
    }
    if config_error.is_some() {
        sources.with_label_values(&["(config)"]).set(0.0);
    }
}

fn specs(families: &Families, report: &Report) {
    let specs = families.gauge("spec_info", "The specification in force for each family.", &[&["family", "version"]]);
    for (family, version) in &report.overview.specs {
        specs.with_label_values(&[family.as_str(), version]).set(1.0);
    }
}

fn scans(families: &Families, report: &Report, shared_errors: &[Problem]) {
    let success =
        families.gauge("scan_success", "1 if all that was asked for in the scope was read and judged.", &[&SCOPE]);
    let read =
        families.gauge("scope_success", "1 if the scope itself was read whole, whatever its sources were.", &[&SCOPE]);
    let last = families.gauge(
        "scan_last_success_timestamp_seconds",
        "When the scope's last whole scan ended; 0 if none has.",
        &[&SCOPE],
    );
    let duration = families.gauge("scan_duration_seconds", "How long the scope's last scan took.", &[&SCOPE]);
    for scan in report.scans() {
        let labels = labels(&scan.scope, &[]);
        success.with_label_values(&labels).set(f64::from(scan.is_whole() && shared_errors.is_empty()));
        read.with_label_values(&labels).set(f64::from(scan.is_whole()));
        last.with_label_values(&labels).set(scan.last_success_at.map_or(0.0, seconds));
        duration.with_label_values(&labels).set((scan.finished_at - scan.started_at).as_seconds_f64());
    }
    for pending in report.overview.scopes.iter().filter(|scope| !report.scopes.contains_key(scope)) {
        success.with_label_values(&labels(pending, &[])).set(0.0);
    }
    if report.overview.scopes.is_empty() && !shared_errors.is_empty() {
        // Not even the scope is known, and an alert on this gauge must still fire.
        success.with_label_values(&labels(&Place::default().scope(), &[])).set(0.0);
    }
}

fn finding_counts(families: &Families, observed: &[&ScopeReport], report: &Report) {
    let findings = families.gauge("findings", "Open findings.", &[&SCOPE, &["kind", "replacement"]]);
    for scope in observed {
        // Each series that can occur is there even at zero.
        for kind in FindingKind::ALL {
            let replacements = match kind {
                FindingKind::Drift | FindingKind::Outdated => Replacement::ALL,
                FindingKind::Retiring => &[Replacement::Required, Replacement::None],
                FindingKind::OldImage => &[Replacement::Required],
                _ => &[Replacement::None],
            };
            for replacement in replacements {
                let open = scope.findings.iter().filter(|one| one.kind == *kind && one.replacement == *replacement);
                let labels = labels(&scope.scan.scope, &[kind.as_str(), replacement.as_str()]);
                findings.with_label_values(&labels).set(open.count() as f64);
            }
        }
    }
    for finding in unplaced(report) {
        let scope = &finding.subject.resource.scope;
        findings.with_label_values(&labels(scope, &[finding.kind.as_str(), finding.replacement.as_str()])).inc();
    }
}

fn difference_counts(families: &Families, observed: &[&ScopeReport]) {
    let differences =
        families.gauge("differences", "Differing fields of open findings.", &[&SCOPE, &["field", "remedy"]]);
    for ScopeReport { scan, findings, .. } in observed {
        for difference in findings.iter().flat_map(|finding| &finding.differences) {
            if let Some(remedy) = difference.remedy {
                differences
                    .with_label_values(&labels(&scan.scope, &[&difference.field.unkeyed(), remedy.as_str()]))
                    .inc();
            }
        }
    }
}

fn resource_counts(families: &Families, observed: &[&ScopeReport], report: &Report) {
    let resources = families.gauge("resources", "Resources, by status.", &[&SCOPE, &["resource_kind", "status"]]);
    let unverified =
        families.gauge("unverified_fields", "Fields that could be called neither equal nor different.", &[&SCOPE]);
    for ScopeReport { scan, .. } in observed {
        unverified.with_label_values(&labels(&scan.scope, &[])).set(0.0);
        for status in Status::ALL.iter().filter(|status| **status != Status::CannotLaunch) {
            let labels = labels(&scan.scope, &[ResourceKind::Instance.as_str(), status.as_str()]);
            resources.with_label_values(&labels).set(0.0);
        }
    }
    for checked in report.resources() {
        let resource = &checked.subject.resource;
        resources.with_label_values(&labels(&resource.scope, &[resource.kind.as_str(), checked.status.as_str()])).inc();
        unverified.with_label_values(&labels(&resource.scope, &[])).add(checked.unverified.len() as f64);
    }
}

fn owners(families: &Families, observed: &[&ScopeReport], report: &Report) {
    let names: &[&[&str]] = &[&SCOPE, &["owner", "kind", "replacement"]];
    let number = families.gauge("owner_findings", "Open findings of a group, fleet, stack or source.", names);
    let oldest = families.gauge("owner_oldest_finding_timestamp_seconds", "When the oldest of them opened.", names);
    let stricter = families.gauge(
        "owner_breaking_spec_changes",
        "Declarations that a stricter specification touches.",
        &[&SCOPE, &["owner"]],
    );
    let mut oldest_by_owner: HashMap<Vec<&str>, Time> = HashMap::new();
    for finding in observed.iter().flat_map(|scope| &scope.findings).chain(unplaced(report)) {
        let scope = &finding.subject.resource.scope;
        if finding.differences.iter().any(|difference| difference.breaking == Some(true)) {
            stricter.with_label_values(&labels(scope, &[owner(finding)])).inc();
        }
        let labels = labels(scope, &[owner(finding), finding.kind.as_str(), finding.replacement.as_str()]);
        number.with_label_values(&labels).inc();
        let since = oldest_by_owner.entry(labels).or_insert(finding.since);
        *since = finding.since.min(*since);
    }
    for (labels, since) in oldest_by_owner {
        oldest.with_label_values(&labels).set(seconds(since));
    }
}

fn images(families: &Families, observed: &[&ScopeReport]) {
    let names: &[&[&str]] = &[&SCOPE, &["owner", "image_id"]];
    let instances = families.gauge("image_instances", "An owner's instances that run an image.", names);
    let created = families.gauge("image_created_timestamp_seconds", "When that image was created.", names);
    for scope in observed {
        for used in scope.images.iter() {
            for (owner, number) in &used.instances {
                let labels = labels(&scope.scan.scope, &[owner, &used.image.id]);
                instances.with_label_values(&labels).set(*number as f64);
                if let Some(created_at) = used.image.created_at {
                    created.with_label_values(&labels).set(seconds(created_at));
                }
            }
        }
    }
}

fn rollouts(families: &Families, observed: &[&ScopeReport]) {
    let names: &[&[&str]] = &[&SCOPE, &["owner"]];
    let progress = families.gauge("rollout_progress_ratio", "How far a rollout that is under way has come.", names);
    let failed = families.gauge("rollout_failed", "1 if a rollout failed, stalled or was rolled back.", names);
    for ScopeReport { scan, .. } in observed {
        for OwnersRollout { owner, rollout } in &scan.rollouts {
            let labels = labels(&scan.scope, &[&owner.name]);
            failed.with_label_values(&labels).set(f64::from(rollout.is_in_trouble()));
            if rollout.is_running() {
                progress.with_label_values(&labels).set(rollout.percent.unwrap_or(0) as f64 / 100.0);
            }
        }
    }
}

/// The series of single findings, up to the cap. Those of replacements come first.
fn single_findings(families: &Families, report: &Report, settings: &MetricSettings) {
    let tags: Vec<&str> = settings.tag_labels.keys().map(String::as_str).collect();
    let since =
        families.gauge("finding_since_timestamp_seconds", "When an open finding opened.", &[&SCOPE, &FINDING, &tags]);
    let needed = families.gauge(
        "replacement_needed",
        "1 for a finding that takes, or may take, a replacement.",
        &[&SCOPE, &FINDING, &tags, &["reason"]],
    );
    let dropped = families.gauge("series_dropped", "Per-resource series left out because of metrics.max_series.", &[]);

    let mut findings = report.findings();
    findings.sort_by_key(|finding| finding.replacement);
    let replacements = Vec::from_iter(findings.iter().filter(|finding| finding.replacement != Replacement::None));
    for finding in replacements.iter().take(settings.max_series) {
        let mut values = finding_labels(finding, settings);
        values.push(finding.replacement.as_str());
        needed.with_label_values(&values).set(1.0);
    }
    let room_left = settings.max_series.saturating_sub(replacements.len());
    for finding in findings.iter().take(room_left) {
        since.with_label_values(&finding_labels(finding, settings)).set(seconds(finding.since));
    }
    let left_out = (replacements.len() + findings.len()).saturating_sub(settings.max_series);
    dropped.with_label_values::<&str>(&[]).set(left_out as f64);
}

/// The values of [`SCOPE`], [`FINDING`] and the tags' labels.
fn finding_labels<'a>(finding: &'a Finding, settings: &MetricSettings) -> Vec<&'a str> {
    let resource = &finding.subject.resource;
    let id = resource.id.as_deref().unwrap_or_default();
    let declared = finding.subject.declared.as_ref();
    let source = declared.map_or("", |declared| &declared.source);
    let address = declared.map_or("", |declared| &declared.address);
    let mut values =
        labels(&resource.scope, &[finding.kind.as_str(), resource.kind.as_str(), id, source, address, owner(finding)]);
    for key in settings.tag_labels.values() {
        values.push(finding.tags.get(key.as_str()).map_or("", |value| value.as_str()));
    }
    values
}
