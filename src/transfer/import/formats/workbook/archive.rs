//! Measures a workbook before it is read. The sizes that its archive states may be false.

use std::io::{BufRead, BufReader, Read, Seek};

use zip::ZipArchive;

use super::damaged;
use crate::{Error, Result, msg};

/// About what the library keeps in memory for each tag of these parts, and for each hyperlink.
const BYTES_PER_TAG: [(&str, u64); 4] =
    [("styles", 512), ("rels", 128), ("workbook", 128), ("sharedstrings", 16)];
const BYTES_PER_HYPERLINK: u64 = 256;

/// Refuses a workbook that unpacks to more than `max` bytes, or would take more memory than that.
pub(super) fn check_size(archive: &mut ZipArchive<impl Read + Seek>, max: u64) -> Result<()> {
    let (mut unpacked, mut memory, mut tag) = (0, 0, Vec::new());
    for position in 0..archive.len() {
        let part = archive.by_index(position).map_err(damaged)?;
        let name = part.name().map_err(damaged)?.to_lowercase();
        let per_tag = BYTES_PER_TAG.iter().find(|it| name.contains(it.0)).map_or(0, |it| it.1);
        let mut part = BufReader::new(part.take(max + 1));
        while part.read_until(b'<', &mut tag).map_err(damaged)? > 0 {
            let name = tag.split(u8::is_ascii_whitespace).next().unwrap_or_default();
            memory += if name.ends_with(b"hyperlink") { BYTES_PER_HYPERLINK } else { per_tag };
            unpacked += tag.len() as u64;
            if unpacked.max(memory) > max {
                return Err(too_large(max));
            }
            tag.clear();
        }
    }
    Ok(())
}

pub(super) fn too_large(max: u64) -> Error {
    Error::invalid("file", msg!("import-workbook-too-large", max = max >> 20))
}
