//! Keeps an upload in a temporary file, because an import reads its input twice.

use std::{fs::File, pin::pin};

use bytes::Bytes;
use futures_util::{Stream, StreamExt};
use tokio::io::AsyncWriteExt;

use super::require_import;
use crate::{Error, Kind, Result, admission, model::account::Caller, msg};

pub const MAX_UPLOAD_BYTES: usize = 256 << 20;

/// What an import takes, whatever the size of its file.
const IMPORT_MEMORY: usize = 20 << 20;

/// Refuses, before any of it is read, an upload that will not be imported, or waits for room for it.
pub async fn admit_upload(caller: &Caller, content_length: &str) -> Result<()> {
    require_import(caller)?;
    within_limit(content_length.parse().unwrap_or(0))?;
    admission::reserve(IMPORT_MEMORY).await
}

/// Writes the chunks to a file that has no name, and so vanishes once it is closed.
pub async fn spool<E>(chunks: impl Stream<Item = Result<Bytes, E>>) -> Result<File> {
    let mut file = tokio::fs::File::from(tempfile::tempfile().map_err(no_room)?);
    let (mut chunks, mut size) = (pin!(chunks), 0);
    while let Some(chunk) = chunks.next().await.map(Result::ok) {
        let chunk = chunk.ok_or_else(Error::unreadable_body)?;
        size += chunk.len();
        within_limit(size)?;
        file.write_all(&chunk).await.map_err(no_room)?;
    }
    file.flush().await.map_err(no_room)?;
    Ok(file.into_std().await)
}

pub(super) fn no_room(cause: std::io::Error) -> Error {
    Error::unavailable(msg!("import-cannot-spool")).because(cause)
}

fn within_limit(size: usize) -> Result<()> {
    if size > MAX_UPLOAD_BYTES {
        let message = msg!("import-too-large", max = MAX_UPLOAD_BYTES >> 20);
        return Err(Error::new(Kind::TooLarge, message).at("file"));
    }
    Ok(())
}
