//! Cuts SQL at its outermost parentheses and its semicolons. One statement of a dump can hold a whole
//! table, and the SQL library takes only text that is in memory, so it is given one row at a time.

use std::io::BufRead;

use crate::{
    Error, Result, msg,
    transfer::import::formats::input::{MAX_RECORD_BYTES, too_long},
};

/// What ends a piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    Opening,
    Closing,
    Semicolon,
    End,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Code,
    Quotes(u8),
    /// Just after a backslash, within these quotes.
    Escape(u8),
    LineComment,
    BlockComment,
}

pub(super) struct Pieces<R> {
    input: R,
    depth: usize,
    /// The line that reading has reached.
    pub line: u64,
    /// The latest piece, without comments and without what ended it.
    pub text: Vec<u8>,
}

impl<R: BufRead> Pieces<R> {
    pub fn new(input: R) -> Self {
        Self { input, depth: 0, line: 1, text: Vec::new() }
    }

    /// Reads the next piece. One that is not `wanted` is passed over, however long it is.
    pub fn next(&mut self, wanted: bool) -> Result<Stop> {
        let (first_line, mut within, mut previous) = (self.line, Within::Code, 0);
        self.text.clear();
        loop {
            let bytes = self.input.fill_buf()?;
            if bytes.is_empty() {
                return match (within, self.depth) {
                    (Within::Code | Within::LineComment, 0) => Ok(Stop::End),
                    _ => Err(cut_off(first_line)),
                };
            }
            let (mut at, mut stop) = (0, None);
            while stop.is_none() && at < bytes.len() {
                // Most of a dump is plain text in quotes.
                if let Within::Quotes(quote) = within {
                    let is_plain = |byte: &&u8| **byte != quote && !matches!(byte, b'\\' | b'\n');
                    let plain = bytes[at..].iter().take_while(is_plain).count();
                    self.text.extend_from_slice(&bytes[at..at + if wanted { plain } else { 0 }]);
                    at += plain;
                }
                let Some(&byte) = bytes.get(at) else { break };
                at += 1;
                self.line += u64::from(byte == b'\n');
                let before = within;
                within = match (within, std::mem::replace(&mut previous, byte), byte) {
                    (Within::Escape(quote), ..) => Within::Quotes(quote),
                    (Within::Quotes(quote), _, b'\\') if quote != b'`' => Within::Escape(quote),
                    (Within::Quotes(quote), ..) if byte == quote => Within::Code,
                    (Within::LineComment, _, b'\n' | b'\r') => Within::Code,
                    (Within::BlockComment, b'*', b'/') => Within::Code,
                    (Within::Code, _, b'\'' | b'"' | b'`') => Within::Quotes(byte),
                    (Within::Code, b'-', b'-') | (Within::Code, _, b'#') => Within::LineComment,
                    (Within::Code, b'/', b'*') => Within::BlockComment,
                    (Within::Code, _, b'(' | b')' | b';') => {
                        stop = bracket(&mut self.depth, byte);
                        Within::Code
                    }
                    _ => within,
                };
                let is_comment = |it| matches!(it, Within::LineComment | Within::BlockComment);
                match (is_comment(before), is_comment(within)) {
                    (false, false) if wanted && stop.is_none() => self.text.push(byte),
                    (false, true) => {
                        // A comment stands for a space, also in place of its own first character.
                        self.text.truncate(self.text.len().saturating_sub((byte != b'#').into()));
                        self.text.extend(wanted.then_some(b' '));
                        previous = 0;
                    }
                    (true, false) => previous = 0,
                    _ => {}
                }
            }
            self.input.consume(at);
            if self.text.len() > MAX_RECORD_BYTES {
                return Err(too_long(first_line));
            }
            if let Some(stop) = stop {
                return Ok(stop);
            }
        }
    }
}

fn bracket(depth: &mut usize, byte: u8) -> Option<Stop> {
    let before = *depth;
    *depth = match byte {
        b'(' => before + 1,
        b')' => before.saturating_sub(1),
        _ => 0,
    };
    match (byte, before) {
        (b'(', 0) => Some(Stop::Opening),
        (b')', 1) => Some(Stop::Closing),
        (b';', _) => Some(Stop::Semicolon),
        _ => None,
    }
}

pub(super) fn cut_off(line: u64) -> Error {
    Error::invalid("file", msg!("import-dump-cut-off", line = line))
}
