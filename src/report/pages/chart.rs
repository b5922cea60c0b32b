//! The overview's chart of findings over time.

use crate::model::Time;
use crate::store::FindingCounts;

/// The drawing is 100 units high, and y grows downwards.
const ZERO_Y: i64 = 99;
const PEAK_HEIGHT: i64 = 90;
/// A line starts and ends below the drawing, so that the area under it can be filled.
const HIDDEN_Y: i64 = 102;

pub struct Chart {
    pub(super) start: Time,
    pub(super) steps: usize,
    pub(super) peak: i64,
    /// An SVG path.
    pub(super) findings: String,
    /// An SVG path.
    pub(super) replacements: String,
}

impl Chart {
    pub fn new(counts: &FindingCounts) -> Self {
        let findings: Vec<i64> = counts.spans.iter().map(|span| span.findings).collect();
        let replacements: Vec<i64> = counts.spans.iter().map(|span| span.replacements).collect();
        let peak = findings.iter().copied().max().unwrap_or(0);
        Self {
            start: counts.start,
            steps: counts.spans.len(),
            peak,
            findings: stepped_path(&findings, peak),
            replacements: stepped_path(&replacements, peak),
        }
    }
}

fn stepped_path(counts: &[i64], peak: i64) -> String {
    let mut path = format!("M0 {HIDDEN_Y}");
    for count in counts {
        let y = ZERO_Y - count * PEAK_HEIGHT / peak.max(1);
        path += &format!("V{y}h1");
    }
    format!("{path}V{HIDDEN_Y}")
}
