//! Registers an import's domains, and brings home the links that came before their domain did.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{Remark, Run, Stage, entry::Entry, summary::mention};
use crate::{
    Result,
    links::MAX_BULK,
    model::{
        account::Caller,
        site::{Domain, Site},
    },
    msg,
    transfer::moving::Mover,
};

impl Run<'_> {
    /// Saves the domains and redirects that `wanted` has and this server lacks.
    pub(super) async fn adopt_domains(&mut self, wanted: &Site) -> Result<()> {
        let (site, mut remarks) = (self.transfer.cache.site().clone(), Vec::new());
        // Whoever runs the command may register domains, whomever the links are for.
        let caller = self.options.sized(Caller::operator(), self.caller.clone());
        for domain in wanted.domains.values() {
            let present = site.domains.get(&domain.name);
            let mut saved = present
                .cloned()
                .unwrap_or(Domain { name: domain.name.clone(), ..Domain::default() });
            if present.is_none() && (self.options.register_domains || self.is_live) {
                mention(&mut self.report.registered_domains, &domain.name);
                if self.options.stores() {
                    self.transfer.site.save_domain(&caller, &saved).await?;
                }
            }
            saved.root_url = saved.root_url.or(domain.root_url.clone());
            saved.not_found_url = saved.not_found_url.or(domain.not_found_url.clone());
            let has_redirects = saved.root_url.is_some() || saved.not_found_url.is_some();
            if self.is_live && self.options.stores() && has_redirects && present != Some(&saved) {
                match self.transfer.site.save_domain(&caller, &saved).await {
                    Err(error) if error.is_ours() => return Err(error),
                    Err(error) => {
                        let reason = msg!("import-redirects-refused", cause = error.message);
                        remarks.push(Remark::refusal(0, site.domain_label(&domain.name), reason));
                    }
                    Ok(_) => {}
                }
            }
        }
        self.tell(Stage::Rows, 0, 0, remarks);
        Ok(())
    }

    pub(super) async fn move_strays(
        &mut self,
        strays: Vec<(i64, Entry)>,
        remarks: &mut Vec<Remark>,
    ) -> Result<()> {
        let mut by_domain = BTreeMap::<_, HashMap<_, _>>::new();
        for (id, entry) in &strays {
            by_domain.entry(&entry.link().domain).or_default().insert(*id, entry);
        }
        let editor = self.editor();
        for (domain, entries) in by_domain {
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
