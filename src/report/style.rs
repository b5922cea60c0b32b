//! Text for terminals: colour, and other people's words made harmless.

use std::fmt::{self, Display, Write as _};
use std::io::{self, Write};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use crate::model::Problems;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// How reports format a time.
pub const TO_THE_MINUTE: &str = "%Y-%m-%d %H:%M UTC";
pub const TO_THE_SECOND: &str = "%Y-%m-%d %H:%M:%S UTC";

/// Shows control codes and direction overrides as escapes, so that a tag cannot drive the terminal or forge a line.
pub struct Safe<T>(pub T);

impl<T: Display> Display for Safe<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(Escaping { out: formatter }, "{}", self.0)
    }
}

pub fn is_unsafe(character: char) -> bool {
    let is_line_break_or_direction = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_illegal_in_xml = matches!(character, '\u{fffe}' | '\u{ffff}');
    let is_invisible_tag = matches!(character, '\u{e0000}'..='\u{e007f}');
    character.is_control() || is_line_break_or_direction || is_illegal_in_xml || is_invisible_tag
}

/// Percent-encodes the text as one part of a URL.
pub fn in_url(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(text, RESERVED).to_string()
}

struct Escaping<W> {
    out: W,
}

impl<W: fmt::Write> fmt::Write for Escaping<W> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if !text.contains(is_unsafe) {
            return self.out.write_str(text);
        }
        for character in text.chars() {
            if is_unsafe(character) {
                write!(self.out, "{}", character.escape_default())?;
            } else {
                self.out.write_char(character)?;
            }
        }
        Ok(())
    }
}

/// A part of a line, and the style to show it in.
pub type Piece<'a> = (Style, &'a dyn Display);

/// Writes lines out of styled pieces. Every piece goes through [`Safe`].
pub struct Pen<'a> {
    pub out: &'a mut dyn Write,
    pub colour: bool,
}

impl Pen<'_> {
    /// Leaves the line open.
    pub fn write(&mut self, pieces: &[Piece]) -> io::Result<()> {
        for (style, text) in pieces {
            if self.colour {
                write!(self.out, "{style}{}{style:#}", Safe(text))?;
            } else {
                write!(self.out, "{}", Safe(text))?;
            }
        }
        Ok(())
    }

    pub fn line(&mut self, pieces: &[Piece]) -> io::Result<()> {
        self.write(pieces)?;
        writeln!(self.out)
    }

    pub fn blank(&mut self) -> io::Result<()> {
        writeln!(self.out)
    }

    pub fn warning(&mut self, message: &dyn Display) -> io::Result<()> {
        self.line(&[(YELLOW.bold(), &"warning: "), (PLAIN, message)])
    }

    pub fn error(&mut self, message: &dyn Display) -> io::Result<()> {
        self.line(&[(RED.bold(), &"error: "), (PLAIN, message)])
    }

    /// Every warning, and then every error.
    pub fn problems(&mut self, problems: &Problems) -> io::Result<()> {
        for warning in &problems.warnings {
            self.warning(warning)?;
        }
        for error in &problems.errors {
            self.error(error)?;
        }
        Ok(())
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
        // Quotes show an empty text, and spaces at either end.
        Value::String(text) if text.is_empty() || text.trim() != text => value.to_string(),
        Value::String(text) => text.clone(),
        Value::Array(members) => members.iter().map(plain).collect::<Vec<_>>().join(", "),
        Value::Object(record) => {
            let fields: Vec<String> = record.iter().map(|(key, value)| format!("{key}: {}", plain(value))).collect();
            format!("{{{}}}", fields.join(", "))
        }
        other => other.to_string(),
    }
}
