//! YAML, and the JSON that people write, into the tree: anchors, merge keys, tags and limits.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use compact_str::format_compact;
use granit_parser::{ErrorKind, Event, Options, Parser, ScalarStyle, Span, StrInput, Tag};
use rayon::prelude::*;

use super::{Data, ExpansionBudget, Node, Str, SyntaxError};

const MAX_DEPTH: usize = 100;
/// Aliases may add this many values for each byte of their document, which keeps the cost linear.
const ALIASED_VALUES_PER_BYTE: usize = 8;
const ALIASED_VALUES_ALWAYS: usize = 4096;
const MOST_ALIASED_VALUES: usize = 4_000_000;
/// In a map of no more keys than this, comparing each pair is faster than hashing.
const FEW_KEYS: usize = 16;
/// The parser's anchor id for a value that has none.
const NO_ANCHOR: usize = 0;

/// Parses each document of a stream on its own, in parallel, so that a broken one spoils no other.
pub fn parse(text: &str) -> impl ParallelIterator<Item = Result<Node, SyntaxError>> {
    split(text).into_par_iter().flat_map_iter(YamlReader::new)
}

/// JSON and nothing looser, with line numbers. A key that an object has twice is kept twice.
pub fn parse_located_json(text: &str) -> Result<Node, SyntaxError> {
    serde_json::from_str::<serde::de::IgnoredAny>(text)?;
    let mut reader = YamlReader { keeps_repeated_keys: true, ..YamlReader::new(Chunk { lines_before: 0, text }) };
    Ok(reader.document()?.unwrap_or_default())
}

/// A part of a stream that can be parsed without the rest.
struct Chunk<'a> {
    lines_before: u32,
    text: &'a str,
}

/// Cuts at each `---` that starts a line: YAML allows that nowhere but between documents.
fn split(text: &str) -> Vec<Chunk<'_>> {
    let mut chunks = Vec::new();
    let mut chunk_start = 0;
    let mut lines_before = 0;
    let mut line_start = 0;
    let mut is_after_directive = false;
    for (number, line) in (0..).zip(text.split_inclusive('\n')) {
        if starts_document(line) {
            // A directive such as `%YAML 1.2` belongs to the marker after it.
            if !is_after_directive && line_start > chunk_start {
                chunks.push(Chunk { lines_before, text: &text[chunk_start..line_start] });
                chunk_start = line_start;
                lines_before = number;
            }
            is_after_directive = false;
        } else if line.starts_with('%') {
            is_after_directive = true;
        }
        line_start += line.len();
    }
    chunks.push(Chunk { lines_before, text: &text[chunk_start..] });
    chunks
}

fn starts_document(line: &str) -> bool {
    line.strip_prefix("---").is_some_and(|rest| rest.chars().next().is_none_or(|c| c.is_ascii_whitespace()))
}

/// Yields a chunk's documents, up to its first error.
struct YamlReader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    lines_before: u32,
    anchors: HashMap<usize, Node>,
    budget: ExpansionBudget,
    keeps_repeated_keys: bool,
    has_failed: bool,
}

impl Iterator for YamlReader<'_> {
    type Item = Result<Node, SyntaxError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_failed {
            return None;
        }
        let document = self.document();
        self.has_failed = document.is_err();
        document.transpose()
    }
}

impl<'a> YamlReader<'a> {
    fn new(chunk: Chunk<'a>) -> Self {
        let mut options = Options::default();
        options.simple_key_max_lookahead = 8192;
        let aliased_values = ALIASED_VALUES_ALWAYS + ALIASED_VALUES_PER_BYTE * chunk.text.len();
        Self {
            parser: Parser::new_from_str_with_options(chunk.text, options),
            lines_before: chunk.lines_before,
            anchors: HashMap::new(),
            budget: ExpansionBudget::new(aliased_values.min(MOST_ALIASED_VALUES)),
            keeps_repeated_keys: false,
            has_failed: false,
        }
    }

    fn event(&mut self) -> Result<Option<(Event<'a>, Span)>, SyntaxError> {
        self.parser.next_event().transpose().map_err(|error| {
            let line = self.lines_before + error.marker().line() as u32;
            match error.kind() {
                // The parser reads ahead, and so can meet its own, higher limit first.
                ErrorKind::RecursionLimitExceeded => too_deep(line),
                _ => SyntaxError::new(line, error.info()),
            }
        })
    }

    /// The next document that is not empty.
    fn document(&mut self) -> Result<Option<Node>, SyntaxError> {
        while let Some((event, _)) = self.event()? {
            if matches!(event, Event::DocumentStart { .. })
                && let Some(node) = self.node(0)?
                && !node.is_null()
            {
                // A fault right after the value, such as a stray bracket, shows only with the next event.
                self.event()?;
                return Ok(Some(node));
            }
        }
        Ok(None)
    }

    /// The next value, or `None` at the end of the list or map around it.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, SyntaxError> {
        let Some((event, span)) = self.event()? else { return Ok(None) };
        let line = self.lines_before + span.start.line() as u32;
        if depth > MAX_DEPTH {
            return Err(too_deep(line));
        }
        let node = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                if value.contains(char::REPLACEMENT_CHARACTER) {
                    return Err(SyntaxError::new(line, "this line is not UTF-8; save the file as UTF-8"));
                }
                let scalar = Node::new(line, scalar(value, style, tag.as_deref()));
                self.anchored(tagged(scalar, tag.as_deref()), anchor_id, depth)?
            }
            Event::SequenceStart { anchor_id, tag, .. } => {
                let list = Node::list(line, self.items(depth + 1)?);
                self.anchored(tagged(list, tag.as_deref()), anchor_id, depth)?
            }
            Event::MappingStart { anchor_id, tag, .. } => {
                let map = Node::map(line, self.entries(depth + 1)?);
                self.anchored(tagged(map, tag.as_deref()), anchor_id, depth)?
            }
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, depth, line)?,
            _ => return Ok(None),
        };
        Ok(Some(node))
    }

    /// Keeps a copy of the value for its aliases, if it has an anchor.
    fn anchored(&mut self, node: Node, anchor: usize, depth: usize) -> Result<Node, SyntaxError> {
        if anchor != NO_ANCHOR {
            self.pay_for_copy(&node, depth, node.line)?;
            self.anchors.insert(anchor, node.clone());
        }
        Ok(node)
    }

    fn alias(&self, anchor: usize, depth: usize, line: u32) -> Result<Node, SyntaxError> {
        let Some(node) = self.anchors.get(&anchor) else {
            return Err(SyntaxError::new(line, "an alias refers to the value that holds it"));
        };
        self.pay_for_copy(node, depth, line)?;
        Ok(Node::new(line, node.data.clone()))
    }

    /// Takes the cost of copying `node` to `depth` out of the budget, before the copy is made.
    fn pay_for_copy(&self, node: &Node, depth: usize, line: u32) -> Result<(), SyntaxError> {
        if depth > MAX_DEPTH {
            return Err(too_deep(line));
        }
        let key_bytes: usize = node.entries().iter().map(|(key, _)| key.len()).sum();
        if !self.budget.spend(1, key_bytes + node.text().map_or(0, str::len)) {
            let message = format!(
                "aliases expand to more than {ALIASED_VALUES_PER_BYTE} values for each byte of the document, \
                 or {MOST_ALIASED_VALUES} in all"
            );
            return Err(SyntaxError::new(line, message));
        }
        for child in node.items().iter().chain(node.entries().iter().map(|(_, value)| value)) {
            self.pay_for_copy(child, depth + 1, line)?;
        }
        Ok(())
    }

    fn items(&mut self, depth: usize) -> Result<Vec<Node>, SyntaxError> {
        let mut items = Vec::new();
        while let Some(item) = self.node(depth)? {
            items.push(item);
        }
        Ok(items)
    }

    fn entries(&mut self, depth: usize) -> Result<Vec<(Str, Node)>, SyntaxError> {
        let mut entries = Vec::new();
        let mut to_merge = Vec::new();
        while let Some(key) = self.node(depth)? {
            let value = Node::new(key.line, self.node(depth)?.unwrap_or_default().data);
            match key.data {
                Data::Scalar { text, quoted: false } if text == "<<" => match value.data {
                    Data::List(maps) => to_merge.extend(maps),
                    _ => to_merge.push(value),
                },
                Data::Scalar { text, .. } => entries.push((text, value)),
                Data::Null => entries.push(("null".into(), value)),
                _ => return Err(SyntaxError::new(key.line, "a key must be plain text")),
            }
        }
        if !self.keeps_repeated_keys
            && let Some((key, value)) = first_repeated(&entries)
        {
            return Err(SyntaxError::new(value.line, format!("the key `{key}` is given twice; keep one")));
        }
        if !to_merge.is_empty() {
            merge(&mut entries, to_merge)?;
        }
        Ok(entries)
    }
}

fn scalar(value: Cow<str>, style: ScalarStyle, tag: Option<&Tag>) -> Data {
    let is_plain = matches!(style, ScalarStyle::Plain { .. });
    let quoted = !is_plain || tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
    let can_be_null = !quoted && tag.is_none_or(|tag| tag.is_yaml_core_schema_tag("null"));
    if can_be_null && matches!(&*value, "" | "~" | "null" | "Null" | "NULL") {
        Data::Null
    } else {
        Data::Scalar { text: value.into(), quoted }
    }
}

/// Wraps a value that has a local tag, such as `!Ref`, in a map with that one key.
fn tagged(node: Node, tag: Option<&Tag>) -> Node {
    match tag {
        Some(tag) if tag.handle() == "!" && !tag.suffix().is_empty() => {
            Node::map(node.line, vec![(format_compact!("!{}", tag.suffix()), node)])
        }
        _ => node,
    }
}

/// A map's own keys win over merged ones, and those of an earlier map over a later one's.
fn merge(entries: &mut Vec<(Str, Node)>, maps: Vec<Node>) -> Result<(), SyntaxError> {
    let mut keys: HashSet<Str> = entries.iter().map(|(key, _)| key.clone()).collect();
    for map in maps {
        let Data::Map(merged) = map.data else { return Err(SyntaxError::new(map.line, "`<<` can merge only maps")) };
        for (key, value) in merged {
            if keys.insert(key.clone()) {
                entries.push((key, value));
            }
        }
    }
    Ok(())
}

/// The first entry whose key an earlier one has.
fn first_repeated(entries: &[(Str, Node)]) -> Option<&(Str, Node)> {
    if entries.len() > FEW_KEYS {
        let mut seen = HashSet::new();
        return entries.iter().find(|(key, _)| !seen.insert(key));
    }
    for (index, entry @ (key, _)) in entries.iter().enumerate() {
        if entries[..index].iter().any(|(earlier, _)| earlier == key) {
            return Some(entry);
        }
    }
    None
}

fn too_deep(line: u32) -> SyntaxError {
    SyntaxError::new(line, format!("nested more than {MAX_DEPTH} levels deep"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all(text: &str) -> Vec<Result<Node, SyntaxError>> {
        parse(text).collect()
    }

    fn one(text: &str) -> Node {
        all(text).remove(0).unwrap()
    }

    fn error(text: &str) -> SyntaxError {
        all(text).remove(0).unwrap_err()
    }

    #[test]
    fn a_broken_document_spoils_no_other_and_lines_count_from_the_top() {
        let documents = all("a: 1\n---\n# nothing\n---\nb: 1\nb: 2\n--- \r\n\r\nc: 3\r\n");
        assert_eq!(documents.len(), 3);
        assert_eq!(documents[1].as_ref().unwrap_err().line, 6);
        assert_eq!(documents[2].as_ref().unwrap()["c"].line, 9);
    }

    #[test]
    fn own_keys_win_over_merged_ones_and_earlier_merges_over_later() {
        let node = one("x: &x {a: 1, b: 1}\ny: &y {b: 2, c: 2}\nz:\n  <<: [*x, *y]\n  a: 0\n");
        assert_eq!(["a", "b", "c"].map(|key| node["z"][key].text().unwrap()), ["0", "1", "2"]);
    }

    #[test]
    fn scalars_keep_their_text_and_tags_become_keys() {
        let node = one("%YAML 1.2\n---\nid: 012345678901\nv: 1.10\nnone: ~\ntext: 'null'\nr: !Ref {a: b}\n");
        assert_eq!(["id", "v", "text"].map(|key| node[key].text().unwrap()), ["012345678901", "1.10", "null"]);
        assert!(node["none"].is_null());
        assert_eq!(node["r"]["!Ref"]["a"].text(), Some("b"));
    }

    #[test]
    fn json_with_tabs_and_surrogates_has_lines() {
        let node = one("{\n\t\"a\":\t{\n\t\t\"b\":\"\\ud83d\\ude00\"\n\t}\n}");
        assert_eq!((node["a"]["b"].line, node["a"]["b"].text()), (3, Some("😀")));
    }

    #[test]
    fn bombs_are_refused_by_name() {
        let levels = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1));
        assert!(error(&format!("a0: &a0 x\n{}", levels.collect::<String>())).message.contains("aliases expand"));
        assert!(error(&format!("{}{}", "[".repeat(200), "]".repeat(200))).message.contains("nested more than"));
        assert!(error(&"[".repeat(100_000)).message.contains("nested more than"));
        assert!(error("a: &a [*a]").message.contains("alias"));
    }

    #[test]
    fn foreign_bytes_matter_only_inside_values() {
        assert_eq!(one(&super::super::decode(b"# caf\xe9\na: b"))["a"].text(), Some("b"));
        assert_eq!(error(&super::super::decode(b"a: b\nc: caf\xe9")).line, 2);
    }

    #[test]
    fn every_error_in_mangled_text_lies_within_it() {
        let sample = "a: &x {b: [1, 'two', !T 3]}\n---\nc:\n  - <<: {d: e}\n    f: |\n      g\n";
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut bytes = sample.as_bytes().to_vec();
            for _ in 0..3 {
                let at = random.usize(..bytes.len());
                bytes[at] = *random.choice(b"[]{}&*!:-'\"\n\t |%<").unwrap();
            }
            let text = String::from_utf8(bytes).unwrap();
            for error in all(&text).into_iter().filter_map(Result::err) {
                assert!((1..=text.lines().count() as u32 + 1).contains(&error.line), "{error:?} in {text:?}");
            }
        }
    }
}
