//! Unpacks a gzipped file as it is read.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

use crate::{Error, msg};

pub(super) const MARK: &[u8] = b"\x1f\x8b";

/// Its failures carry an [`Error`] that says what is wrong with the file.
pub(super) struct Unpacking<R> {
    decoder: MultiGzDecoder<R>,
    unpacked: u64,
    max: u64,
}

impl<R: Read> Unpacking<R> {
    pub fn new(packed: R, max: u64) -> Self {
        Self { decoder: MultiGzDecoder::new(packed), unpacked: 0, max }
    }
}

impl<R: Read> Read for Unpacking<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let refuse = |message| io::Error::other(Error::invalid("file", message));
        let count = self.decoder.read(buffer);
        let count = count.map_err(|cause| refuse(msg!("import-gzip-damaged", cause = cause)))?;
        self.unpacked += count as u64;
        if self.unpacked > self.max {
            return Err(refuse(msg!("import-unpacks-too-large", max = self.max >> 20)));
        }
        Ok(count)
    }
}

/// Takes the explanation out of a failure to read, if it came from [`Unpacking`].
pub(super) fn explain(error: Error) -> Error {
    let inner = error.cause::<io::Error>().and_then(|it| it.get_ref()?.downcast_ref::<Error>());
    inner.cloned().unwrap_or(error)
}
