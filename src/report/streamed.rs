//! JSON that is written as it is made, so that no list is held whole.

use std::cell::RefCell;
use std::io::{self, Write};

use serde::ser::{Error, SerializeSeq};
use serde::{Serialize, Serializer};

/// A list whose items are made one at a time, as they are written. It can be written once.
pub struct Streamed<'a, T>(RefCell<Box<dyn Iterator<Item = anyhow::Result<T>> + 'a>>);

impl<'a, T: 'a> Streamed<'a, T> {
    pub fn new(items: impl Iterator<Item = T> + 'a) -> Self {
        Self::until_error(items.map(Ok))
    }

    /// An error fails the writing and leaves the list open, so that what was written does not parse.
    pub fn until_error(items: impl Iterator<Item = anyhow::Result<T>> + 'a) -> Self {
        Self(RefCell::new(Box::new(items)))
    }
}

impl<T: Serialize> Serialize for Streamed<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        for item in &mut *self.0.borrow_mut() {
            list.serialize_element(&item.map_err(|error| S::Error::custom(format_args!("{error:#}")))?)?;
        }
        list.end()
    }
}

pub fn write_json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    // Buffered here, so that the serialiser's many small writes are not each a dynamic call.
    let mut out = io::BufWriter::with_capacity(1 << 16, out);
    serde_json::to_writer_pretty(&mut out, value)?;
    writeln!(out)?;
    out.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_that_fails_midway_does_not_parse() {
        let items = [Ok(1), Err(anyhow::anyhow!("the disk failed")), Ok(3)];
        let mut written = Vec::new();
        let error = write_json(&Streamed::until_error(items.into_iter()), &mut written).unwrap_err();
        assert_eq!(error.to_string(), "the disk failed");
        assert_eq!(written, b"[\n  1");
    }
}
