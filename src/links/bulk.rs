//! Doing one thing to many links: to chosen ones at once, or to all that fit a filter in steps.

use std::sync::Arc;

use super::{Links, MAX_READ_BYTES, memory_for};
use crate::{
    Error, Kind, Result, admission,
    model::{
        account::{Caller, Scope},
        link::{
            Link,
            fields::{LinkFields, parse_tag, split_tags},
            query::{LinkFilter, Sort},
        },
        named::named_enum,
    },
    msg,
};

/// The most links that one bulk action may touch.
pub const MAX_BULK: usize = 200;

named_enum! {
    BulkAction {
        Tag = "tag",
        Untag = "untag",
        Disable = "disable",
        Enable = "enable",
        Transfer = "transfer",
        Delete = "delete",
    }
}

impl BulkAction {
    /// The field that says what the action needs to know, if it needs anything.
    pub fn argument(self) -> Option<&'static str> {
        match self {
            Self::Tag | Self::Untag => Some("tag"),
            Self::Transfer => Some("owner"),
            Self::Disable | Self::Enable | Self::Delete => None,
        }
    }

    /// Refuses a caller who may not do this to the link, and names the link.
    pub fn check(self, caller: &Caller, link: &Link) -> Result<()> {
        let allowed = match self {
            Self::Tag | Self::Untag | Self::Disable => caller.require_editor(link),
            Self::Enable => {
                caller.require_editor(link).and_then(|()| caller.require_unbanned(link))
            }
            Self::Transfer => caller.require_manager(link),
            Self::Delete => caller.require_deleter(link),
        };
        allowed.map_err(|error| blame(&link.code, error))
    }
}

/// How many links fitted a filter, and how many of those the caller could edit.
#[derive(Clone, Copy, Default)]
pub(super) struct Swept {
    pub seen: usize,
    pub edited: usize,
}

impl Links {
    /// Does one thing to all of `links`, in one transaction, or nothing if any of them refuses it.
    /// `value` is that of the action's [argument](BulkAction::argument).
    pub async fn bulk(
        &self,
        caller: &Caller,
        links: Vec<Link>,
        action: BulkAction,
        value: &str,
    ) -> Result<()> {
        caller.require(Scope::Write)?;
        links.iter().try_for_each(|link| action.check(caller, link))?;
        let ids: Vec<_> = links.into_iter().map(|link| link.id).collect();
        let (mut tags, mut owner) = (Vec::new(), None);
        match action {
            BulkAction::Tag | BulkAction::Untag => tags = tags_in(value)?,
            BulkAction::Transfer => owner = Some(self.owner_named("owner", value).await?),
            BulkAction::Disable | BulkAction::Enable => {}
            BulkAction::Delete => {
                self.store.delete_links(&ids, |link| action.check(caller, link)).await?;
                self.cache.catch_up().await;
                return Ok(());
            }
        }
        let edit = |link: &mut Link| {
            let mut fields = LinkFields::default();
            match action {
                BulkAction::Tag | BulkAction::Untag => {
                    let others = link.tags.iter().filter(|it| !tags.contains(it));
                    let added = tags.iter().filter(|_| action == BulkAction::Tag);
                    fields.tags = Some(Some(others.chain(added).cloned().collect()));
                }
                BulkAction::Disable | BulkAction::Enable => {
                    fields.disabled = Some(action == BulkAction::Disable);
                }
                BulkAction::Transfer | BulkAction::Delete => {}
            }
            self.apply(caller, &fields, owner.as_ref(), link).map_err(|it| blame(&link.code, it))
        };
        self.change(caller, &ids, None, edit).await.map(drop)
    }

    /// Edits the links in `filter` that the caller may edit, a page at a time. Each gets an entry in
    /// its history, and a webhook event.
    pub(super) async fn sweep(
        &self,
        caller: &Caller,
        filter: &LinkFilter,
        edit: impl Fn(&mut Link) -> Result<()>,
    ) -> Result<Swept> {
        let (mut swept, mut after) = (Swept::default(), None);
        loop {
            let page = self.page(filter, Sort::Oldest, after, MAX_BULK).await?;
            let editable = page.items.iter().filter(|link| caller.may_edit(link));
            let ids: Vec<_> = editable.map(|link| link.id).collect();
            match self.change(caller, &ids, None, &edit).await {
                // One of them was deleted meanwhile.
                Err(error) if error.kind == Kind::NotFound => continue,
                changed => swept.edited += changed?.len(),
            }
            swept.seen += page.items.len();
            after = page.next;
            if after.is_none() {
                return Ok(swept);
            }
        }
    }

    /// Runs [sweeps](Links::sweep) in a task of their own, so that a client who stops waiting leaves
    /// nothing half done.
    pub(super) async fn to_the_end<T, Work>(
        self: &Arc<Self>,
        work: impl FnOnce(Arc<Self>) -> Work,
    ) -> Result<T>
    where
        T: Send + 'static,
        Work: Future<Output = Result<T>> + Send + 'static,
    {
        admission::reserve(memory_for(MAX_BULK, MAX_READ_BYTES)).await?;
        let (reserved, work) = (admission::keep_reserved(), work(self.clone()));
        let task = tokio::spawn(async move {
            let _reserved = reserved;
            work.await
        });
        task.await?
    }
}

/// One tag, or several that are joined by commas.
fn tags_in(value: &str) -> Result<Vec<String>> {
    let typed = split_tags(value);
    if typed.is_empty() {
        return Err(Error::invalid("tag", msg!("required")));
    }
    typed.iter().map(|tag| parse_tag("tag", tag)).collect()
}

fn blame(code: &str, error: Error) -> Error {
    let message = msg!("bulk-refused", code = code, cause = &error.message);
    error.saying(message)
}
