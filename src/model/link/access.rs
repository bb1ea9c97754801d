//! What a caller may do with a link.

use super::Link;
use crate::{
    Error, Result,
    model::account::{Caller, Scope},
    msg,
};

impl Caller {
    pub fn sees(&self, link: &Link) -> bool {
        self.may(Scope::Read) && (self.owns(link) || (link.shared && self.user.is_some()))
    }

    pub fn may_edit(&self, link: &Link) -> bool {
        self.may(Scope::Write) && self.owns(link)
    }

    pub fn require_editor(&self, link: &Link) -> Result<()> {
        self.require(Scope::Write)?;
        if self.owns(link) { Ok(()) } else { Err(Error::forbidden(msg!("not-your-link"))) }
    }

    /// Whether the caller may enable or delete the link, as far as a ban decides that.
    pub fn is_above_ban(&self, link: &Link) -> bool {
        !link.banned || self.is_admin()
    }

    pub fn require_unbanned(&self, link: &Link) -> Result<()> {
        if self.is_above_ban(link) { Ok(()) } else { Err(Error::forbidden(msg!("link-banned"))) }
    }

    /// Whether disabling the link would also keep its owner from enabling it.
    pub fn would_ban(&self, link: &Link) -> bool {
        self.is_admin() && link.owner != self.user
    }

    fn owns(&self, link: &Link) -> bool {
        self.is_admin() || link.owner == self.user
    }
}
