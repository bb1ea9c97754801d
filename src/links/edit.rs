//! Editing and deleting links, one at a time or in bulk.

use std::time::Duration;

use super::{Links, create::may_retake, unknown};
use crate::{
    Error, Result,
    model::{
        account::{Caller, Scope},
        link::{
            Link,
            fields::{LinkFields, parse_tag},
        },
        named::named_enum,
    },
    msg,
    store::{Editor, NodeRecord},
};

/// Within this long, every node has stored the clicks that it holds.
const FLUSH_DELAY: Duration = Duration::from_millis(1500);

/// The most links that one bulk action may touch.
pub const MAX_BULK: usize = 200;

named_enum! {
    BulkAction {
        Tag = "tag",
        Untag = "untag",
        Disable = "disable",
        Enable = "enable",
        Delete = "delete",
    }
}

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
        let alias_id = if fields.slug.is_some() { Some(self.ids.next().await?) } else { None };
        let edit = |link: &mut Link| {
            if let Some(hash) = &password_hash {
                link.password_hash.clone_from(hash);
            }
            self.apply(caller, fields, link)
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
        self.clicks.flush().await.map(drop)
    }

    /// Sets the fields. An administrator who disables somebody else's link bans it, and only an
    /// administrator lifts that by enabling it.
    fn apply(&self, caller: &Caller, fields: &LinkFields, link: &mut Link) -> Result<()> {
        match fields.disabled {
            Some(true) => link.banned |= caller.would_ban(link),
            Some(false) => {
                caller.require_unbanned(link).map_err(|error| error.at("disabled"))?;
                link.banned = false;
            }
            None => {}
        }
        fields.apply(link, &self.cache.site())
    }

    /// Deletes a link that [`Links::get`] returned. Its codes answer 410 from now on.
    pub async fn delete(&self, caller: &Caller, link: &Link) -> Result<()> {
        caller.require_editor(link)?;
        self.store.delete_links(&[link.id], |link| caller.require_unbanned(link)).await?;
        self.cache.catch_up().await;
        Ok(())
    }

    /// Does one thing to all of `links`, in one transaction, or nothing if any of them refuses it.
    pub async fn bulk(
        &self,
        caller: &Caller,
        links: Vec<Link>,
        action: BulkAction,
        tag: Option<&str>,
    ) -> Result<()> {
        caller.require(Scope::Write)?;
        links.iter().try_for_each(|link| caller.require_editor(link))?;
        let ids: Vec<_> = links.into_iter().map(|link| link.id).collect();
        let tag = match action {
            BulkAction::Tag | BulkAction::Untag => parse_tag("tag", tag.unwrap_or_default())?,
            _ => String::new(),
        };
        let blame = |code: &str, error: Error| {
            let message = msg!("bulk-refused", code = code, cause = &error.message);
            error.saying(message)
        };
        if action == BulkAction::Delete {
            let check =
                |link: &Link| caller.require_unbanned(link).map_err(|it| blame(&link.code, it));
            self.store.delete_links(&ids, check).await?;
            self.cache.catch_up().await;
            return Ok(());
        }
        let edit = |link: &mut Link| {
            let mut fields = LinkFields::default();
            if matches!(action, BulkAction::Tag | BulkAction::Untag) {
                let others = link.tags.iter().filter(|it| **it != tag);
                let added = (action == BulkAction::Tag).then_some(&tag);
                fields.tags = Some(Some(others.chain(added).cloned().collect()));
            } else {
                fields.disabled = Some(action == BulkAction::Disable);
            }
            self.apply(caller, &fields, link).map_err(|error| blame(&link.code, error))
        };
        self.change(caller, &ids, None, edit).await.map(drop)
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
        let links = self.store.edit_links(&site, ids, editor, edit).await?;
        self.cache.catch_up().await;
        Ok(links)
    }
}
