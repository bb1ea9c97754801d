//! What a caller may do with a link.

use super::Link;
use crate::{
    Error, Result,
    model::account::{Caller, Scope},
    msg,
};

impl Caller {
    pub fn sees(&self, link: &Link) -> bool {
        self.may(Scope::Read)
            && self.limits.reach(link)
            && (self.owns(link) || (link.shared && self.user.is_some()))
    }

    pub fn may_edit(&self, link: &Link) -> bool {
        self.require_editor(link).is_ok()
    }

    pub fn require_editor(&self, link: &Link) -> Result<()> {
        self.require(Scope::Write)?;
        let may = self.owns(link) || (link.team_edit && self.user.is_some());
        if may { Ok(()) } else { Err(Error::forbidden(msg!("not-your-link"))) }
    }

    /// Whether the caller may delete the link, erase its clicks, and change its owner, sharing or
    /// external ID.
    pub fn may_manage(&self, link: &Link) -> bool {
        self.require_manager(link).is_ok()
    }

    pub fn require_manager(&self, link: &Link) -> Result<()> {
        self.require_editor(link)?;
        if self.owns(link) { Ok(()) } else { Err(Error::forbidden(msg!("owner-only"))) }
    }

    pub fn may_delete(&self, link: &Link) -> bool {
        self.require_deleter(link).is_ok()
    }

    pub fn require_deleter(&self, link: &Link) -> Result<()> {
        self.require_manager(link)?;
        self.require_unbanned(link)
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
