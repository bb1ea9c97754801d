//! Registers an import's domains, and takes their redirects.

use super::{Remark, Run, Stage, excerpts::mention};
use crate::{
    Result,
    model::{
        account::Caller,
        site::{Domain, Site},
    },
    msg,
};

impl Run<'_> {
    /// Saves the domains and redirects that `wanted` has and this server lacks.
    pub(super) async fn adopt_domains(&mut self, wanted: &Site) -> Result<()> {
        let (site, mut remarks) = (self.transfer.cache.site().clone(), Vec::new());
        // Whoever runs the command may register domains, whomever the links are for.
        let caller = self.options.command_or_upload(Caller::operator(), self.caller.clone());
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
}
