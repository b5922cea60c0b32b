//! The part of the first pass that finds where quoted strings, heredocs and templates end.

use super::prepare::{Fault, Heredoc, Scanner, Within, fault, word_length};

/// Each is parsed apart, and so can be nested as deep as a whole file.
const MOST_OPEN_HEREDOCS: usize = 2;

impl Scanner<'_> {
    pub fn quoted(&mut self) -> Result<(), Fault> {
        let opening = self.at;
        self.at += 1;
        loop {
            match self.rest() {
                [] | [b'\n', ..] => return fault(opening, "this string is not closed on its line"),
                [b'\\', b'\\' | b'"', ..] => self.at += 2,
                [b'"', ..] => {
                    self.at += 1;
                    return Ok(());
                }
                _ => self.template_piece()?,
            }
        }
    }

    pub fn bare_template(&mut self) -> Result<(), Fault> {
        while !self.rest().is_empty() {
            self.template_piece()?;
        }
        Ok(())
    }

    /// Notes where its content is, and leaves an empty string in its place.
    pub fn heredoc(&mut self) -> Result<(), Fault> {
        let opening = self.at;
        let is_indented = self.rest().starts_with(b"<<-");
        self.at += if is_indented { 3 } else { 2 };
        let marker = &self.rest()[..word_length(self.rest())];
        self.at += marker.len();
        match self.rest() {
            [b'\n', ..] if !marker.is_empty() => self.at += 1,
            [b'\r', b'\n', ..] if !marker.is_empty() => self.at += 2,
            _ => return fault(opening, "a heredoc starts with `<<`, a name and the end of the line"),
        }
        if self.open_heredocs == MOST_OPEN_HEREDOCS {
            return fault(opening, format!("heredocs are nested more than {MOST_OPEN_HEREDOCS} deep"));
        }
        self.open_heredocs += 1;
        let content_start = self.at;
        loop {
            let line = self.text[self.at..].split('\n').next().unwrap_or_default();
            if line.trim().as_bytes() == marker {
                self.heredocs.insert(opening, Heredoc { content: content_start..self.at, is_indented });
                self.at += line.len();
                self.blank(opening..self.at);
                self.output[opening..opening + 2].fill(b'"');
                self.open_heredocs -= 1;
                return Ok(());
            }
            while !self.rest().starts_with(b"\n") {
                if self.rest().is_empty() {
                    return fault(opening, "this heredoc is never closed; end it with its name on a line of its own");
                }
                self.template_piece()?;
            }
            self.template_piece()?;
        }
    }

    /// Passes over one byte of text, or one whole `${ }` or `%{ }`.
    fn template_piece(&mut self) -> Result<(), Fault> {
        match self.rest() {
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => self.at += 3,
            [b'$' | b'%', b'{', ..] => {
                self.count_token()?;
                self.at += 1;
                self.nested(Within::Brackets)?;
            }
            [b'\n', ..] => {
                self.count_token()?;
                self.at += 1;
            }
            _ => self.at += 1,
        }
        Ok(())
    }
}
