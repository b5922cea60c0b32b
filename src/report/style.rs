//! Text for terminals: colour, and other people's words made harmless.

use std::fmt::{self, Display, Write as _};
use std::io::{self, Write};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// Shows control codes and direction overrides as escapes, so that a tag cannot drive the terminal or forge a line.
pub struct Safe<T>(pub T);

impl<T: Display> Display for Safe<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(Escaping(formatter), "{}", self.0)
    }
}

pub fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' | '\u{e0000}'..='\u{e007f}')
}

/// As one part of a URL.
pub fn in_url(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(text, RESERVED).to_string()
}

struct Escaping<W>(W);

impl<W: fmt::Write> fmt::Write for Escaping<W> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if !text.contains(is_unsafe) {
            return self.0.write_str(text);
        }
        text.chars().try_for_each(|c| {
            if is_unsafe(c) { write!(self.0, "{}", c.escape_default()) } else { self.0.write_char(c) }
        })
    }
}

/// Writes lines out of styled pieces. Every piece goes through [`Safe`].
pub struct Pen<'a> {
    pub out: &'a mut dyn Write,
    pub colour: bool,
}

impl Pen<'_> {
    pub fn line(&mut self, pieces: &[(Style, &dyn Display)]) -> io::Result<()> {
        for (style, text) in pieces {
            match self.colour {
                true => write!(self.out, "{style}{}{style:#}", Safe(text))?,
                false => write!(self.out, "{}", Safe(text))?,
            }
        }
        self.blank()
    }

    pub fn blank(&mut self) -> io::Result<()> {
        writeln!(self.out)
    }

    /// The lines that differ, with a little context.
    pub fn diff(&mut self, indent: &str, old: &str, new: &str) -> io::Result<()> {
        let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(old, new);
        for hunk in diff.unified_diff().context_radius(2).iter_hunks() {
            self.line(&[(PLAIN, &indent), (CYAN, &hunk.header())])?;
            for change in hunk.iter_changes() {
                let style = match change.tag() {
                    ChangeTag::Delete => RED,
                    ChangeTag::Insert => GREEN,
                    ChangeTag::Equal => DIM,
                };
                let text = change.value().trim_end_matches('\n').replace('\t', "    ");
                self.line(&[(PLAIN, &indent), (style, &change.tag()), (style, &text)])?;
            }
        }
        Ok(())
    }
}

/// A report's value as people read it.
pub fn plain(value: &Value) -> String {
    match value {
        Value::Null => "(none)".to_owned(),
        Value::String(text) if text.is_empty() || text.trim() != text => value.to_string(),
        Value::String(text) => text.clone(),
        Value::Array(members) => members.iter().map(plain).collect::<Vec<_>>().join(", "),
        Value::Object(record) => format!(
            "{{{}}}",
            record.iter().map(|(key, value)| format!("{key}: {}", plain(value))).collect::<Vec<_>>().join(", ")
        ),
        other => other.to_string(),
    }
}
