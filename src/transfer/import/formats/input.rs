//! A file's text, handed to a parser in such a way that its line is known and its memory bounded.

use std::{
    cell::Cell,
    io::{self, BufRead, BufReader, Read},
};

use crate::{Error, Result, msg};

/// Twice what a link with the most rules and the longest targets takes.
pub(super) const MAX_RECORD_BYTES: usize = 8 << 20;

/// UTF-8 that has not been checked. No read goes past a line break, so no parser reads ahead.
pub(super) struct Input<'a, R> {
    pub text: BufReader<R>,
    pub position: &'a Position,
}

/// How far the parser has read.
#[derive(Default)]
pub(super) struct Position {
    breaks: Cell<u64>,
    last_byte: Cell<u8>,
    record_line: Cell<u64>,
    record_bytes: Cell<usize>,
    reads_at_end: Cell<usize>,
}

impl<R: Read> Input<'_, R> {
    /// Calls `each` with the number and the trimmed text of every line that is not blank.
    pub fn lines(mut self, mut each: impl FnMut(u64, &str) -> Result<()>) -> Result<()> {
        let (position, mut bytes, mut piece) = (self.position, Vec::new(), [0; 1024]);
        while let count @ 1.. =
            self.read(&mut piece).map_err(|it| position.failure(position.line(), it))?
        {
            bytes.extend(&piece[..count]);
            if is_break(&piece[count - 1]) {
                let line = position.record_line();
                let text = str::from_utf8(&bytes).map_err(|_| not_unicode(line))?;
                let text = text.trim_start_matches('\u{feff}').trim();
                if !text.is_empty() {
                    each(line, text)?;
                }
                bytes.clear();
                position.next_record();
            }
        }
        Ok(())
    }
}

impl<R: Read> Read for Input<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let position = self.position;
        if position.is_overlong() {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let mut ahead = self.text.fill_buf()?;
        if ahead.is_empty() {
            position.reads_at_end.update(|reads| reads + 1);
            // Given a last line break, only a record with an open quote goes on reading.
            ahead = if position.has_ended() { b"" } else { b"\n" };
        }
        let mut pieces = ahead[..ahead.len().min(buffer.len())].split_inclusive(is_break);
        let Some(piece) = pieces.next() else { return Ok(0) };
        let count = piece.len();
        buffer[..count].copy_from_slice(piece);
        self.text.consume(count);
        position.pass(&buffer[..count]);
        Ok(count)
    }
}

impl Position {
    fn pass(&self, piece: &[u8]) {
        if self.record_bytes.get() == 0 {
            self.record_line.set(self.line());
        }
        // Blank lines before a record are no part of it.
        if self.record_bytes.get() > 0 || !is_break(&piece[0]) {
            self.record_bytes.update(|bytes| bytes + piece.len());
        }
        let last = piece[piece.len() - 1];
        let ends_crlf = self.last_byte.replace(last) == b'\r' && piece == b"\n";
        self.breaks.update(|breaks| breaks + u64::from(is_break(&last) && !ends_crlf));
    }

    pub fn line(&self) -> u64 {
        self.breaks.get() + 1
    }

    pub fn next_record(&self) {
        self.record_bytes.set(0);
    }

    /// The line in which the record starts.
    pub fn record_line(&self) -> u64 {
        self.record_line.get()
    }

    /// Whether the last record had no line break of its own.
    pub fn ran_out(&self) -> bool {
        self.reads_at_end.get() > 0
    }

    pub fn has_ended(&self) -> bool {
        self.reads_at_end.get() > 1
    }

    /// Explains why the record at `line` could not be read.
    pub fn failure(&self, line: u64, cause: impl Into<io::Error>) -> Error {
        if !self.is_overlong() {
            return cause.into().into();
        }
        too_long(line)
    }

    fn is_overlong(&self) -> bool {
        self.record_bytes.get() > MAX_RECORD_BYTES
    }
}

fn is_break(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

pub(super) fn too_long(line: u64) -> Error {
    Error::invalid("file", msg!("import-row-too-long", line = line, max = MAX_RECORD_BYTES >> 20))
}

pub(super) fn not_unicode(line: u64) -> Error {
    Error::invalid("encoding", msg!("import-not-unicode", line = line))
}
