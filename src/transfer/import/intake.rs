//! Stores those of an import's rows that are new, in short transactions.

use std::time::Duration;

use tokio::time::sleep;

use super::{
    ImportSummary, Remark,
    claims::{Claims, Standing},
    entry::Entry,
    summary::{excerpt, mention},
};
use crate::{
    Result,
    links::{Draft, MAX_BATCH},
    msg,
    store::BareCode,
    transfer::Transfer,
};

/// As many as the writer of links puts in one transaction.
const TRANSACTION_ROWS: usize = 2 * MAX_BATCH;

/// On SQLite, a running server's creates wait for each transaction.
const TRANSACTION_ROWS_BESIDE_SERVER: usize = 320;

/// SQLite has no queue for its write lock: another process gets it only by finding it free.
const PAUSE: Duration = Duration::from_millis(2);

impl Transfer {
    /// Stores the entries that are new. Those without a code come last, so that a generated code
    /// cannot take one that the file names.
    pub(super) async fn take(
        &self,
        entries: Vec<Entry>,
        claims: &mut Claims,
        report: &mut ImportSummary,
        remarks: &mut Vec<Remark>,
    ) -> Result<()> {
        let (mut drafts, mut bare) = (Vec::with_capacity(entries.len()), Vec::new());
        let mut codeless = Vec::new();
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
            if standing == Standing::Same && claims.is_exposed(&entry) {
                remarks.push(Remark::refusal(entry.line, &link.code, msg!("import-open-here")));
                continue;
            }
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
            } else if link.code.is_empty() {
                codeless.push((entry.line, entry.draft));
            } else {
                drafts.push((entry.line, entry.draft));
            }
        }
        if report.dry_run {
            let refusals = self.foresee_refusals(drafts.iter().chain(&codeless).collect()).await?;
            report.added -= refusals.len() as u64;
            remarks.extend(refusals);
            return Ok(());
        }

        let is_served = self.store.is_sqlite() && self.store.live_node().await?.is_some();
        let size = if is_served { TRANSACTION_ROWS_BESIDE_SERVER } else { TRANSACTION_ROWS };
        for refusal in self.commit(drafts, size, report).await? {
            bare.retain(|(line, _)| *line != refusal.line);
            remarks.push(refusal);
        }
        for chunk in bare.chunks_mut(size) {
            for (_, code) in &mut *chunk {
                code.id = self.ids.next().await?;
            }
            let codes: Vec<_> = chunk.iter().map(|(_, code)| code).collect();
            let site = self.cache.site().clone();
            for (refusal, (line, code)) in
                self.store.insert_bare_codes(&site, &codes).await?.into_iter().zip(&*chunk)
            {
                remarks.extend(refusal.map(|error| Remark::of_error(*line, &code.code, error)));
            }
            sleep(PAUSE).await;
        }
        remarks.extend(self.commit(codeless, size, report).await?);
        self.cache.catch_up().await;
        Ok(())
    }

    /// The rows that storing would refuse, because they lead to a short link of ours.
    async fn foresee_refusals(&self, rows: Vec<&(u64, Draft)>) -> Result<Vec<Remark>> {
        if !rows.iter().any(|(_, draft)| draft.new.leads_here) {
            return Ok(Vec::new());
        }
        let (site, links) = (
            self.cache.site().clone(),
            Vec::from_iter(rows.iter().map(|(_, draft)| &draft.new.link)),
        );
        let refusals = self.store.own_link_refusals(&site, &links).await?.into_iter().zip(rows);
        Ok(refusals
            .filter_map(|(error, (line, draft))| {
                Some(Remark::of_error(*line, &draft.new.link.url, error?))
            })
            .collect())
    }

    /// Returns the rows that failed: their code was taken a moment ago, or clashes in another case.
    async fn commit(
        &self,
        mut drafts: Vec<(u64, Draft)>,
        size: usize,
        report: &mut ImportSummary,
    ) -> Result<Vec<Remark>> {
        // Each transaction then rewrites a slice of the index of codes, and not all of it.
        if drafts.len() > TRANSACTION_ROWS {
            drafts.sort_by_cached_key(|(_, draft)| draft.new.link.code.clone());
        }
        let (mut drafts, mut refusals) = (drafts.into_iter(), Vec::new());
        while drafts.len() > 0 {
            let chunk = drafts.by_ref().take(size);
            let (rows, chunk): (Vec<_>, Vec<_>) =
                chunk.map(|(line, draft)| ((line, draft.new.link.code.clone()), draft)).unzip();
            for (outcome, (line, code)) in self.links.commit(chunk).await?.into_iter().zip(rows) {
                match outcome {
                    Err(error) if error.is_ours() => {
                        return Err(error);
                    }
                    Err(error) => refusals.push(Remark::of_error(line, &code, error)),
                    Ok(created) if created.reused => report.existing += 1,
                    Ok(_) => continue,
                }
                report.added -= 1;
            }
            sleep(PAUSE).await;
        }
        Ok(refusals)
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
