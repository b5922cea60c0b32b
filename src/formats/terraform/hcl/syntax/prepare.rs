//! One pass over the text before hcl-edit sees it. Each byte keeps its place, so that lines can be told afterwards.
//!
//! hcl-edit refuses a key that an object has twice, and now and then mistakes whether a line break ends an expression.
//! So here the earlier of two keys is blanked out, and a line break becomes a space, or a comma between an object's
//! items. It ends and indents heredocs in its own way, so they are taken out and parsed apart. And its time is not
//! linear in every input, so the limits are held here.

use std::collections::HashMap;
use std::ops::Range;

const DEEPEST: usize = 64;
pub const MOST_TOKENS: usize = 1_000_000;
/// hcl-edit compares each key of an object with every earlier one. A file may cost as much as one object of this size.
const MOST_KEYS: usize = 10_000;
const BYTES_PER_COMPARISON: usize = 128;
/// On an error, hcl-edit reads an operand again if it is the third or later of a chain, which doubles at each level.
const MOST_BYTES_READ_AGAIN: usize = 8 << 20;
/// Web pages and word processors put these in place of spaces and quotes.
const PASTED_SIGNS: &str = "\u{a0}\u{200b}\u{202f}\u{3000}\u{feff}“”‘’";

/// What the whole text is.
#[derive(Clone, Copy)]
pub enum Start {
    Body,
    Expression,
    Template,
}

pub struct Prepared {
    pub text: String,
    /// By the offset of the empty string that stands for each.
    pub heredocs: HashMap<usize, Heredoc>,
}

pub struct Heredoc {
    pub content: Range<usize>,
    /// It starts with `<<-`.
    pub is_indented: bool,
}

pub struct Fault {
    pub offset: usize,
    pub message: String,
}

pub fn fault<T>(offset: usize, message: impl Into<String>) -> Result<T, Fault> {
    Err(Fault { offset, message: message.into() })
}

pub fn too_many_tokens() -> String {
    format!("the file has more than {MOST_TOKENS} words and signs; split it")
}

pub fn prepare(text: &str, start: Start) -> Result<Prepared, Fault> {
    let mut scanner = Scanner {
        text,
        at: 0,
        output: text.as_bytes().to_vec(),
        heredocs: HashMap::new(),
        depth: 0,
        open_heredocs: 0,
        tokens: 0,
        key_comparisons: 0,
        bytes_read_again: 0,
    };
    match start {
        Start::Body => scanner.code(Within::Body, None)?,
        Start::Expression => scanner.code(Within::Brackets, None)?,
        Start::Template => scanner.bare_template()?,
    }
    let text = String::from_utf8(scanner.output).expect("only whole characters are blanked");
    Ok(Prepared { text, heredocs: scanner.heredocs })
}

#[derive(Clone, Copy, PartialEq)]
pub enum Within {
    Body,
    Object,
    /// Anywhere that a line break means nothing.
    Brackets,
}

pub struct Scanner<'a> {
    pub text: &'a str,
    pub at: usize,
    pub output: Vec<u8>,
    pub heredocs: HashMap<usize, Heredoc>,
    pub open_heredocs: usize,
    depth: usize,
    tokens: usize,
    key_comparisons: usize,
    bytes_read_again: usize,
}

/// An argument, a block, or an item of an object or a list.
#[derive(Default)]
struct Item<'a> {
    start: Option<usize>,
    /// What came before its `=` or `:`.
    key: Option<&'a str>,
    operators: usize,
}

impl<'a> Scanner<'a> {
    pub fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    pub fn blank(&mut self, range: Range<usize>) {
        self.output[range].fill(b' ');
    }

    pub fn count_token(&mut self) -> Result<(), Fault> {
        self.tokens += 1;
        if self.tokens > MOST_TOKENS {
            return fault(self.at, too_many_tokens());
        }
        Ok(())
    }

    /// From an opening bracket to just after the one that closes it.
    pub fn nested(&mut self, within: Within) -> Result<(), Fault> {
        if self.depth == DEEPEST {
            return fault(self.at, format!("nested more than {DEEPEST} levels deep"));
        }
        let opening = self.at;
        self.at += 1;
        self.depth += 1;
        self.code(within, Some(opening))?;
        self.depth -= 1;
        Ok(())
    }

    fn code(&mut self, mut within: Within, opening: Option<usize>) -> Result<(), Fault> {
        let mut item = Item::default();
        let mut earlier_items = HashMap::new();
        let mut is_first_token = true;
        while let Some(&byte) = self.rest().first() {
            let start = self.at;
            if self.skip_space()? {
                continue;
            }
            match byte {
                b'\n' if within == Within::Brackets => {
                    self.output[start] = b' ';
                    self.at += 1;
                }
                b'\n' | b',' | b')' | b']' | b'}' => {
                    let ended = std::mem::take(&mut item);
                    if within == Within::Object {
                        if byte == b'\n' && ended.start.is_some() {
                            self.output[start] = b',';
                        }
                        self.drop_earlier_namesake(ended, &mut earlier_items)?;
                    }
                    self.at += 1;
                    if !matches!(byte, b'\n' | b',') {
                        return self.check_closing(opening, start);
                    }
                }
                _ => {
                    self.token(within, &mut item)?;
                    if is_first_token && within == Within::Object && self.starts_loop(start) {
                        within = Within::Brackets;
                    }
                    is_first_token = false;
                }
            }
        }
        match opening {
            Some(opening) => fault(opening, format!("this `{}` is never closed", &self.text[opening..=opening])),
            None => Ok(()),
        }
    }

    fn starts_loop(&self, token_start: usize) -> bool {
        &self.text.as_bytes()[token_start..self.at] == b"for"
    }

    /// Passes over one space or comment, and returns whether there was one.
    fn skip_space(&mut self) -> Result<bool, Fault> {
        let length = match self.rest() {
            [b' ' | b'\t' | b'\r', ..] => 1,
            [b'#', ..] | [b'/', b'/', ..] => self.rest().iter().take_while(|byte| **byte != b'\n').count(),
            [b'/', b'*', ..] => match self.text[self.at + 2..].find("*/") {
                Some(length) => length + 4,
                None => return fault(self.at, "this comment is never closed"),
            },
            _ => return Ok(false),
        };
        self.blank(self.at..self.at + length);
        self.at += length;
        Ok(true)
    }

    fn token(&mut self, within: Within, item: &mut Item<'a>) -> Result<(), Fault> {
        self.count_token()?;
        let start = self.at;
        let item_start = *item.start.get_or_insert(start);
        let read_again_before = self.bytes_read_again;
        match self.rest() {
            [b'"', ..] => self.quoted()?,
            rest if rest.starts_with(b"<<<<<<<") => return fault(start, "the file has an unresolved merge conflict"),
            [b'<', b'<', ..] => self.heredoc()?,
            [b'(' | b'[', ..] => self.nested(Within::Brackets)?,
            [b'{', ..] if within == Within::Body && item.key.is_none() => self.nested(Within::Body)?,
            [b'{', ..] => self.nested(Within::Object)?,
            [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'&', b'&', ..] | [b'|', b'|', ..] => {
                item.operators += 1;
                self.at += 2;
            }
            [b'+' | b'-' | b'*' | b'/' | b'%' | b'<' | b'>', ..] => {
                item.operators += 1;
                self.at += 1;
            }
            [b'=', b'>', ..] | [b':', b':', ..] => self.at += 2,
            [sign @ (b'=' | b':' | b'?'), ..] => {
                if item.key.is_none() {
                    // A key that is a conditional is not told from the others.
                    item.key = Some(if *sign == b'?' { "" } else { self.text[item_start..start].trim_end() });
                }
                item.operators = 0;
                self.at += 1;
            }
            [b'0'..=b'9', ..] => self.at += self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count(),
            _ => self.word()?,
        }
        if item.operators >= 2 {
            self.bytes_read_again += self.at - start + self.bytes_read_again - read_again_before;
            if self.bytes_read_again > MOST_BYTES_READ_AGAIN {
                return fault(start, "chains of operators are nested too deeply; move some of them to locals");
            }
        }
        Ok(())
    }

    /// Passes over an identifier, or else one sign.
    fn word(&mut self) -> Result<(), Fault> {
        let word = &self.text[self.at..self.at + word_length(self.rest()).max(1)];
        if let Some(stray) = word.chars().find(|letter| PASTED_SIGNS.contains(*letter)) {
            let code = u32::from(stray);
            return fault(
                self.at,
                format!("this line has a typographic space or quote, U+{code:04X}; type a plain one"),
            );
        }
        self.at += word.len();
        Ok(())
    }

    /// Of two items with one key, the later counts.
    fn drop_earlier_namesake(
        &mut self,
        item: Item<'a>,
        earlier_items: &mut HashMap<(&'a str, usize), Range<usize>>,
    ) -> Result<(), Fault> {
        let (Some(start), Some(key)) = (item.start, item.key) else { return Ok(()) };
        self.key_comparisons += earlier_items.len() * (1 + key.len() / BYTES_PER_COMPARISON);
        if self.key_comparisons > MOST_KEYS * (MOST_KEYS - 1) / 2 {
            return fault(start, format!("the file's objects are too large; the limit is one of {MOST_KEYS} keys"));
        }
        let end = if self.output[self.at] == b',' { self.at + 1 } else { self.at };
        let identity = (key, if key.is_empty() { start } else { 0 });
        if let Some(earlier) = earlier_items.insert(identity, start..end) {
            self.blank(earlier);
        }
        Ok(())
    }

    fn check_closing(&self, opening: Option<usize>, closing: usize) -> Result<(), Fault> {
        let found = &self.text[closing..=closing];
        let wanted = match opening.map(|opening| &self.text[opening..=opening]) {
            None => return fault(closing, format!("this `{found}` closes nothing")),
            Some("(") => ")",
            Some("[") => "]",
            Some(_) => "}",
        };
        if found == wanted { Ok(()) } else { fault(closing, format!("expected `{wanted}` before this `{found}`")) }
    }
}

/// The length of the identifier that the bytes start with.
pub fn word_length(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte) || !byte.is_ascii()).count()
}
