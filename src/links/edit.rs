//! Editing and deleting a link.

use std::time::Duration;

use super::{Links, create::may_retake, owners::Owner, unknown};
use crate::{
    Error, Result,
    model::{
        account::{Caller, Scope},
        link::{Link, external_id::name_holder, fields::LinkFields},
    },
    msg,
    store::{Editor, NodeRecord},
};

/// Within this long, every node has stored the clicks that it holds.
const FLUSH_DELAY: Duration = Duration::from_millis(1500);

impl Links {
    /// A link by ID, if the caller may change it.
    pub async fn get_to_edit(&self, caller: &Caller, id: i64) -> Result<Link> {
        caller.require(Scope::Write)?;
        let link = self.get_by_id(caller, id).await?;
        caller.require_editor(&link).map(|()| link)
    }

    /// Edits a link that [`Links::get`] returned. It takes effect here before this returns.
    pub async fn edit(&self, caller: &Caller, link: &Link, fields: &LinkFields) -> Result<Link> {
        caller.require_editor(link)?;
        let fixed = [
            ("domain", fields.domain.is_some()),
            ("reuse", fields.reuse.is_some()),
            ("code_length", fields.code_length.is_some()),
        ];
        if let Some((field, _)) = fixed.into_iter().find(|&(_, given)| given) {
            return Err(Error::invalid(field, msg!("only-when-creating")));
        }
        let password_hash = match &fields.password {
            Some(Some(password)) => Some(Some(self.passwords.hash(password, 1).await?)),
            cleared_or_absent => cleared_or_absent.clone(),
        };
        if link.max_clicks.is_none() && matches!(fields.max_clicks, Some(Some(_))) {
            self.await_clicks_so_far().await?;
        }
        if let Some(slug) = fields.slug.as_deref().filter(|it| it.contains('/') && *it != link.code)
        {
            self.refuse_diversion(caller, &link.domain, slug.trim()).await?;
        }
        let owner = self.owner_in(fields).await?;
        let alias_id = if fields.slug.is_some() { Some(self.ids.next().await?) } else { None };
        let edit = |link: &mut Link| {
            if let Some(hash) = &password_hash {
                link.password_hash.clone_from(hash);
            }
            self.apply(caller, fields, owner.as_ref(), link)
        };
        self.change(caller, &[link.id], alias_id, edit).await?.pop().ok_or_else(unknown)
    }

    /// A new limit counts the clicks so far, some of which are still in this node's memory or another's.
    async fn await_clicks_so_far(&self) -> Result<()> {
        // A node that was cut off for a while is back before it next reports.
        let may_run =
            |node: &&NodeRecord| node.running && node.silent_for < 10 * NodeRecord::SILENCE;
        if self.store.nodes().await?.iter().filter(may_run).count() > 1 {
            tokio::time::sleep(FLUSH_DELAY).await;
        }
        self.clicks.flush().await?;
        self.clicks.add_waiting_totals().await
    }

    /// Sets the fields. An administrator who disables somebody else's link bans it, and only an
    /// administrator lifts that by enabling it.
    pub(super) fn apply(
        &self,
        caller: &Caller,
        fields: &LinkFields,
        owner: Option<&Owner>,
        link: &mut Link,
    ) -> Result<()> {
        // The link may have changed hands since it was read.
        caller.require_editor(link)?;
        let may_manage = caller.require_manager(link);
        let require_manager = |field| may_manage.clone().map_err(|error| error.at(field));
        if link.sharing().changed_by(fields.shared, fields.team_edit) != link.sharing() {
            let field = if fields.team_edit.is_some_and(|it| it != link.team_edit) {
                "team_edit"
            } else {
                "shared"
            };
            require_manager(field)?;
        }
        match fields.disabled {
            Some(true) => link.banned |= caller.would_ban(link),
            Some(false) => {
                caller.require_unbanned(link).map_err(|error| error.at("disabled"))?;
                link.banned = false;
            }
            None => {}
        }
        let new_owner = owner.filter(|owner| !owner.has(link));
        if let Some(owner) = new_owner {
            require_manager("owner")?;
            owner.require_active()?;
            owner.clone().takes(link);
        }
        let (end, external_id) = (link.expires_at, link.external_id.clone());
        fields.apply(link, &self.cache.site())?;
        // The owner's program finds the link by it, and a clash would tell of their private links.
        if link.external_id != external_id {
            require_manager("external_id")?;
        }
        // The same holds for a new owner.
        if new_owner.is_some() && link.external_id.is_some() && !caller.is_admin() {
            return Err(Error::forbidden(msg!("external-id-stays")).at("owner"));
        }
        if link.expires_at == end { Ok(()) } else { caller.limits.check_life(link, fields) }
    }

    /// Deletes a link that [`Links::get`] returned. Its codes answer 410 from now on.
    pub async fn delete(&self, caller: &Caller, link: &Link) -> Result<()> {
        caller.require_manager(link)?;
        self.store.delete_links(&[link.id], |link| caller.require_deleter(link)).await?;
        self.cache.catch_up().await;
        Ok(())
    }

    /// Applies `edit` to the links as they are now, so that concurrent edits of other fields survive.
    pub(crate) async fn change(
        &self,
        caller: &Caller,
        ids: &[i64],
        alias_id: Option<i64>,
        edit: impl Fn(&mut Link) -> Result<()>,
    ) -> Result<Vec<Link>> {
        let editor = Editor { name: &caller.name, may_retake: may_retake(caller), alias_id };
        let site = self.cache.site().clone();
        let links = self.store.edit_links(&site, ids, editor, edit).await;
        let links = links.map_err(|error| name_holder(error, caller, &site.base_url))?;
        self.cache.catch_up().await;
        Ok(links)
    }
}
