//! Answers a repeated request with the link that the first one made.

use super::{Created, Links};
use crate::{
    Result,
    model::{
        account::{Caller, Scope},
        link::{Link, fields::LinkFields},
        time::Time,
    },
    store::target_hash,
};

impl Links {
    /// Creates a link, unless the caller has one with the same target and limits, and with the slug
    /// and tags that `fields` names. Unlike `reuse`, this also finds links that are not plain.
    ///
    /// A caller who may not read links finds only what `reuse` or a visit would tell them, and
    /// learns only its code and target.
    pub async fn find_or_create(&self, caller: &Caller, fields: &LinkFields) -> Result<Created> {
        let draft = self.draft(caller, fields).await?;
        let may_read = caller.may(Scope::Read);
        let mut wanted = draft.new.link.clone();
        if !may_read {
            wanted.tags.clear();
        }
        let fits = |link: &Link| !link.routing.varies() && (may_read || !link.is_conditional());
        // Requests for one target take turns on this node, so that the first makes the link.
        let _turn = self.finding[target_hash(&wanted).unsigned_abs() as usize % self.finding.len()]
            .lock()
            .await;
        let found = self.store.links_like(&wanted, may_read).await?.into_iter().find(fits);
        let mut created = match found {
            Some(link) => Created { link, reused: true },
            None => self.commit_one(draft).await?,
        };
        if created.reused && !may_read {
            let Link { domain, code, url, .. } = created.link;
            created.link = Link { domain, code, url, created_at: Time::now(), ..Link::default() };
        }
        Ok(created)
    }
}
