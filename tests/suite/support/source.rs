//! Finds the paths, such as `crate::model::Str`, that a Rust file names outside its comments, strings and tests.

#[derive(Debug, PartialEq)]
pub struct NamedPath {
    pub line: usize,
    /// One that was written with `super` or `self` starts at `crate` here. A macro's name ends in `!`.
    pub segments: Vec<String>,
}

impl NamedPath {
    /// Whether it has these segments in a row.
    pub fn contains(&self, part: &str) -> bool {
        let part: Vec<&str> = part.split("::").collect();
        self.segments.windows(part.len()).any(|window| window == part)
    }
}

/// `file` is relative to `src`. `a::{b, c}` gives `a::b` and `a::c`.
pub fn paths_in(file: &str, text: &str) -> Vec<NamedPath> {
    let tokens = tokens(text);
    let mut reader = Reader { rest: &tokens, paths: Vec::new() };
    while let Some(token) = reader.rest.first() {
        if reader.take(&["#", "[", "cfg", "(", "test", ")", "]"]) {
            reader.skip_item();
        } else if token.text.starts_with(is_in_word) {
            reader.read_path(Vec::new());
        } else {
            reader.next();
        }
    }
    for path in &mut reader.paths {
        start_at_crate(&mut path.segments, file);
    }
    reader.paths
}

fn start_at_crate(segments: &mut Vec<String>, file: &str) {
    if segments.len() < 2 || !["self", "super"].contains(&segments[0].as_str()) {
        return;
    }
    let mut absolute = vec!["crate".to_owned()];
    absolute.extend(file.trim_end_matches(".rs").trim_end_matches("/mod").split('/').map(str::to_owned));
    for segment in segments.drain(..) {
        if segment == "super" {
            absolute.pop();
        } else if segment != "self" {
            absolute.push(segment);
        }
    }
    *segments = absolute;
}

struct Token<'a> {
    line: usize,
    text: &'a str,
}

struct Reader<'a> {
    rest: &'a [Token<'a>],
    paths: Vec<NamedPath>,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> &'a Token<'a> {
        self.rest.split_off_first().expect("the file ends inside an item")
    }

    /// Passes over these tokens if they come next.
    fn take(&mut self, texts: &[&str]) -> bool {
        let comes_next = self.rest.iter().take(texts.len()).map(|token| &token.text).eq(texts);
        if comes_next {
            self.rest = &self.rest[texts.len()..];
        }
        comes_next
    }

    fn skip_item(&mut self) {
        let mut depth = 0;
        loop {
            match self.next().text {
                ";" if depth == 0 => return,
                "}" if depth <= 1 => return,
                "{" => depth += 1,
                "}" => depth -= 1,
                _ => {}
            }
        }
    }

    /// Reads the rest of a path that starts with `segments`.
    fn read_path(&mut self, mut segments: Vec<String>) {
        if self.take(&["{"]) {
            while !self.take(&["}"]) {
                self.read_path(segments.clone());
                if self.take(&["as"]) {
                    self.next();
                }
                self.take(&[","]);
            }
            return;
        }
        let token = self.next();
        let mut segment = token.text.to_owned();
        if self.take(&["!", "("]) {
            segment.push('!');
        }
        segments.push(segment);
        if self.take(&["::"]) {
            self.read_path(segments);
        } else {
            self.paths.push(NamedPath { line: token.line, segments });
        }
    }
}

/// Each comment and literal is one token, so nothing inside it is taken for a path or a brace.
fn tokens(mut text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut line = 1;
    while !text.is_empty() {
        let (token, rest) = text.split_at(token_length(text));
        if !token.trim().is_empty() && !token.starts_with('/') {
            tokens.push(Token { line, text: token });
        }
        line += token.matches('\n').count();
        text = rest;
    }
    tokens
}

fn token_length(text: &str) -> usize {
    let through = |end: &str, from: usize| text[from..].find(end).map_or(text.len(), |at| from + at + end.len());
    if let Some(raw) = text.strip_prefix('r').or(text.strip_prefix("br"))
        && let Some(hashes) = raw.find(|c| c != '#')
        && raw[hashes..].starts_with('"')
    {
        return through(&format!("\"{}", &raw[..hashes]), through("\"", 0));
    }
    let start: Vec<char> = text.chars().take(3).collect();
    match start[..] {
        ['/', '/', ..] => through("\n", 2),
        ['/', '*', ..] => through("*/", 2),
        [':', ':', ..] => 2,
        ['"', ..] => string_length(text),
        ['\'', '\\', _] => through("'", 3),
        ['\'', _, '\''] => through("'", 1),
        [first, ..] if !is_in_word(first) => first.len_utf8(),
        _ => text.find(|c| !is_in_word(c)).unwrap_or(text.len()),
    }
}

fn string_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut at = 1;
    while bytes[at] != b'"' {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    at + 1
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
