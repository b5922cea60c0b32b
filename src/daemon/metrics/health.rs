//! Whether the sources and the scopes could be read, and how the database is.

use super::{Families, SCOPE, labels, seconds};
use crate::model::{Place, Problem, Report};
use crate::store::{self, Clock};

pub fn sources(families: &Families, report: &Report, shared_errors: &[Problem], config_error: Option<&str>) {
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

pub fn specs(families: &Families, report: &Report) {
    let specs = families.gauge("spec_info", "The specification in force for each family.", &[&["family", "version"]]);
    for (family, version) in &report.overview.specs {
        specs.with_label_values(&[family.as_str(), version]).set(1.0);
    }
}

pub fn scans(families: &Families, report: &Report, shared_errors: &[Problem]) {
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

pub fn database(families: &Families, status: &store::Status) {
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
