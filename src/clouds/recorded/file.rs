//! Reads the answers in one file.

use std::fmt;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Deserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::Page;
use crate::clouds::{Item, Operation};
use crate::document::{self, Node, SyntaxError};
use crate::model::{Call, Digester, Place, Problem, Provider, Purpose, ResourceKind};
use crate::reader::Reader;

const NEXT_TOKEN: &str = "NextToken";
const ENTRIES_A_CHUNK: usize = 200;

pub struct RecordedAnswer {
    pub file: Arc<str>,
    pub provider: Provider,
    pub call: Call,
    pub items: Vec<PlacedItem>,
    pub page: Page,
}

pub struct PlacedItem {
    /// As much of its scope as its entry gives away.
    pub place: Place,
    pub item: Item,
}

pub fn read(name: &Arc<str>, bytes: &[u8], digester: &Digester) -> Result<Vec<RecordedAnswer>, Problem> {
    let file = FileReader { name, digester };
    let text = document::decode(bytes);
    let by_body = if name.ends_with(".yaml") {
        file.read_yaml(&text)?
    } else if text.trim().is_empty() {
        return Err(file.unparsable(0, "it is empty, as after a command that failed"));
    } else if let Some(list) = LongList::find(&text) {
        list.entries.par_chunks(ENTRIES_A_CHUNK).map(|chunk| file.read_chunk(&list, chunk)).collect::<Result<_, _>>()?
    } else {
        file.read_json(&text)?
    };
    Ok(by_body.into_iter().flatten().collect())
}

struct FileReader<'a> {
    name: &'a Arc<str>,
    digester: &'a Digester,
}

impl FileReader<'_> {
    fn read_yaml(&self, text: &str) -> Result<Vec<Vec<RecordedAnswer>>, Problem> {
        let bodies = document::parse(text);
        bodies.map(|body| self.read_body(&body.map_err(|error| self.unparsable(error.line, &error.message))?)).collect()
    }

    /// Several answers can follow each other in one file, as `>>` leaves them.
    fn read_json(&self, text: &str) -> Result<Vec<Vec<RecordedAnswer>>, Problem> {
        let bodies = serde_json::Deserializer::from_str(text).into_iter();
        bodies.map(|body| self.read_body(&body.map_err(|error| self.bad_json(error))?)).collect()
    }

    /// Reads some entries of a long list as if they were a page of it.
    fn read_chunk(&self, list: &LongList, chunk: &[&RawValue]) -> Result<Vec<RecordedAnswer>, Problem> {
        let entries: Result<Vec<Node>, _> = chunk.iter().map(|entry| serde_json::from_str(entry.get())).collect();
        // The error's line is counted from the start of its entry, not of the file.
        let entries = entries.map_err(|error| Problem { line: None, ..self.bad_json(error) })?;
        let body = vec![(list.key.into(), Node::list(0, entries)), (NEXT_TOKEN.into(), list.next_token.clone())];
        self.read_body(&Node::map(0, body))
    }

    /// One answer for each operation, of any cloud, that recognises the body.
    fn read_body(&self, body: &Node) -> Result<Vec<RecordedAnswer>, Problem> {
        let mut answers = Vec::new();
        for provider in Provider::ALL.iter().copied() {
            for operation in provider.operations() {
                let Some(entries) = (operation.entries)(body) else { continue };
                answers.push(RecordedAnswer {
                    file: self.name.clone(),
                    provider,
                    call: operation.call,
                    items: self.read_entries(provider, operation, entries)?,
                    page: (operation.page)(body, entries),
                });
            }
        }
        Ok(answers)
    }

    fn read_entries(
        &self,
        provider: Provider,
        operation: &Operation,
        entries: &[Node],
    ) -> Result<Vec<PlacedItem>, Problem> {
        let mut reader = Reader::answer(operation.call, self.digester);
        let mut items = Vec::new();
        for entry in entries {
            let place = Place { provider, ..(operation.place)(entry) };
            for item in (operation.read)(entry, &mut reader) {
                if let Item::Unidentified { key } = item {
                    let message = format!("lists an item with no {key}; record it again without --query");
                    return Err(Problem::at(self.name, 0, message));
                }
                items.push(PlacedItem { place: place.clone(), item });
            }
        }
        Ok(items)
    }

    fn bad_json(&self, error: serde_json::Error) -> Problem {
        self.unparsable(error.line() as u32, &SyntaxError::from(error).message)
    }

    fn unparsable(&self, line: u32, why: &str) -> Problem {
        Problem::at(self.name, line, format!("cannot be parsed: {why}; record it again with --output json"))
    }
}

/// A file that is nothing but a long listing of instances or of their parts. Its entries are parsed a chunk at a time,
/// so that there is never a tree of the whole.
#[derive(Default)]
struct LongList<'a> {
    key: &'a str,
    entries: Vec<&'a RawValue>,
    next_token: Node,
}

impl<'a> LongList<'a> {
    fn find(text: &'a str) -> Option<Self> {
        let mut json = serde_json::Deserializer::from_str(text);
        let list = json.deserialize_map(Self::default()).ok()?;
        (json.end().is_ok() && list.entries.len() > ENTRIES_A_CHUNK).then_some(list)
    }
}

impl<'a> Visitor<'a> for LongList<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("one listing")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(key) = map.next_key::<&str>()? {
            if key == NEXT_TOKEN {
                self.next_token = map.next_value()?;
            } else if self.key.is_empty() && lists_instances_or_parts(key) {
                self.key = key;
                self.entries = map.next_value()?;
            } else {
                return Err(M::Error::custom("not one long listing"));
            }
        }
        Ok(self)
    }
}

/// Whether a list under this key is a listing that grows with the number of instances.
fn lists_instances_or_parts(key: &str) -> bool {
    let body = Node::map(0, vec![(key.into(), Node::list(0, Vec::new()))]);
    Provider::ALL.iter().any(|provider| {
        let instances = ResourceKind::Instance.listing(*provider);
        let mut recognising = provider.operations().filter(|operation| (operation.entries)(&body).is_some());
        recognising.any(|operation| Some(operation.call) == instances || operation.call.purpose == Purpose::Parts)
    })
}
