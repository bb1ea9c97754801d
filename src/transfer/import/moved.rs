//! Rows whose links are in another domain than the row names. None is added again.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{Remark, Run, domain_batches::by_domain, entry::Entry, excerpts::mention};
use crate::{
    Result, links::MAX_BULK, model::link::Link, msg, store::target_hash_for,
    transfer::moving::Mover,
};

impl Run<'_> {
    /// Follows rows to the links that have moved since they were imported.
    pub(super) async fn follow_moves(&mut self, entries: &mut [Entry]) -> Result<()> {
        let is_verifying = self.options.verify;
        // An address on the host that the row names no longer works, which a verification tells.
        let entries = entries.iter_mut().filter(|entry| {
            !entry.link().code.is_empty() && (!is_verifying || entry.host().is_none())
        });
        for (domain, entries) in by_domain(entries, |entry| &entry.link().domain) {
            let codes = Vec::from_iter(entries.iter().map(|entry| &*entry.link().code));
            let mut moved = self.transfer.store.links_moved_from(&domain, &codes).await?;
            moved.retain(|link| link.is_within_reach_of(self.caller));
            let moved: HashMap<_, _> = moved.iter().map(|link| (&*link.code, link)).collect();
            for entry in entries {
                let Some(link) = moved.get(&*entry.link().code) else { continue };
                let there = Link { domain: link.domain.clone(), ..entry.link().clone() };
                let is_same = link.target_hash == target_hash_for(link.owner_id, &there)
                    || entry.host().is_some_and(|it| link.came_from.as_deref() == Some(it));
                if is_same {
                    let site = self.transfer.cache.site();
                    mention(&mut self.report.moved_domains, site.domain_label(&link.domain));
                    entry.draft.new.link = there;
                    (entry.moved_from, entry.foreign_domain) = (Some(domain.clone()), None);
                }
            }
        }
        Ok(())
    }

    /// Moves the links that came before their domain did.
    pub(super) async fn move_strays(
        &mut self,
        strays: Vec<(i64, Entry)>,
        remarks: &mut Vec<Remark>,
    ) -> Result<()> {
        // A mover remembers what it has moved, so each domain has one for all its batches.
        let mut domains = BTreeMap::<_, HashMap<_, _>>::new();
        for (id, entry) in &strays {
            domains.entry(&entry.link().domain).or_default().insert(*id, entry);
        }
        let editor = self.editor();
        for (domain, entries) in domains {
            let mut mover = Mover::new(self.transfer, &editor, domain, self.options.dry_run);
            for ids in Vec::from_iter(entries.keys().copied()).chunks(MAX_BULK) {
                let refusals = HashMap::from_iter(mover.move_links(ids).await?);
                for id in ids {
                    remarks.push(match refusals.get(id) {
                        None => entries[id]
                            .remark(Remark::change, msg!("import-moved", domain = domain)),
                        Some(left) => {
                            self.report.existing -= 1;
                            entries[id].remark(Remark::refusal, left.reason.clone())
                        }
                    });
                }
            }
        }
        Ok(())
    }
}
