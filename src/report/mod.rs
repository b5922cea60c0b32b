//! One renderer a format, over the one report type.

mod entries;
mod json;
pub mod spec;
pub mod style;
mod summary;
mod text;
pub mod versions;

use std::io::{self, Write};

use crate::model::{Report, words};
pub use summary::Summary;

words! {
    Format {
        Text = "text",
        Json = "json",
    }
}

/// How the text format looks.
#[derive(Clone, Copy, Default)]
pub struct Look {
    pub colour: bool,
    /// List what is otherwise folded to a count.
    pub all: bool,
}

impl Format {
    pub fn render(self, report: &Report, look: Look, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Text => text::render(report, look, out),
            Self::Json => json::render(report, out),
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Text => "text/plain; charset=utf-8",
            Self::Json => "application/json",
        }
    }
}

pub fn write_json(value: &impl serde::Serialize, out: &mut dyn Write) -> io::Result<()> {
    // Buffered here, so that the serialiser's many small writes are not each a dynamic call.
    let mut out = io::BufWriter::with_capacity(1 << 16, out);
    serde_json::to_writer_pretty(&mut out, value)?;
    writeln!(out)?;
    out.flush()
}
