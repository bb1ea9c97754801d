//! Imports a file: one pass finds what is wrong with the file as a whole, and a second stores its
//! rows in short transactions. Any step may be repeated, so running it again mends a crash.

mod claims;
mod codes;
mod dates;
mod entry;
mod formats;
mod intake;
mod sources;
mod summary;
mod upload;
mod values;

use std::{fs::File, sync::Arc};

use encoding_rs::Encoding;
use jiff::tz::TimeZone;
use tokio::{runtime::Handle, sync::mpsc, task::spawn_blocking};

use self::{
    claims::Claims,
    codes::Hosts,
    dates::OrderEvidence,
    entry::{Drafter, Entry},
    formats::read,
    sources::Field,
    summary::mention,
};
pub use self::{
    dates::DateOrder,
    sources::Program,
    summary::{ImportSummary, Remark},
    upload::{MAX_UPLOAD_BYTES, admit_upload, spool},
};
use super::Transfer;
use crate::{
    Error, Result, admission,
    links::MAX_BATCH,
    model::{
        account::{Caller, Scope},
        site::Site,
        text::fold,
        time,
    },
    msg,
};

/// A batch ends early once its rows hold this much text.
const BATCH_BYTES: usize = 256 << 10;

/// How many batches are taken together, so that they can be stored in an order that suits the indexes.
/// A server takes fewer, to stay within what it reserves for an upload.
const COMMAND_WINDOW: usize = 20;
const SERVER_WINDOW: usize = 5;

#[derive(Clone, Debug, Default, serde::Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ImportOptions {
    /// Report what would happen, and store nothing.
    #[serde(default)]
    pub dry_run: bool,
    /// Needed if no date in the file shows whether the day, the month or the year comes first.
    #[param(inline)]
    pub date_order: Option<DateOrder>,
    /// Such as `windows-1252` or `gbk`, for a file that is not Unicode.
    pub encoding: Option<String>,
    /// The time zone of times that have no offset; UTC by default.
    pub tz: Option<String>,
    /// Take password hashes and owners from the file. Only for the command: a hash says how much
    /// memory checking it takes.
    #[serde(skip)]
    #[param(ignore)]
    pub trusted: bool,
}

/// News after each batch. Unlike the report, it leaves no remark out.
pub struct Progress<'a> {
    pub done: u64,
    pub total: u64,
    pub remarks: &'a [Remark],
}

#[derive(Default)]
struct Batch {
    rows: usize,
    bytes: usize,
    entries: Vec<Entry>,
    remarks: Vec<Remark>,
}

/// The report tells which links exist, so the right to create is not enough.
pub(super) fn require_import(caller: &Caller) -> Result<()> {
    caller.require(Scope::Write)?;
    caller.require_unlimited()
}

impl Transfer {
    /// Adds the file's links, for the caller's user. Nothing that exists is changed.
    pub async fn import(
        &self,
        caller: &Caller,
        file: File,
        options: &ImportOptions,
        mut on_progress: impl FnMut(Progress),
    ) -> Result<ImportSummary> {
        require_import(caller)?;
        let zone = options.tz.as_deref().map_or(Ok(TimeZone::UTC), time::zone)?;
        let encoding = options.encoding.as_deref().map(encoding_named).transpose()?;
        // The threads that read keep the upload's memory reserved, also if the caller hangs up.
        let (input, site) =
            (Arc::new((file, admission::keep_reserved())), self.cache.site().clone());
        let (total, evidence, mut report) = {
            let (input, site) = (input.clone(), site.clone());
            spawn_blocking(move || survey(&input.0, encoding, &site)).await??
        };
        report.dry_run = options.dry_run;

        let mut owners = None;
        if options.trusted && caller.user.is_none() && report.source == Program::Snowlink {
            let users = self.store.users().await?;
            owners = Some(users.iter().map(|user| (fold(&user.name), user.id)).collect());
        }
        let drafter = Drafter {
            links: self.links.clone(),
            site,
            caller: caller.clone(),
            date_order: if options.date_order.is_some() {
                options.date_order
            } else {
                evidence.verdict()?
            },
            zone,
            trusts_hashes: options.trusted,
            owners,
        };
        let size = if options.trusted { COMMAND_WINDOW } else { SERVER_WINDOW };
        let (sender, mut batches) = mpsc::channel(size);
        let reading = {
            let input = input.clone();
            spawn_blocking(move || send_batches(&input.0, encoding, &drafter, &sender))
        };

        let (mut claims, mut done, mut window) =
            (Claims::new(options.dry_run).await?, 0, Vec::new());
        while batches.recv_many(&mut window, size).await > 0 {
            let mut entries = Vec::with_capacity(window.iter().map(|it| it.entries.len()).sum());
            let mut remarks = Vec::new();
            for batch in window.drain(..) {
                done += batch.rows as u64;
                entries.extend(batch.entries);
                remarks.extend(batch.remarks);
            }
            let turn = self.turn.lock().await;
            claims.load(&self.store, caller, &entries).await?;
            self.take(entries, &mut claims, &mut report, &mut remarks).await?;
            drop(turn);
            remarks.sort_by_key(|remark| remark.line);
            on_progress(Progress { done, total, remarks: &remarks });
            remarks.into_iter().for_each(|remark| report.record(remark));
        }
        reading.await??;
        Ok(report)
    }
}

fn encoding_named(name: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or_else(|| Error::invalid("encoding", msg!("import-encoding-unknown")))
}

/// Reads the whole file, for its number of rows, the order of its dates, and its kind.
fn survey(
    file: &File,
    encoding: Option<&'static Encoding>,
    site: &Site,
) -> Result<(u64, OrderEvidence, ImportSummary)> {
    let (mut total, mut evidence, mut report) = <(u64, OrderEvidence, ImportSummary)>::default();
    let mut hosts = Hosts::default();
    read(file, encoding, &mut |record| {
        if total == 0 {
            report.source = record.layout.source;
            record.layout.ignored().for_each(|name| mention(&mut report.ignored_columns, name));
        }
        total += 1;
        hosts.see(&record, site);
        for field in [Field::Created, Field::Starts, Field::Expires] {
            evidence.see(record.line, record.get(field));
        }
        Ok(())
    })?;
    hosts.check(file, encoding, site)?;
    Ok((total, evidence, report))
}

/// Reads and checks rows on this thread while the batch before is being stored.
fn send_batches(
    file: &File,
    encoding: Option<&'static Encoding>,
    drafter: &Drafter,
    sender: &mpsc::Sender<Batch>,
) -> Result<()> {
    let (runtime, mut batch) = (Handle::current(), Batch::default());
    let send = |batch| sender.blocking_send(batch).map_err(|_| Error::internal("the import ended"));
    read(file, encoding, &mut |record| {
        match runtime.block_on(drafter.entries(&record)) {
            Ok(entries) => batch.entries.extend(entries),
            Err(refusal) => batch.remarks.push(refusal),
        }
        batch.rows += 1;
        batch.bytes += record.cells.as_slice().len();
        if batch.rows.max(batch.entries.len()) >= MAX_BATCH || batch.bytes >= BATCH_BYTES {
            send(std::mem::take(&mut batch))?;
        }
        Ok(())
    })?;
    send(batch)
}
