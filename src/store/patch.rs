//! A text as its difference from a similar one, its base.
//!
//! A patch is a list of steps. Each adds some new bytes, and then copies a stretch of the base:
//!
//! 1. twice the number of new bytes, plus one if they are hexadecimal digits and so are stored two to a byte;
//! 2. the new bytes;
//! 3. where the stretch starts, counted from where it would if the new bytes replaced as many of the base;
//! 4. the stretch's length.
//!
//! Numbers are in LEB128, and the signed one in zigzag form. This is part of the database's format.

use std::sync::OnceLock;

/// The texts are JSON, so stretches are looked for only at quotation marks, by this many bytes from there on.
const ANCHOR_BYTES: usize = 6;
/// How many places with the right anchor are tried, on either side of where the stretch is expected.
const TRIED_EACH_WAY: usize = 32;
/// A stretch of this length ends the search for a longer one.
const LONG_ENOUGH: usize = 64;

pub struct Base {
    pub text: Vec<u8>,
    /// Sorted.
    anchors: OnceLock<Vec<Anchor>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Anchor {
    bytes: u64,
    at: usize,
}

/// A part of the base.
#[derive(Clone, Copy, Default)]
struct Stretch {
    start: usize,
    length: usize,
}

impl Base {
    pub fn new(text: Vec<u8>) -> Self {
        Self { text, anchors: OnceLock::new() }
    }

    /// The patch that makes `text` of this.
    pub fn patch_to(&self, text: &[u8]) -> Vec<u8> {
        let mut patch = Vec::new();
        let mut rest = text;
        let mut copied_to = 0;
        while !rest.is_empty() {
            let (new_bytes, stretch) = self.next_stretch(rest, copied_to);
            write_new_bytes(&mut patch, &rest[..new_bytes]);
            let shift = stretch.start as i64 - (copied_to + new_bytes) as i64;
            write_number(&mut patch, ((shift << 1) ^ (shift >> 63)) as usize);
            write_number(&mut patch, stretch.length);
            copied_to = stretch.start + stretch.length;
            rest = &rest[new_bytes + stretch.length..];
        }
        patch
    }

    /// The first stretch that `text` has, and how many bytes come before it. It is empty if there is none.
    fn next_stretch(&self, text: &[u8], copied_to: usize) -> (usize, Stretch) {
        for at in quotation_marks(text) {
            let Some(found) = self.longest_stretch(&text[at..], copied_to + at) else { continue };
            let before = text[..at].iter().rev().zip(self.text[..found.start].iter().rev());
            let earlier = before.take_while(|(ours, theirs)| ours == theirs).count();
            return (at - earlier, Stretch { start: found.start - earlier, length: found.length + earlier });
        }
        (text.len(), Stretch::default())
    }

    /// The longest stretch near `expected` that `text` starts with.
    fn longest_stretch(&self, text: &[u8], expected: usize) -> Option<Stretch> {
        let anchors = self.anchors.get_or_init(|| anchors(&self.text));
        let wanted = Anchor { bytes: anchor_bytes(text), at: expected };
        let middle = anchors.partition_point(|anchor| *anchor < wanted);
        let mut longest: Option<Stretch> = None;
        for distance in 0..TRIED_EACH_WAY {
            let after = anchors.get(middle + distance);
            let before = middle.checked_sub(distance + 1).map(|index| &anchors[index]);
            let mut has_more = false;
            for anchor in [after, before].into_iter().flatten().filter(|anchor| anchor.bytes == wanted.bytes) {
                has_more = true;
                let length = common_length(&self.text[anchor.at..], text);
                if longest.is_none_or(|longest| length > longest.length) {
                    longest = Some(Stretch { start: anchor.at, length });
                }
            }
            if !has_more || longest.is_some_and(|longest| longest.length >= LONG_ENOUGH) {
                break;
            }
        }
        longest
    }
}

/// `None` if the patch is damaged, or is not for this base.
pub fn apply(base: &[u8], mut patch: &[u8]) -> Option<Vec<u8>> {
    let mut text = Vec::with_capacity(base.len() + 2 * patch.len());
    let mut copied_to: usize = 0;
    while !patch.is_empty() {
        let new_bytes = read_new_bytes(&mut patch, &mut text)?;
        let zigzag = read_number(&mut patch)?;
        let shift = (zigzag >> 1) as isize ^ -((zigzag & 1) as isize);
        let start = (copied_to + new_bytes).checked_add_signed(shift)?;
        copied_to = start.checked_add(read_number(&mut patch)?)?;
        text.extend_from_slice(base.get(start..copied_to)?);
    }
    Some(text)
}

fn quotation_marks(text: &[u8]) -> impl Iterator<Item = usize> {
    (0..text.len()).filter(|at| text[*at] == b'"')
}

fn anchors(text: &[u8]) -> Vec<Anchor> {
    let mut anchors = Vec::from_iter(quotation_marks(text).map(|at| Anchor { bytes: anchor_bytes(&text[at..]), at }));
    anchors.sort_unstable();
    anchors
}

fn anchor_bytes(text: &[u8]) -> u64 {
    text.iter().take(ANCHOR_BYTES).fold(0, |bytes, byte| bytes << 8 | u64::from(*byte))
}

fn common_length(one: &[u8], other: &[u8]) -> usize {
    const BLOCK: usize = 32;
    let blocks = one.as_chunks::<BLOCK>().0.iter().zip(other.as_chunks::<BLOCK>().0);
    let length = BLOCK * blocks.take_while(|(ours, theirs)| ours == theirs).count();
    length + one[length..].iter().zip(&other[length..]).take_while(|(ours, theirs)| ours == theirs).count()
}

fn write_new_bytes(patch: &mut Vec<u8>, bytes: &[u8]) {
    let is_hexadecimal = bytes.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    write_number(patch, bytes.len() * 2 + usize::from(is_hexadecimal));
    if is_hexadecimal {
        let value = |digit: &u8| char::from(*digit).to_digit(16).unwrap_or(0) as u8;
        patch.extend(bytes.chunks(2).map(|pair| value(&pair[0]) << 4 | pair.get(1).map_or(0, value)));
    } else {
        patch.extend_from_slice(bytes);
    }
}

/// Adds them to `text`, and returns their number.
fn read_new_bytes(patch: &mut &[u8], text: &mut Vec<u8>) -> Option<usize> {
    let header = read_number(patch)?;
    let length = header / 2;
    if header % 2 == 1 {
        let digits = hex::encode(patch.split_off(..length.div_ceil(2))?);
        text.extend_from_slice(&digits.as_bytes()[..length]);
    } else {
        text.extend_from_slice(patch.split_off(..length)?);
    }
    Some(length)
}

fn write_number(patch: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        patch.push(number as u8 | 0x80);
        number >>= 7;
    }
    patch.push(number as u8);
}

fn read_number(patch: &mut &[u8]) -> Option<usize> {
    let mut number = 0;
    for shift in (0..usize::BITS).step_by(7) {
        let byte = *patch.split_off_first()?;
        number |= usize::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    const PIECES: [&str; 10] = ["\"", "\",\"", "[[", "]],", "instance/Tags", "0af3", "7", "é", "\0", "\"i-0"];

    fn random_text(random: &mut fastrand::Rng, most_pieces: usize) -> Vec<u8> {
        (0..random.usize(..=most_pieces)).flat_map(|_| random.choice(PIECES).unwrap().bytes()).collect()
    }

    #[test]
    fn a_patch_gives_its_text_back_and_a_damaged_one_never_panics() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let base = Base::new(random_text(&mut random, 120));
            let mut text = base.text.clone();
            for _ in 0..random.usize(..6) {
                let start = random.usize(..=text.len());
                let end = text.len().min(start + random.usize(..40));
                text.splice(start..end, random_text(&mut random, 4));
            }
            let mut patch = base.patch_to(&text);
            assert_eq!(apply(&base.text, &patch), Some(text));
            if !patch.is_empty() {
                let at = random.usize(..patch.len());
                patch[at] = random.u8(..);
                apply(&base.text, &patch);
            }
        }
    }

    #[test]
    fn the_format_is_fixed() {
        let base = Base::new(br#"{"id":"i-0123","name":"web","zone":"a"}"#.to_vec());
        let text = br#"{"id":"i-0abc","name":"proxy","zone":"a"}"#;
        let patch = b"\x01\x00\x0a\x07\xab\xc0\x00\x0a\x0aproxy\x03\x0d";
        assert_eq!(base.patch_to(text), patch);
        assert_eq!(apply(&base.text, patch).unwrap(), text);
        assert_eq!(apply(b"too short", patch), None);
    }
}
