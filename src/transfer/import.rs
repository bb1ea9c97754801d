//! Imports a file: one pass finds what is wrong with the file as a whole, and a second stores its
//! rows in short transactions. Any step may be repeated, so running it again mends a crash.

use std::{fs::File, sync::Arc};

use encoding_rs::Encoding;
use jiff::tz::TimeZone;
use tokio::{runtime::Handle, sync::mpsc, task::spawn_blocking};

use super::{
    DateOrder, ImportReport, Remark, Source, Transfer,
    claims::{Claims, Standing},
    dates::OrderEvidence,
    entry::{Drafter, Entry},
    layout::Field,
    read::read,
    report::{excerpt, mention},
};
use crate::{
    Error, Kind, Result,
    links::MAX_BATCH,
    model::{
        account::{Caller, Scope},
        text::fold,
        time,
    },
    msg,
    store::BareCode,
};

/// A batch ends early once its rows hold this much text.
const BATCH_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, Default, serde::Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ImportOptions {
    /// Report what would happen, and store nothing.
    #[serde(default)]
    pub dry_run: bool,
    /// Needed if no date in the file shows whether the day or the month comes first.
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
    caller.require(Scope::Write)
}

impl Transfer {
    /// Adds the file's links, for the caller's user. Nothing that exists is changed.
    pub async fn import(
        &self,
        caller: &Caller,
        file: File,
        options: &ImportOptions,
        mut on_progress: impl FnMut(Progress),
    ) -> Result<ImportReport> {
        require_import(caller)?;
        let zone = options.tz.as_deref().map_or(Ok(TimeZone::UTC), time::zone)?;
        let encoding = options.encoding.as_deref().map(encoding_named).transpose()?;
        let file = Arc::new(file);
        let (total, evidence, mut report) = {
            let file = file.clone();
            spawn_blocking(move || survey(&file, encoding)).await??
        };
        report.dry_run = options.dry_run;

        let mut owners = None;
        if options.trusted && caller.user.is_none() && report.source == Source::Snowlink {
            let users = self.store.users().await?;
            owners = Some(users.iter().map(|user| (fold(&user.name), user.id)).collect());
        }
        let drafter = Drafter {
            links: self.links.clone(),
            site: self.mirror.site().clone(),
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
        let (sender, mut batches) = mpsc::channel(1);
        let reading = spawn_blocking(move || send_batches(&file, encoding, &drafter, &sender));

        let (mut claims, mut done) = (Claims::default(), 0);
        while let Some(Batch { rows, entries, mut remarks, .. }) = batches.recv().await {
            let turn = self.turn.lock().await;
            claims.load(&self.store, caller, &entries).await?;
            self.take(entries, &mut claims, &mut report, &mut remarks).await?;
            drop(turn);
            done += rows as u64;
            remarks.sort_by_key(|remark| remark.line);
            on_progress(Progress { done, total, remarks: &remarks });
            remarks.into_iter().for_each(|remark| report.record(remark));
        }
        reading.await??;
        Ok(report)
    }

    /// Stores the entries that are new, and then the codes that have no target of their own.
    async fn take(
        &self,
        entries: Vec<Entry>,
        claims: &mut Claims,
        report: &mut ImportReport,
        remarks: &mut Vec<Remark>,
    ) -> Result<()> {
        let (mut drafts, mut drafted, mut bare) = (Vec::new(), Vec::new(), Vec::new());
        for mut entry in entries {
            if let Some(domain) = &entry.foreign_domain {
                mention(&mut report.unregistered_domains, domain);
            }
            let standing = claims.link(entry.link());
            if matches!(standing, Standing::Taken | Standing::Deleted) {
                remarks.push(clash(&entry, &entry.link().code, standing));
                continue;
            }
            let link = &entry.draft.new.link;
            for alias in &entry.aliases {
                match claims.code(link, &alias.text, alias.typed) {
                    Standing::Free => {
                        bare.push((entry.line, BareCode::of(link, &alias.text, alias.typed)));
                    }
                    Standing::Same => {}
                    other => remarks.push(clash(&entry, &alias.text, other)),
                }
            }
            if standing == Standing::Same {
                report.existing += 1;
                continue;
            }
            report.added += 1;
            remarks.append(&mut entry.changes);
            if link.url.is_empty() {
                bare.push((entry.line, BareCode::of(link, &link.code, link.typed)));
            } else {
                drafted.push((entry.line, link.code.clone()));
                drafts.push(entry.draft);
            }
        }
        if report.dry_run {
            return Ok(());
        }
        claims.forget();

        // What fails from here on was created by somebody else a moment ago, or clashes in case.
        for (outcome, (line, code)) in self.links.commit(drafts).await?.into_iter().zip(drafted) {
            let Err(error) = outcome else { continue };
            if matches!(error.kind, Kind::Unavailable | Kind::Internal) {
                return Err(error);
            }
            report.added -= 1;
            bare.retain(|(other, _)| *other != line);
            remarks.push(Remark::of_error(line, &code, error));
        }
        for (_, code) in &mut bare {
            code.id = self.ids.next().await?;
        }
        let codes: Vec<_> = bare.iter().map(|(_, code)| code).collect();
        let inserted = self.store.insert_bare_codes(&codes).await?;
        for (line, code) in bare.iter().filter(|(_, code)| !inserted.contains(&code.id)) {
            remarks.push(Remark::refusal(*line, &code.code, msg!("import-code-taken")));
        }
        Ok(())
    }
}

fn clash(entry: &Entry, code: &str, standing: Standing) -> Remark {
    let reason = match &entry.foreign_domain {
        _ if standing == Standing::Deleted => msg!("import-code-deleted"),
        Some(domain) => msg!("import-domain-clash", domain = excerpt(domain)),
        None => msg!("import-code-taken"),
    };
    Remark::refusal(entry.line, code, reason)
}

fn encoding_named(name: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or_else(|| Error::invalid("encoding", msg!("import-encoding-unknown")))
}

/// Reads the whole file, for its number of rows, the order of its dates, and its kind.
fn survey(
    file: &File,
    encoding: Option<&'static Encoding>,
) -> Result<(u64, OrderEvidence, ImportReport)> {
    let (mut total, mut evidence, mut report) = <(u64, OrderEvidence, ImportReport)>::default();
    read(file, encoding, &mut |record| {
        if total == 0 {
            report.source = record.layout.source;
            record.layout.ignored().for_each(|name| mention(&mut report.ignored_columns, name));
        }
        total += 1;
        for field in [Field::Created, Field::Starts, Field::Expires] {
            evidence.see(record.line, record.get(field));
        }
        Ok(())
    })?;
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
