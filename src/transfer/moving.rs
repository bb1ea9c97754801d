//! Moves links from one domain to another, with their aliases, clicks and history.

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Transfer, import::in_english};
use crate::{
    Error, Result, admission,
    i18n::Message,
    links::MAX_BULK,
    model::{
        account::{Caller, Scope},
        link::{Link, query::LinkQuery},
    },
    msg,
};

/// A page of links, and the copies that an edit makes of some.
const MOVE_MEMORY: usize = 12 << 20;

const MAX_LISTED: usize = 1000;
const EXAMPLES: usize = 10;

/// Which links to move. Their old addresses stop working.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MoveRequest {
    /// A registered domain, or the base URL's host.
    pub to: String,
    /// The default domain, unless this names another.
    pub from: Option<String>,
    /// Only links whose short link had the host `to` when they were imported.
    #[serde(default)]
    pub imported: bool,
    /// Only links that a search for these words finds.
    pub q: Option<String>,
    pub tag: Option<String>,
    /// Report what would happen, and move nothing.
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct MoveReport {
    pub dry_run: bool,
    pub moved: u64,
    /// How many links had to stay.
    pub left: u64,
    /// The first 1,000 of those.
    pub refusals: Vec<LeftLink>,
    /// The first few codes that moved.
    #[serde(skip)]
    pub examples: Vec<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct LeftLink {
    pub code: String,
    #[serde(serialize_with = "in_english")]
    #[schema(value_type = String)]
    pub reason: Message,
}

impl MoveReport {
    pub fn summary(&self) -> Message {
        if self.moved + self.left == 0 {
            return msg!("move-nothing");
        }
        let message = if self.dry_run { msg!("move-summary-dry") } else { msg!("move-summary") };
        message.with("moved", self.moved).with("left", self.left)
    }
}

impl Transfer {
    /// Moves those of the links that are the caller's, or all for an administrator. If it is cut off,
    /// doing it again finishes it.
    pub async fn move_links(&self, caller: &Caller, request: MoveRequest) -> Result<MoveReport> {
        caller.require(Scope::Write)?;
        let MoveRequest { to, from, imported, q, tag, dry_run } = request;
        let site = self.cache.site().clone();
        let named = |field, name: &str| {
            let name = caller.domain_meant(Some(name), &site).and_then(|it| site.domain_named(it));
            name.map(String::from).map_err(|error| error.at(field))
        };
        let (to, from) = (named("to", &to)?, named("from", from.as_deref().unwrap_or_default())?);
        if to == from {
            return Err(Error::invalid("to", msg!("move-same-domain")));
        }
        let query = LinkQuery { q, tag, domain: Some(from), ..LinkQuery::default() };
        let filter = self.links.filter(caller, &query)?;
        admission::reserve(MOVE_MEMORY).await?;

        let mut mover = Mover::new(self, caller, &to, dry_run);
        let (mut report, mut after) = (MoveReport { dry_run, ..MoveReport::default() }, i64::MIN);
        while let links = admission::search(self.store.links_after(&filter, after)).await?
            && let Some(last) = links.last()
        {
            after = last.id;
            let own = links.into_iter().filter(|link| caller.may_manage(link));
            let mut links = Vec::from_iter(own.map(|link| (link.id, link.code)));
            if imported {
                let ids = Vec::from_iter(links.iter().map(|link| link.0));
                let ids = HashSet::from_iter(
                    self.store.imported_from(site.domain_label(&to), &ids).await?,
                );
                links.retain(|link| ids.contains(&link.0));
            }
            for links in links.chunks(MAX_BULK) {
                let left =
                    mover.move_links(&Vec::from_iter(links.iter().map(|link| link.0))).await?;
                let moved = links.iter().filter(|link| left.iter().all(|it| it.0 != link.0));
                report
                    .examples
                    .extend(moved.map(|it| it.1.clone()).take(EXAMPLES - report.examples.len()));
                report.moved += (links.len() - left.len()) as u64;
                report.left += left.len() as u64;
                report.refusals.extend(left.into_iter().map(|it| it.1));
                report.refusals.truncate(MAX_LISTED);
            }
        }
        Ok(report)
    }

    /// Whether an import left links of this domain in another.
    pub async fn has_strays_of(&self, caller: &Caller, domain: &str) -> Result<bool> {
        Ok(caller.is_admin() && admission::search(self.store.has_strays_of(domain)).await?)
    }
}

pub(super) struct Mover<'a> {
    transfer: &'a Transfer,
    caller: &'a Caller,
    to: &'a str,
    is_dry_run: bool,
    /// The links that have moved and answer to more than their exact codes. Their old neighbours,
    /// such as `docs/a` beside a `docs` that forwards paths, may follow them.
    moved: HashSet<i64>,
}

impl<'a> Mover<'a> {
    pub fn new(transfer: &'a Transfer, caller: &'a Caller, to: &'a str, is_dry_run: bool) -> Self {
        Self { transfer, caller, to, is_dry_run, moved: HashSet::default() }
    }

    /// Moves up to [`MAX_BULK`] links of one domain, and returns those that must stay.
    pub async fn move_links(&mut self, ids: &[i64]) -> Result<Vec<(i64, LeftLink)>> {
        let (store, mut links, mut left) = (&self.transfer.store, Vec::new(), Vec::new());
        let sort = |link: Link| match self.caller.require_deleter(&link) {
            Err(error) => left.push((link.id, LeftLink { code: link.code, reason: error.message })),
            Ok(()) => {
                let is_wide = link.typed || link.options.takes_path() || !link.aliases.is_empty();
                links.push((link.id, is_wide, [vec![link.code], link.aliases].concat()));
            }
        };
        store.for_each_link(ids, sort).await?;

        let codes = Vec::from_iter(links.iter().flat_map(|link| &link.2).map(String::as_str));
        let (mut found, mut free) =
            (store.reached_at(self.to, &codes).await?.into_iter(), Vec::new());
        for (id, is_wide, mut codes) in links {
            let reached = Vec::from_iter(found.by_ref().take(codes.len()));
            let is_taken = |at: &usize| {
                reached[*at].as_ref().is_some_and(|it| !self.moved.contains(&it.candidate.id))
            };
            match (0..codes.len()).find(is_taken) {
                Some(at) => {
                    let reason = msg!("move-code-taken", code = &codes[at]);
                    left.push((id, LeftLink { code: codes.swap_remove(0), reason }));
                }
                None => free.push((id, is_wide, codes.swap_remove(0))),
            }
        }
        self.moved.extend(free.iter().filter(|link| link.1).map(|link| link.0));
        // One link that cannot move, as when it would lead to itself there, stops all its batch.
        if self.store(&Vec::from_iter(free.iter().map(|link| link.0))).await?.is_some() {
            for (id, _, code) in free {
                left.extend(self.store(&[id]).await?.map(|reason| (id, LeftLink { code, reason })));
            }
        }
        Ok(left)
    }

    /// Returns the reason if the links cannot move.
    async fn store(&self, ids: &[i64]) -> Result<Option<Message>> {
        if self.is_dry_run || ids.is_empty() {
            return Ok(None);
        }
        let edit = |link: &mut Link| {
            self.caller.require_deleter(link).map(|()| link.domain = self.to.into())
        };
        match self.transfer.links.change(self.caller, ids, None, edit).await {
            Err(error) if error.is_ours() => Err(error),
            outcome => Ok(outcome.err().map(|error| error.message)),
        }
    }
}
