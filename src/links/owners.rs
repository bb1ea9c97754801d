//! Who owns a link, and handing links over.

use std::sync::Arc;

use foldhash::HashMap;

use super::Links;
use crate::{
    Error, Result,
    admission::search,
    model::{
        account::{Caller, Scope, User, UserId},
        link::{Link, fields::LinkFields, query::LinkQuery},
        text,
    },
    msg,
};

/// Longer than any user's name.
pub(super) const MAX_OWNER_CHARS: usize = 1000;

/// Somebody to own a link. The default is nobody.
#[derive(Clone, Default)]
pub(super) struct Owner {
    id: Option<UserId>,
    name: Option<String>,
    disabled: bool,
}

impl Owner {
    fn of(user: &User) -> Self {
        Self { id: Some(user.id), name: Some(user.name.clone()), disabled: user.disabled }
    }

    pub fn has(&self, link: &Link) -> bool {
        link.owner == self.id
    }

    pub fn require_active(&self) -> Result<()> {
        if self.disabled { Err(Error::invalid("owner", msg!("owner-disabled"))) } else { Ok(()) }
    }

    pub fn takes(self, link: &mut Link) {
        (link.owner, link.owner_name) = (self.id, self.name);
    }
}

impl Links {
    pub(super) async fn owner_named(&self, field: &str, name: &str) -> Result<Owner> {
        let user = self.store.user_named(text::line(field, name, MAX_OWNER_CHARS)?).await?;
        user.as_ref().map(Owner::of).ok_or_else(|| Error::invalid(field, msg!("user-unknown")))
    }

    /// The owner that the fields ask for, if they ask for one.
    pub(super) async fn owner_in(&self, fields: &LinkFields) -> Result<Option<Owner>> {
        match &fields.owner {
            Some(Some(name)) => self.owner_named("owner", name).await.map(Some),
            Some(None) => Ok(Some(Owner::default())),
            None => Ok(None),
        }
    }

    /// The owner of a new link. Only an administrator may name another than themselves: with `reuse`,
    /// anybody else could learn of that user's links.
    pub(super) async fn first_owner(&self, caller: &Caller, fields: &LinkFields) -> Result<Owner> {
        let folded = |name: &Option<String>| name.as_deref().map(|it| text::fold(it.trim()));
        if fields.owner.as_ref().is_none_or(|name| folded(name) == folded(&caller.user_name)) {
            return Ok(Owner { id: caller.user, name: caller.user_name.clone(), disabled: false });
        }
        caller.require(Scope::Admin).map_err(|error| error.at("owner"))?;
        let owner = self.owner_in(fields).await?.unwrap_or_default();
        owner.require_active().map(|()| owner)
    }

    /// Hands all of one user's links over to another, with the codes that they deleted. Returns how
    /// many links that were. If it is cut off, doing it again finishes it.
    pub async fn transfer(
        self: &Arc<Self>,
        caller: &Caller,
        from: &User,
        to: &User,
    ) -> Result<usize> {
        caller.require(Scope::Admin)?;
        let (caller, heir, ids) = (caller.clone(), Owner::of(to), (from.id, to.id));
        heir.require_active()?;
        if from.id == to.id {
            return Err(Error::invalid("owner", msg!("owner-same")));
        }
        search(self.store.refuse_shared_external_ids(from.id, to.id)).await?;
        let query = LinkQuery { owner: Some(from.name.clone()), ..LinkQuery::default() };
        let filter = self.filter(&caller, &query)?;
        let work = |links: Arc<Self>| async move {
            let hand_over = |link: &mut Link| {
                if link.owner == Some(ids.0) {
                    heir.clone().takes(link);
                }
                Ok(())
            };
            let swept = links.sweep(&caller, &filter, hand_over).await?;
            links.store.hand_over_deleted_codes(ids.0, ids.1).await.map(|()| swept.edited)
        };
        self.to_the_end(work).await
    }

    /// How many links each user has, if they have any.
    pub async fn counts_by_owner(&self, caller: &Caller) -> Result<HashMap<UserId, i64>> {
        caller.require(Scope::Admin)?;
        search(self.store.links_per_owner()).await
    }

    /// The names of the users to whom the caller can hand links over, in alphabetical order.
    pub async fn teammates(&self, caller: &Caller) -> Result<Vec<String>> {
        caller.require(Scope::Write)?;
        let users = self.store.users().await?.into_iter();
        Ok(users.filter(|user| !user.disabled).map(|user| user.name).collect())
    }
}
