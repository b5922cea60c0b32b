//! gzip and zip, within a limit.

use std::io::{Cursor, Read};

/// Of a download, and of an archive once it is unpacked. Real ones unpack to some tens of MiB.
pub const MAX_MIB: u64 = 256;

pub struct Archive {
    /// With their names, in a zip.
    pub members: Vec<(Option<String>, Vec<u8>)>,
    pub date: Option<String>,
}

/// `None` if the bytes are no archive.
pub fn unpack(bytes: &[u8]) -> Result<Option<Archive>, String> {
    let mut left = MAX_MIB << 20;
    let damaged =
        |error: &dyn std::fmt::Display| format!("the archive is cut short or damaged ({error}); download it again");
    // The size that an archive claims refuses an honest one at once, and the count refuses any other.
    let mut take = |reader: &mut dyn Read, claimed: u64| {
        let mut content = Vec::with_capacity(claimed.min(left).min(100 * bytes.len() as u64) as usize + 1);
        let size = if claimed > left {
            claimed
        } else {
            reader.take(left + 1).read_to_end(&mut content).map_err(|error| damaged(&error))? as u64
        };
        left = left
            .checked_sub(size)
            .ok_or_else(|| format!("the archive unpacks to more than the limit of {MAX_MIB} MiB"))?;
        Ok::<_, String>(content)
    };
    if bytes.starts_with(&[0x1f, 0x8b]) {
        // A gzip file ends with its size, unless it was cut short.
        let claimed = bytes.last_chunk().map_or(0, |size| u64::from(u32::from_le_bytes(*size))).min(MAX_MIB << 20);
        return Ok(Some(Archive {
            members: vec![(None, take(&mut flate2::bufread::MultiGzDecoder::new(bytes), claimed)?)],
            date: None,
        }));
    }
    if !bytes.starts_with(b"PK") {
        return Ok(None);
    }
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(&error))?;
    let mut archive = Archive { members: Vec::new(), date: None };
    for index in 0..zip.len() {
        let mut member = zip.by_index(index).map_err(|error| damaged(&error))?;
        let (name, size) = (String::from_utf8_lossy(member.name_raw()).into_owned(), member.size());
        // A zip that keeps no times says 1980.
        let date = member
            .last_modified()
            .filter(|time| time.year() > 1980)
            .map(|time| format!("{}-{:02}-{:02}", time.year(), time.month(), time.day()));
        archive.date = archive.date.max(date);
        archive.members.push((Some(name), take(&mut member, size)?));
    }
    Ok(Some(archive))
}
