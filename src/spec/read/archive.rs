//! gzip and zip, within limits.

use std::io::{self, Cursor, Read};

use flate2::bufread::MultiGzDecoder;

/// Of a download, and of an archive once it is unpacked. Real ones unpack to some tens of MiB.
pub const MAX_MIB: u64 = 256;
const MAX_BYTES: u64 = MAX_MIB << 20;
/// Parsed, a value of two bytes takes forty or more. Real archives have about a million of these.
const MOST_MARKS: usize = 20_000_000;
/// Deflate packs no better than this.
const BEST_RATIO: u64 = 1032;

pub struct Archive {
    /// With their names, in a zip.
    pub members: Vec<(Option<String>, Vec<u8>)>,
    pub date: Option<String>,
}

/// `None` if the bytes are no archive.
pub fn unpack(bytes: &[u8]) -> Result<Option<Archive>, String> {
    let archive = match bytes {
        [0x1f, 0x8b, ..] => Archive { members: vec![(None, gzip(bytes)?)], date: None },
        [b'P', b'K', ..] => zip(bytes)?,
        _ => return Ok(None),
    };
    let total = |count: fn(&[u8]) -> usize| archive.members.iter().map(|(_, content)| count(content)).sum::<usize>();
    if total(<[u8]>::len) > MOST_MARKS && total(marks) > MOST_MARKS {
        return Err(format!("the archive unpacks to more than the limit of {MOST_MARKS} lines and values"));
    }
    Ok(Some(archive))
}

/// How many bytes could each begin a value, in JSON or YAML.
fn marks(content: &[u8]) -> usize {
    // Summed as bytes, which the compiler does many at a time.
    let is_mark = |byte: &u8| u8::from(matches!(byte, b',' | b'[' | b'{' | b'-' | b'\n' | b'\r'));
    content.chunks(128).map(|chunk| usize::from(chunk.iter().map(is_mark).sum::<u8>())).sum()
}

fn damaged(error: impl std::fmt::Display) -> String {
    format!("the archive is cut short or damaged ({error}); download it again")
}

fn too_large() -> String {
    format!("the archive unpacks to more than the limit of {MAX_MIB} MiB")
}

/// No more than the size that is claimed, and how much follows that, which is counted but not kept.
fn claimed_part(mut reader: impl Read, claimed: u64, packed: u64) -> Result<(Vec<u8>, u64), String> {
    let mut content = Vec::with_capacity(claimed.min(BEST_RATIO * packed) as usize);
    reader.by_ref().take(claimed).read_to_end(&mut content).map_err(damaged)?;
    content.shrink_to_fit();
    Ok((content, io::copy(&mut reader.take(MAX_BYTES - claimed + 1), &mut io::sink()).map_err(damaged)?))
}

fn gzip(bytes: &[u8]) -> Result<Vec<u8>, String> {
    let read = |size| claimed_part(MultiGzDecoder::new(bytes), size, bytes.len() as u64);
    // It ends with its size, unless it has several parts or was cut short.
    let claimed = bytes.last_chunk().map(|size| u64::from(u32::from_le_bytes(*size)));
    let (content, more) = read(claimed.filter(|size| *size <= MAX_BYTES).unwrap_or(0))?;
    match content.len() as u64 + more {
        _ if more == 0 => Ok(content),
        size if size <= MAX_BYTES => Ok(read(size)?.0),
        _ => Err(too_large()),
    }
}

fn zip(bytes: &[u8]) -> Result<Archive, String> {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut archive = Archive { members: Vec::new(), date: None };
    let (mut left, mut packed_left) = (MAX_BYTES, bytes.len() as u64);
    for index in 0..zip.len() {
        let member = zip.by_index(index).map_err(damaged)?;
        let name = String::from_utf8_lossy(member.name_raw()).into_owned();
        let (size, packed) = (member.size(), member.compressed_size());
        left = left.checked_sub(size).ok_or_else(too_large)?;
        packed_left = packed_left.checked_sub(packed).ok_or_else(|| damaged("its members overlap"))?;
        // A zip that keeps no times says 1980.
        let date = member
            .last_modified()
            .filter(|time| time.year() > 1980)
            .map(|time| format!("{}-{:02}-{:02}", time.year(), time.month(), time.day()));
        archive.date = archive.date.max(date);
        let (content, 0) = claimed_part(member, size, packed)? else {
            return Err(damaged("a member is larger than it says"));
        };
        archive.members.push((Some(name), content));
    }
    Ok(archive)
}
