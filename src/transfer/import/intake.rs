//! Stores those of an import's rows that are new, in short transactions.

use std::time::Duration;

use foldhash::HashSet;
use tokio::time::sleep;

use super::{
    Remark, Run,
    claims::{Claims, Standing},
    entry::Entry,
    excerpts::{excerpt, mention},
    revisits::Revisits,
};
use crate::{
    Error, Result,
    links::{Draft, MAX_BATCH},
    msg,
    store::BareCode,
};

/// As many as the writer of links puts in one transaction.
const TRANSACTION_ROWS: usize = 2 * MAX_BATCH;

/// On SQLite, a running server's creates wait for each transaction.
const TRANSACTION_ROWS_BESIDE_SERVER: usize = 320;

/// SQLite has no queue for its write lock: another process gets it only by finding it free.
pub(super) const PAUSE: Duration = Duration::from_millis(2);

/// An entry's position in its batch, and its line. A dump has many rows on one line.
#[derive(Clone, Copy)]
struct Origin {
    row: usize,
    line: u64,
}

/// What is to be stored of a batch. Links without a code come last, so that a generated code cannot
/// take one that the file names.
#[derive(Default)]
struct Pending {
    drafts: Vec<(Origin, Draft)>,
    bare: Vec<(Origin, BareCode)>,
    codeless: Vec<(Origin, Draft)>,
    /// The keys of the codes whose clicks may follow, each after its row.
    keys: Vec<(usize, i64)>,
    /// The rows that storing refused.
    failed: HashSet<usize>,
}

impl Run<'_> {
    pub(super) async fn take(
        &mut self,
        entries: Vec<Entry>,
        claims: &mut Claims,
        remarks: &mut Vec<Remark>,
    ) -> Result<()> {
        let (mut pending, mut revisits) = (Pending::default(), Revisits::default());
        pending.drafts.reserve(entries.len());
        for (row, mut entry) in entries.into_iter().enumerate() {
            if let Some(domain) = &entry.foreign_domain {
                mention(&mut self.report.unregistered_domains, domain);
            }
            let origin = Origin { row, line: entry.line };
            let is_new = match self.judge(&entry, claims, &mut revisits) {
                Ok(is_new) => is_new,
                Err(refusal) => {
                    remarks.push(refusal);
                    continue;
                }
            };
            let link = &entry.draft.new.link;
            let named_domain = entry.moved_from.as_ref().unwrap_or(&link.domain);
            let mut note_taken = |code: &str| {
                let key = self.taken_codes.as_ref().map(|it| it.key(named_domain, code));
                pending.keys.extend(key.map(|key| (row, key)));
            };
            note_taken(&link.code);
            // A link that moves takes its aliases along.
            let is_moving = !is_new && claims.stray(link).is_some();
            for alias in entry.aliases.iter().filter(|_| !is_moving) {
                match claims.code(link, &alias.text, alias.typed) {
                    Standing::Free => {
                        pending.bare.push((origin, BareCode::of(link, &alias.text, alias.typed)));
                        note_taken(&alias.text);
                    }
                    Standing::Same => note_taken(&alias.text),
                    other => remarks.push(clash(&entry, &alias.text, other)),
                }
            }
            if !is_new {
                self.report.existing += 1;
                self.revisit(entry, claims, &mut revisits, remarks);
                continue;
            }
            self.report.added += 1;
            remarks.append(&mut entry.changes);
            if link.url.is_empty() {
                pending.bare.push((origin, BareCode::of(link, &link.code, link.typed)));
            } else if link.code.is_empty() {
                pending.codeless.push((origin, entry.draft));
            } else {
                pending.drafts.push((origin, entry.draft));
            }
        }
        self.update_revisited(revisits, remarks).await?;
        match self.options.dry_run {
            true => self.foresee_refusals(&mut pending, remarks).await?,
            false => self.store(&mut pending, remarks).await?,
        }
        let keys =
            pending.keys.iter().filter(|(row, _)| !pending.failed.contains(row)).map(|it| it.1);
        match &mut self.taken_codes {
            Some(codes) => codes.add(Vec::from_iter(keys)).await,
            None => Ok(()),
        }
    }

    /// Whether the entry is new, or else why it cannot be taken.
    fn judge(
        &self,
        entry: &Entry,
        claims: &mut Claims,
        revisits: &mut Revisits,
    ) -> Result<bool, Remark> {
        let link = entry.link();
        let refuse = |reason| Err(entry.remark(Remark::refusal, reason));
        match (claims.link(entry), claims.stray(link)) {
            (Standing::Free, None) => Ok(true),
            (Standing::Free, Some(id)) if self.options.register_domains || self.is_live => {
                revisits.strays.push((id, entry.clone()));
                Ok(false)
            }
            (Standing::Free, Some(_)) => refuse(msg!("import-stray", domain = &link.domain)),
            _ if claims.holder(link).is_some_and(|holder| self.may_update(entry, holder)) => {
                Ok(false)
            }
            (Standing::Same, _) if claims.is_exposed(entry) => refuse(msg!("import-open-here")),
            (Standing::Same, _) => Ok(false),
            (other, _) => Err(clash(entry, &link.code, other)),
        }
    }

    async fn store(&mut self, pending: &mut Pending, remarks: &mut Vec<Remark>) -> Result<()> {
        let transfer = self.transfer;
        let is_served = transfer.store.is_sqlite() && transfer.store.live_node().await?.is_some();
        let size = if is_served { TRANSACTION_ROWS_BESIDE_SERVER } else { TRANSACTION_ROWS };
        let drafts = std::mem::take(&mut pending.drafts);
        self.commit(drafts, size, &mut pending.failed, remarks).await?;
        pending.bare.retain(|(origin, _)| !pending.failed.contains(&origin.row));
        for chunk in pending.bare.chunks_mut(size) {
            for (_, code) in &mut *chunk {
                code.id = transfer.ids.next().await?;
            }
            let codes: Vec<_> = chunk.iter().map(|(_, code)| code).collect();
            let site = transfer.cache.site().clone();
            let refusals = transfer.store.insert_bare_codes(&site, &codes).await?;
            for (refusal, (origin, code)) in refusals.into_iter().zip(&*chunk) {
                remarks.extend(refusal.map(|error| failure(*origin, &code.code, error)));
            }
            sleep(PAUSE).await;
        }
        // A cached link that forwards paths would go on answering for a code below it.
        if pending.bare.iter().any(|(_, bare)| bare.code.contains('/')) {
            transfer.cache.catch_up().await;
        }
        let codeless = std::mem::take(&mut pending.codeless);
        self.commit(codeless, size, &mut pending.failed, remarks).await
    }

    /// Finds the rows that storing would refuse, because they lead to a short link of ours.
    async fn foresee_refusals(
        &mut self,
        pending: &mut Pending,
        remarks: &mut Vec<Remark>,
    ) -> Result<()> {
        let rows = || pending.drafts.iter().chain(&pending.codeless);
        if !rows().any(|(_, draft)| draft.new.leads_here) {
            return Ok(());
        }
        let site = self.transfer.cache.site().clone();
        let links = Vec::from_iter(rows().map(|(_, draft)| &draft.new.link));
        let refusals = self.transfer.store.own_link_refusals(&site, &links).await?;
        for (error, (origin, draft)) in refusals.into_iter().zip(rows()) {
            let Some(error) = error else { continue };
            remarks.push(failure(*origin, &draft.new.link.code, error));
            pending.failed.insert(origin.row);
            self.report.added -= 1;
        }
        Ok(())
    }

    /// A row fails here if its code was taken a moment ago, or its target is a short link.
    async fn commit(
        &mut self,
        mut drafts: Vec<(Origin, Draft)>,
        size: usize,
        failed: &mut HashSet<usize>,
        remarks: &mut Vec<Remark>,
    ) -> Result<()> {
        // Each transaction then rewrites a slice of the index of codes, and not all of it.
        if drafts.len() > TRANSACTION_ROWS {
            drafts.sort_by_cached_key(|(_, draft)| draft.new.link.code.clone());
        }
        let mut drafts = drafts.into_iter();
        while drafts.len() > 0 {
            let chunk = drafts.by_ref().take(size);
            let (rows, chunk): (Vec<_>, Vec<_>) =
                chunk.map(|(origin, it)| ((origin, it.new.link.code.clone()), it)).unzip();
            let outcomes = self.transfer.links.commit(chunk).await?;
            for (outcome, (origin, code)) in outcomes.into_iter().zip(rows) {
                match outcome {
                    Err(error) if error.is_ours() => return Err(error),
                    Err(error) => {
                        remarks.push(failure(origin, &code, error));
                        failed.insert(origin.row);
                    }
                    Ok(created) if created.reused => {
                        let reason = msg!("import-adds-nothing");
                        remarks.push(Remark::skip(origin.line, &created.link.url, reason));
                        self.report.existing += 1;
                    }
                    Ok(_) => continue,
                }
                self.report.added -= 1;
            }
            sleep(PAUSE).await;
        }
        Ok(())
    }
}

fn failure(origin: Origin, code: &str, error: Error) -> Remark {
    Remark::of_error(origin.line, code, error).about(code)
}

fn clash(entry: &Entry, code: &str, standing: Standing) -> Remark {
    let reason = match (standing, &entry.foreign_domain) {
        (Standing::Deleted, _) => msg!("import-code-deleted"),
        (Standing::Diverts, _) => msg!("import-code-diverts"),
        (_, Some(domain)) => msg!("import-domain-clash", domain = excerpt(domain)),
        (_, None) => msg!("import-code-taken"),
    };
    Remark::refusal(entry.line, code, reason).about(&entry.link().code)
}
