//! Keeps a slug with a slash from taking visitors from somebody else's link.

use super::Links;
use crate::{
    Error, Kind, Result,
    model::{
        account::Caller,
        link::reading::{Reading, Tail},
        slug::encode_path,
    },
    msg,
};

impl Links {
    /// The longest code wins, so `bug/7` would take that path from a link `bug` that takes paths, and
    /// `bug/track` its counting pixel from any `bug`. Only that link's owner and its editors may do so.
    pub(super) async fn refuse_diversion(
        &self,
        caller: &Caller,
        domain: &str,
        slug: &str,
    ) -> Result<()> {
        let mut above = Reading::of_path(&encode_path(slug));
        above.retain(|reading| matches!(reading.tail, Tail::Path(_)));
        let (found, message) = match self.store.look_up(domain, &[above]).await?.pop().flatten() {
            Some(found) => (found, msg!("slug-below-link")),
            None => match self.store.pixels_at(domain, &[slug]).await?.pop().flatten() {
                Some(found) => (found, msg!("slug-on-pixel")),
                None => return Ok(()),
            },
        };
        let links = self.store.links_in_order(&[found.candidate.id]).await?;
        let is_own = |owner| caller.anonymous.is_none() && owner == caller.user;
        if links.iter().all(|link| is_own(link.owner) || caller.may_edit(link)) {
            return Ok(());
        }
        Err(Error::new(Kind::SlugTaken, message.with("code", &found.candidate.code)).at("slug"))
    }
}
