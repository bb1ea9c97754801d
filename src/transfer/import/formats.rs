//! Turns a file's bytes into records, whatever its format.

mod dump;
mod gzip;
mod input;
mod json;
mod pages;
mod record;
mod shape;
mod table;
mod workbook;

use std::{
    fs::File,
    io::{BufReader, Read},
};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use self::{
    dump::Protected,
    gzip::Unpacking,
    input::{Input, Position},
    record::Sink,
};
pub(super) use self::{record::Record, shape::is_target};
use super::{ImportOptions, mapping::Mapping, shared_file::SharedFile};
use crate::{Error, Result, i18n::Message, msg};

/// How much of a file is looked at to tell its format.
const HEAD_BYTES: u64 = 128 << 10;

const BUFFER_BYTES: usize = 64 << 10;

/// What a gzipped upload may unpack to. The command has no limit.
const MAX_GUNZIPPED_UPLOAD: u64 = 1 << 30;

/// What a workbook may unpack to. Its texts are all in memory at once.
const MAX_WORKBOOK: u64 = 512 << 20;
const MAX_WORKBOOK_UPLOAD: u64 = 32 << 20;

/// A dump can pass over its clicks far more quickly than it can read them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wanted {
    Links,
    Everything,
}

/// What a file says apart from its rows.
#[derive(Default)]
pub(super) struct Findings {
    /// Links that it counts but does not hold.
    pub missing: u64,
    /// It points to a further page, of unknown size.
    pub has_more: bool,
    pub unread_clicks: u64,
    /// A dump tells of passwords apart from its rows.
    pub is_dump: bool,
    pub protected: Protected,
    pub notes: Vec<Message>,
}

pub(super) struct ImportFile {
    file: SharedFile,
    encoding: Option<&'static Encoding>,
    max_gunzipped: u64,
    /// Whether `file` is the CSV that was made of a workbook's sheet.
    is_sheet: bool,
    /// Names the sheets that were left out.
    pub note: Option<Message>,
    pub mapping: Mapping,
    _reserved: Box<dyn Send + Sync>,
}

impl ImportFile {
    /// `reserved` lives as long as the file does. This blocks.
    pub fn open(
        file: File,
        options: &ImportOptions,
        reserved: impl Send + Sync + 'static,
    ) -> Result<Self> {
        let mapping = Mapping::parse(&options.column)?;
        let (mut file, mut note, mut encoding) = (SharedFile::new(file), None, options.encoding()?);
        if file.starts_with(workbook::OLD_MARK)? {
            return Err(Error::invalid("file", msg!("import-old-workbook")));
        }
        let is_sheet = file.starts_with(workbook::MARK)?;
        if is_sheet {
            let max = options.command_or_upload(MAX_WORKBOOK, MAX_WORKBOOK_UPLOAD);
            (file, note) = workbook::sheet_as_csv(&file, options.sheet.as_deref(), &mapping, max)?;
            encoding = None;
        }
        let max_gunzipped = options.command_or_upload(u64::MAX, MAX_GUNZIPPED_UPLOAD);
        let _reserved = Box::new(reserved);
        Ok(Self { file, encoding, max_gunzipped, is_sheet, note, mapping, _reserved })
    }

    /// Gives `sink` each record, from the start of the file. This blocks.
    pub fn read(&self, wanted: Wanted, sink: Sink) -> Result<Findings> {
        let bytes = self.file.at(0);
        match bytes.starts_with(gzip::MARK)? {
            true => self.read_text(&mut Unpacking::new(bytes, self.max_gunzipped), wanted, sink),
            false => self.read_text(&mut { bytes }, wanted, sink),
        }
        .map_err(gzip::explain)
    }

    fn read_text(&self, bytes: &mut dyn Read, wanted: Wanted, sink: Sink) -> Result<Findings> {
        let mut text = DecodeReaderBytesBuilder::new()
            .encoding(self.encoding)
            .bom_override(true)
            .strip_bom(true)
            .utf8_passthru(self.encoding.is_none())
            .build(bytes);
        let mut head = Vec::new();
        text.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        let start = String::from_utf8_lossy(&head);
        if head.iter().take(64).any(|&byte| byte == 0) {
            return Err(Error::invalid("file", msg!("import-not-text")));
        }

        let text = BufReader::with_capacity(BUFFER_BYTES, head.as_slice().chain(text));
        if dump::is_dump(&start) {
            return dump::read(text, &self.mapping, wanted, sink);
        }
        let input = Input { text, position: &Position::default() };
        if !self.is_sheet && json::is_json(&start)? {
            json::read(&start, input, &self.mapping, sink)
        } else {
            table::read(&start, input, self, sink).map(|()| Findings::default())
        }
    }
}
