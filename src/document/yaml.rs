//! YAML, and the JSON that people write, into the tree: anchors, merge keys, tags and limits.

use std::collections::{HashMap, HashSet};

use compact_str::format_compact;
use granit_parser::{Event, Options, Parser, ScalarStyle, Span, StrInput, Tag};
use rayon::prelude::*;

use super::{Data, Node, Str, SyntaxError};

const MAX_DEPTH: usize = 100;
/// Aliases may add this many values for each byte of their document, which keeps the cost linear.
const ALIASED_VALUES_PER_BYTE: usize = 8;
const ALIASED_VALUES_ALWAYS: usize = 4096;
const MOST_ALIASED_VALUES: usize = 4_000_000;

/// Parses each document of a stream on its own, in parallel, so that a broken one spoils no other.
pub fn parse(text: &str) -> impl ParallelIterator<Item = Result<Node, SyntaxError>> {
    split(text).into_par_iter().flat_map_iter(|(lines_before, text)| {
        let mut builder = Builder::new(lines_before, text);
        let mut failed = false;
        std::iter::from_fn(move || {
            let next = if failed { None } else { builder.document().transpose() };
            failed = matches!(next, Some(Err(_)));
            next
        })
    })
}

/// Cuts at each `---` that starts a line: YAML allows that nowhere but between documents.
fn split(text: &str) -> Vec<(u32, &str)> {
    let mut pieces = Vec::new();
    let (mut start, mut lines_before, mut offset, mut directive) = (0, 0, 0, false);
    for (number, line) in (0..).zip(text.split_inclusive('\n')) {
        if line.strip_prefix("---").is_some_and(|rest| rest.chars().next().is_none_or(|c| c.is_ascii_whitespace())) {
            // A directive such as `%YAML 1.2` belongs to the marker after it.
            if !directive && offset > start {
                pieces.push((lines_before, &text[start..offset]));
                (start, lines_before) = (offset, number);
            }
            directive = false;
        }
        directive |= line.starts_with('%');
        offset += line.len();
    }
    pieces.push((lines_before, &text[start..]));
    pieces
}

struct Builder<'a> {
    parser: Parser<'a, StrInput<'a>>,
    lines_before: u32,
    anchors: HashMap<usize, Node>,
    budget: usize,
}

fn refuse<T>(line: u32, message: impl Into<String>) -> Result<T, SyntaxError> {
    Err(SyntaxError { line, message: message.into() })
}

impl<'a> Builder<'a> {
    fn new(lines_before: u32, text: &'a str) -> Self {
        let mut options = Options::default();
        options.simple_key_max_lookahead = 8192;
        Self {
            parser: Parser::new_from_str_with_options(text, options),
            lines_before,
            anchors: HashMap::new(),
            budget: (ALIASED_VALUES_ALWAYS + ALIASED_VALUES_PER_BYTE * text.len()).min(MOST_ALIASED_VALUES),
        }
    }

    fn event(&mut self) -> Result<Option<(Event<'a>, Span)>, SyntaxError> {
        let event = self.parser.next_event().transpose();
        event.or_else(|error| {
            let line = self.lines_before + error.marker().line() as u32;
            // The parser reads ahead, and so can meet its own, higher limit first.
            if error.info() == "recursion limit exceeded" { too_deep(line) } else { refuse(line, error.info()) }
        })
    }

    fn document(&mut self) -> Result<Option<Node>, SyntaxError> {
        while let Some((event, _)) = self.event()? {
            if matches!(event, Event::DocumentStart { .. })
                && let Some(node) = self.node(0)?.filter(|node| !node.is_null())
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
            return too_deep(line);
        }
        let (data, anchor, tag) = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let typed = tag.as_ref().is_some_and(|tag| !tag.is_yaml_core_schema_tag("null"));
                let quoted = !matches!(style, ScalarStyle::Plain { .. })
                    || tag.as_ref().is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                if value.contains(char::REPLACEMENT_CHARACTER) {
                    return refuse(line, "this line is not UTF-8; save the file as UTF-8");
                }
                let null = !quoted && !typed && matches!(&*value, "" | "~" | "null" | "Null" | "NULL");
                (if null { Data::Null } else { Data::Scalar { text: value.into(), quoted } }, anchor_id, tag)
            }
            Event::SequenceStart { anchor_id, tag, .. } => {
                let mut items = Vec::new();
                while let Some(item) = self.node(depth + 1)? {
                    items.push(item);
                }
                (Data::List(items), anchor_id, tag)
            }
            Event::MappingStart { anchor_id, tag, .. } => (Data::Map(self.entries(depth + 1)?), anchor_id, tag),
            Event::Alias { anchor_id, .. } => {
                let Some(node) = self.anchors.get(&anchor_id) else {
                    return refuse(line, "an alias refers to the value that holds it");
                };
                charge(node, depth, &mut self.budget, line)?;
                return Ok(Some(Node::new(line, node.data.clone())));
            }
            _ => return Ok(None),
        };
        let node = tagged(Node::new(line, data), tag.as_deref());
        if anchor != 0 {
            charge(&node, depth, &mut self.budget, line)?;
            self.anchors.insert(anchor, node.clone());
        }
        Ok(Some(node))
    }

    fn entries(&mut self, depth: usize) -> Result<Vec<(Str, Node)>, SyntaxError> {
        let (mut entries, mut merged) = (Vec::new(), Vec::new());
        while let Some(key) = self.node(depth)? {
            let value = Node::new(key.line, self.node(depth)?.unwrap_or_default().data);
            match key.data {
                Data::Scalar { text, quoted: false } if text == "<<" => match value.data {
                    Data::List(maps) => merged.extend(maps),
                    _ => merged.push(value),
                },
                Data::Scalar { text, .. } => entries.push((text, value)),
                Data::Null => entries.push(("null".into(), value)),
                _ => return refuse(key.line, "a key must be plain text"),
            }
        }
        if let Some((key, value)) = repeated(&entries) {
            return refuse(value.line, format!("the key `{key}` is given twice; keep one"));
        }
        if !merged.is_empty() {
            let mut taken: HashSet<Str> = entries.iter().map(|(key, _)| key.clone()).collect();
            for source in merged {
                let Data::Map(more) = source.data else { return refuse(source.line, "`<<` can merge only maps") };
                entries.extend(more.into_iter().filter(|(key, _)| taken.insert(key.clone())));
            }
        }
        Ok(entries)
    }
}

fn too_deep<T>(line: u32) -> Result<T, SyntaxError> {
    refuse(line, format!("nested more than {MAX_DEPTH} levels deep"))
}

fn repeated(entries: &[(Str, Node)]) -> Option<&(Str, Node)> {
    if entries.len() <= 16 {
        let before = |at: usize, key| entries[..at].iter().any(|(other, _)| other == key);
        return entries.iter().enumerate().find(|(at, (key, _))| before(*at, key)).map(|(_, entry)| entry);
    }
    let mut seen = HashSet::new();
    entries.iter().find(|(key, _)| !seen.insert(key))
}

fn tagged(node: Node, tag: Option<&Tag>) -> Node {
    match tag {
        Some(tag) if tag.handle() == "!" && !tag.suffix().is_empty() => {
            Node::new(node.line, Data::Map(vec![(format_compact!("!{}", tag.suffix()), node)]))
        }
        _ => node,
    }
}

/// Takes the cost of copying `node` to `depth` out of the budget, before the copy is made.
fn charge(node: &Node, depth: usize, budget: &mut usize, line: u32) -> Result<(), SyntaxError> {
    if depth > MAX_DEPTH {
        return too_deep(line);
    }
    let text = node.text().map_or(0, str::len) + node.entries().iter().map(|(key, _)| key.len()).sum::<usize>();
    let Some(left) = budget.checked_sub(1 + text / 64) else {
        return refuse(
            line,
            format!(
                "aliases expand to more than {ALIASED_VALUES_PER_BYTE} values for each byte of the document, or {MOST_ALIASED_VALUES} in all"
            ),
        );
    };
    *budget = left;
    let mut children = node.items().iter().chain(node.entries().iter().map(|(_, value)| value));
    children.try_for_each(|child| charge(child, depth + 1, budget, line))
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
