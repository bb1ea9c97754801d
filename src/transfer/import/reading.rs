//! Reads and checks rows on one thread while the batch before is being stored.

use tokio::{runtime::Handle, sync::mpsc};

use super::{
    Remark,
    entry::{Drafter, Entry},
    formats::{ImportFile, Wanted},
    history::{Sorter, read_click},
};
use crate::{Error, Result, links::MAX_BATCH, model::time::Time};

/// A batch ends early once its links hold this much text.
const BATCH_BYTES: usize = 256 << 10;

/// Clicks wait in the sorter, so their batches only carry the news.
const ROWS_PER_NEWS: u64 = 50_000;

#[derive(Default)]
pub(super) struct Batch {
    pub rows: u64,
    pub entries: Vec<Entry>,
    pub remarks: Vec<Remark>,
    bytes: usize,
}

/// Sends the file's links, and returns its clicks if it `takes_clicks`. This blocks.
pub(super) fn send_batches(
    file: &ImportFile,
    drafter: &Drafter,
    takes_clicks: bool,
    sender: &mpsc::Sender<Batch>,
) -> Result<Option<Sorter>> {
    let (runtime, now, mut batch) = (Handle::current(), Time::now(), Batch::default());
    let mut sorter = takes_clicks.then(Sorter::new).transpose()?;
    let send = |batch| sender.blocking_send(batch).map_err(|_| Error::internal("the import ended"));
    file.read(if takes_clicks { Wanted::Everything } else { Wanted::Links }, &mut |record| {
        if !record.layout.is_log {
            batch.bytes += record.cells.as_slice().len();
            match runtime.block_on(drafter.entries(&record)) {
                Ok(entries) => batch.entries.extend(entries),
                Err(remark) => batch.remarks.push(remark),
            }
        } else if let Some(sorter) = &mut sorter {
            match read_click(&record, drafter, now, |click| sorter.push(click)) {
                Ok(sorted) => sorted?,
                Err(remark) => batch.remarks.push(remark),
            }
        }
        batch.rows += 1;
        let is_full = batch.entries.len() + batch.remarks.len() >= MAX_BATCH;
        if is_full || batch.bytes >= BATCH_BYTES || batch.rows >= ROWS_PER_NEWS {
            send(std::mem::take(&mut batch))?;
        }
        Ok(())
    })?;
    send(batch).map(|()| sorter)
}
