//! Finds the links that were imported before the base URL had its path, which so became part of their
//! codes, and gives them the codes that their old addresses ask for now.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{
    Remark, Run,
    entry::{Code, Entry},
};
use crate::{
    Result,
    links::MAX_BATCH,
    model::link::{Link, reading::decode},
    msg,
    store::target_hash_for,
};

impl Run<'_> {
    pub(super) async fn shed_base_path(
        &self,
        entries: &mut [Entry],
        remarks: &mut Vec<Remark>,
    ) -> Result<()> {
        let (store, site) = (&self.transfer.store, self.transfer.cache.site().clone());
        let Some(base) = site.base_url.path().strip_prefix('/').map(decode) else { return Ok(()) };
        let mut by_domain = BTreeMap::<_, Vec<_>>::new();
        for entry in entries.iter_mut().filter(|entry| entry.host().is_some()) {
            let former = format!("{base}/{}", entry.link().code);
            by_domain.entry(entry.link().domain.clone()).or_default().push((entry, former));
        }
        for (domain, mut rows) in by_domain {
            for rows in rows.chunks_mut(MAX_BATCH) {
                let formers = Vec::from_iter(rows.iter().map(|(_, former)| &**former));
                let mut links = store.links_with_codes(&domain, &formers).await?;
                links.retain(|link| link.domain == domain && link.is_within_reach_of(self.caller));
                if links.is_empty() {
                    continue;
                }
                let links: HashMap<_, _> = links.iter().map(|link| (&link.code, link)).collect();
                let codes = Vec::from_iter(rows.iter().map(|(entry, _)| &*entry.link().code));
                let reached = store.reached_at(&domain, &codes).await?;
                for ((entry, former), reached) in rows.iter_mut().zip(reached) {
                    let Some(link) = links.get(&*former).filter(|link| {
                        reached.is_none()
                            && link.came_from.as_deref() == entry.host()
                            && link.target_hash == target_hash_for(link.owner_id, entry.link())
                    }) else {
                        continue;
                    };
                    let reason = msg!("import-base-path", code = &*former);
                    remarks.push(entry.remark(Remark::change, reason));
                    if !self.rename(link.id, former, &entry.link().code).await? {
                        // The row stands for the link as it is, and brings the new code as an alias.
                        let row = &mut entry.draft.new.link;
                        let text = std::mem::replace(&mut row.code, former.clone());
                        entry.aliases.push(Code { text, typed: row.typed });
                    }
                }
            }
        }
        Ok(())
    }

    /// False in a dry run, and if somebody has given the link a code of their own choice.
    async fn rename(&self, id: i64, former: &str, code: &str) -> Result<bool> {
        if self.options.dry_run {
            return Ok(false);
        }
        let editor = self.editor();
        let edit = |link: &mut Link| {
            self.caller.require_unbanned(link)?;
            if link.code == former {
                link.code = code.into();
            }
            Ok(())
        };
        let alias_id = self.transfer.ids.next().await?;
        match self.transfer.links.change(&editor, &[id], Some(alias_id), edit).await {
            Err(error) if error.is_ours() => Err(error),
            outcome => Ok(outcome.iter().flatten().any(|link| link.code == code)),
        }
    }
}
