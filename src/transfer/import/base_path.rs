//! Finds the links that were imported while the base URL had another path, or none. Their codes
//! differ by that path, so they are given the codes that their old addresses ask for now.

use foldhash::HashMap;

use super::{
    Remark, Run,
    domain_batches::by_domain,
    entry::{Code, Entry},
};
use crate::{
    Result,
    model::link::{Link, reading::decode},
    msg,
    store::{CodedLink, Found, target_hash_for},
};

/// The base URL's path now, and those that earlier imports had. Each is empty or ends in a slash.
pub(super) struct BasePaths {
    current: String,
    earlier: Vec<String>,
}

impl BasePaths {
    /// The other codes that the short link with this code may have been given.
    fn earlier_codes(&self, code: &str) -> Vec<String> {
        // The short link had the current base path, or else stood outside it.
        let paths = [format!("{}{code}", self.current), code.into()];
        let under = |base: &String| {
            paths.each_ref().map(|path| path.strip_prefix(base).unwrap_or(path).to_owned())
        };
        let mut codes = Vec::from_iter(self.earlier.iter().flat_map(under));
        codes.retain(|earlier| earlier != code);
        codes.sort_unstable();
        codes.dedup();
        codes
    }
}

impl Run<'_> {
    /// Also records the current one, for later imports.
    pub(super) async fn base_paths(&self) -> Result<BasePaths> {
        let (store, site) = (&self.transfer.store, self.transfer.cache.site().clone());
        let path = site.base_url.path().strip_prefix('/');
        let current = path.map(|path| format!("{}/", decode(path))).unwrap_or_default();
        if self.options.stores() {
            store.record_import_base_path(&current).await?;
        }
        let mut earlier = store.import_base_paths().await?;
        earlier.retain(|path| *path != current);
        Ok(BasePaths { current, earlier })
    }

    pub(super) async fn follow_base_path(
        &self,
        bases: &BasePaths,
        entries: &mut [Entry],
        remarks: &mut Vec<Remark>,
    ) -> Result<()> {
        if bases.earlier.is_empty() {
            return Ok(());
        }
        let store = &self.transfer.store;
        let with_host = entries.iter_mut().filter(|entry| entry.host().is_some());
        for (domain, entries) in by_domain(with_host, |entry| &entry.link().domain) {
            let codes = Vec::from_iter(entries.iter().map(|entry| &*entry.link().code));
            let earlier = Vec::from_iter(codes.iter().map(|code| bases.earlier_codes(code)));
            let all = Vec::from_iter(earlier.iter().flatten().map(String::as_str));
            let mut links = store.links_with_codes(&domain, &all).await?;
            links.retain(|link| link.domain == domain && link.is_within_reach_of(self.caller));
            if links.is_empty() {
                continue;
            }
            let links: HashMap<_, _> = links.iter().map(|link| (&link.code, link)).collect();
            let reached = store.reached_at(&domain, &codes).await?;
            for ((entry, earlier), reached) in entries.into_iter().zip(&earlier).zip(reached) {
                let candidates = earlier.iter().filter_map(|code| links.get(code));
                let fitting =
                    candidates.filter(|link| needs_code_of(link, entry, reached.as_ref()));
                let Some(link) = fitting.min_by_key(|link| link.is_alias) else { continue };
                let reason = msg!("import-base-path", code = &link.code);
                remarks.push(entry.remark(Remark::change, reason));
                if !self.rename(link.id, &link.code, &entry.link().code).await? {
                    // The row stands for the link as it is, and brings the new code as an alias.
                    let row = &mut entry.draft.new.link;
                    let text = std::mem::replace(&mut row.code, link.code.clone());
                    entry.aliases.push(Code { text, typed: row.typed });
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

/// Whether the link was made of this row, and is to get the row's code, which now reaches `reached`.
fn needs_code_of(link: &CodedLink, entry: &Entry, reached: Option<&Found>) -> bool {
    // If a base path is back, the code is one of the link's aliases.
    reached.is_none_or(|it| it.candidate.id == link.id && !link.is_alias)
        && link.came_from.as_deref() == entry.host()
        && link.target_hash == target_hash_for(link.owner_id, entry.link())
}
