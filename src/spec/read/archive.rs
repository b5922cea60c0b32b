//! gzip and zip, within limits.

use std::io::{self, Cursor, Read};

use flate2::bufread::MultiGzDecoder;

/// The limit on a download, and on an archive once it is unpacked. Real ones unpack to some tens of MiB.
pub const MAX_MIB: u64 = 256;
const MAX_BYTES: u64 = MAX_MIB << 20;
/// Once parsed, a value of two bytes takes forty or more. Real archives have about a million values.
const MOST_VALUES: usize = 20_000_000;
/// Deflate packs no better than this.
const BEST_RATIO: u64 = 1032;
/// The year that a zip gives when it keeps no times.
const ZIP_EPOCH: u16 = 1980;

pub struct Archive {
    pub members: Vec<PackedFile>,
    /// The date of its newest member.
    pub date: Option<String>,
}

pub struct PackedFile {
    /// `None` in a gzip.
    pub name: Option<String>,
    pub content: Vec<u8>,
}

struct Unpacked {
    /// No more than the size that the archive claims.
    content: Vec<u8>,
    /// How many bytes follow that. They are counted, up to the limit, and not kept.
    excess: u64,
}

/// `None` if the bytes are no archive. The error is a message for the user.
pub fn unpack(bytes: &[u8]) -> Result<Option<Archive>, String> {
    let archive = match bytes {
        [0x1f, 0x8b, ..] => Archive { members: vec![PackedFile { name: None, content: gzip(bytes)? }], date: None },
        [b'P', b'K', ..] => zip(bytes)?,
        _ => return Ok(None),
    };
    let contents = || archive.members.iter().map(|member| member.content.as_slice());
    let size: usize = contents().map(<[u8]>::len).sum();
    // There are no more values than bytes, so a small archive need not be searched.
    if size > MOST_VALUES && contents().map(count_values).sum::<usize>() > MOST_VALUES {
        return Err(format!("the archive unpacks to more than the limit of {MOST_VALUES} lines and values"));
    }
    Ok(Some(archive))
}

/// Counts the bytes that could each begin a value, in JSON or YAML.
fn count_values(content: &[u8]) -> usize {
    // Chunks are summed as bytes, which the compiler does many at a time.
    let begins_value = |byte: &u8| u8::from(matches!(byte, b',' | b'[' | b'{' | b'-' | b'\n' | b'\r'));
    content.chunks(128).map(|chunk| usize::from(chunk.iter().map(begins_value).sum::<u8>())).sum()
}

fn gzip(bytes: &[u8]) -> Result<Vec<u8>, String> {
    let read = |size| read_claimed(MultiGzDecoder::new(bytes), size, bytes.len() as u64);
    // A gzip ends with its size, unless it has several parts or was cut short.
    let claimed = bytes.last_chunk().map_or(0, |size| u64::from(u32::from_le_bytes(*size)));
    let first_try = read(if claimed <= MAX_BYTES { claimed } else { 0 })?;
    if first_try.excess == 0 {
        return Ok(first_try.content);
    }
    let size = first_try.content.len() as u64 + first_try.excess;
    if size > MAX_BYTES {
        return Err(too_large());
    }
    Ok(read(size)?.content)
}

fn zip(bytes: &[u8]) -> Result<Archive, String> {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut archive = Archive { members: Vec::new(), date: None };
    let mut unpacked_left = MAX_BYTES;
    let mut packed_left = bytes.len() as u64;
    for index in 0..zip.len() {
        let member = zip.by_index(index).map_err(damaged)?;
        let name = String::from_utf8_lossy(member.name_raw()).into_owned();
        let size = member.size();
        let packed_size = member.compressed_size();
        unpacked_left = unpacked_left.checked_sub(size).ok_or_else(too_large)?;
        packed_left = packed_left.checked_sub(packed_size).ok_or_else(|| damaged("its members overlap"))?;
        if let Some(time) = member.last_modified()
            && time.year() > ZIP_EPOCH
        {
            let date = format!("{}-{:02}-{:02}", time.year(), time.month(), time.day());
            archive.date = archive.date.max(Some(date));
        }
        let Unpacked { content, excess } = read_claimed(member, size, packed_size)?;
        if excess > 0 {
            return Err(damaged("a member is larger than it says"));
        }
        archive.members.push(PackedFile { name: Some(name), content });
    }
    Ok(archive)
}

fn read_claimed(mut reader: impl Read, claimed_size: u64, packed_size: u64) -> Result<Unpacked, String> {
    let mut content = Vec::with_capacity(claimed_size.min(BEST_RATIO * packed_size) as usize);
    reader.by_ref().take(claimed_size).read_to_end(&mut content).map_err(damaged)?;
    content.shrink_to_fit();
    let excess = io::copy(&mut reader.take(MAX_BYTES - claimed_size + 1), &mut io::sink()).map_err(damaged)?;
    Ok(Unpacked { content, excess })
}

fn damaged(error: impl std::fmt::Display) -> String {
    format!("the archive is cut short or damaged ({error}); download it again")
}

fn too_large() -> String {
    format!("the archive unpacks to more than the limit of {MAX_MIB} MiB")
}
