//! Follows rows to the links that have moved to another domain since, so that none is added again.

use foldhash::HashMap;

use super::{Run, domain_batches::by_domain, entry::Entry, summary::mention};
use crate::{Result, model::link::Link, store::target_hash_for};

impl Run<'_> {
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
}
