//! Turns a file's bytes into records, whatever its format.

mod input;
mod json;
mod record;
mod shape;
mod table;

use std::{
    fs::File,
    io::{BufReader, Read, Seek},
};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

pub(super) use self::record::Record;
use self::{
    input::{Input, Place},
    record::Sink,
};
use crate::{Error, Result, msg};

/// How much of a file is looked at to tell its format.
const HEAD_BYTES: u64 = 128 << 10;

/// Gives `sink` each record, from the start of the file. This blocks.
pub(super) fn read(mut file: &File, encoding: Option<&'static Encoding>, sink: Sink) -> Result<()> {
    file.rewind()?;
    let mut text = DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        .strip_bom(true)
        .utf8_passthru(encoding.is_none())
        .build(file);
    let mut head = Vec::new();
    text.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    let start = String::from_utf8_lossy(&head);
    if head.iter().take(64).any(|&byte| byte == 0) {
        return Err(Error::invalid("file", msg!("import-not-text")));
    }

    let place = &Place::default();
    let input = Input { text: BufReader::new(head.as_slice().chain(text)), place };
    if json::is_json(&start) {
        json::read(&start, input, sink)
    } else {
        table::read(&start, input, sink)
    }
}
