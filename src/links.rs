//! Everything that can be done with links, with the permission check for each.

mod bulk;
mod campaigns;
mod claims;
mod create;
mod edit;
mod list;
mod lookups;
mod owners;
mod purge;
mod rates;
mod repeats;
mod resolve;
mod similar;
mod subpaths;
mod tagging;
mod trial;
mod visit;
mod warming;
mod writer;

use std::sync::Arc;

pub use self::{
    bulk::{BulkAction, MAX_BULK},
    create::{Created, Draft, MAX_BATCH},
    resolve::Resolution,
    trial::Landing,
    visit::{Approach, Verdict},
};
use self::{claims::Claims, lookups::Lookups, repeats::EarlierRequests, writer::Writer};
use crate::{
    Error, Kind, Result, admission,
    cache::Cache,
    clicks::Clicks,
    config::Settings,
    id::Ids,
    limiter::Limiter,
    metrics::Metrics,
    model::{
        account::{Caller, Scope},
        link::{Link, history::Edit, reading::Reading, sharing::Sharing},
    },
    msg,
    passwords::Passwords,
    store::{Store, fitting},
};

/// The most text that the links of one request may hold.
const MAX_READ_BYTES: usize = 8 << 20;

/// The most text that a link's history may hold when it is read. As JSON values, it takes far more.
const MAX_HISTORY_BYTES: usize = 2 << 20;
const MEMORY_PER_HISTORY_BYTE: usize = 12;

/// What links take on their way from rows to an answer, or through an edit.
fn memory_for(links: usize, text_bytes: usize) -> usize {
    links * 2048 + text_bytes * 4
}

pub struct Links {
    store: Store,
    cache: Arc<Cache>,
    ids: Arc<Ids>,
    passwords: Arc<Passwords>,
    clicks: Arc<Clicks>,
    metrics: Arc<Metrics>,
    writer: Writer,
    lookups: Lookups,
    claims: Claims,
    rates: rates::KeyRates,
    earlier_requests: EarlierRequests,
    default_sharing: Sharing,
    /// For what anonymous callers may do: create and report.
    pub limiter: Limiter,
}

impl Links {
    pub fn new(
        store: &Store,
        cache: &Arc<Cache>,
        ids: &Arc<Ids>,
        passwords: &Arc<Passwords>,
        clicks: &Arc<Clicks>,
        metrics: &Arc<Metrics>,
        settings: &Settings,
    ) -> Self {
        Self {
            writer: writer::spawn(store.clone(), cache.clone(), ids.clone(), metrics.clone()),
            lookups: lookups::spawn(store.clone(), cache.clone(), ids.clone()),
            limiter: Limiter::per_minute(settings.anonymous_rate),
            claims: Claims::spawn(store.clone()),
            rates: Default::default(),
            earlier_requests: repeats::spawn(store.clone()),
            default_sharing: settings.default_sharing,
            store: store.clone(),
            cache: cache.clone(),
            ids: ids.clone(),
            passwords: passwords.clone(),
            clicks: clicks.clone(),
            metrics: metrics.clone(),
        }
    }

    /// The link with this code or alias. One that the caller may not see is as good as unknown.
    pub async fn get(&self, caller: &Caller, domain: Option<&str>, code: &str) -> Result<Link> {
        caller.require(Scope::Read)?;
        let domain = caller.domain_meant(domain, &self.cache.site())?;
        let id = self.ids_of(domain, &[code]).await?.pop().flatten().ok_or_else(unknown)?;
        self.get_by_id(caller, id).await
    }

    /// [`Links::get`], for what a person typed: a short link, or a code in `domain`.
    pub async fn named(&self, caller: &Caller, domain: Option<&str>, text: &str) -> Result<Link> {
        let (located, code) = self.cache.site().locate(text);
        self.get(caller, if code == text { domain } else { Some(&located) }, &code).await
    }

    /// [`Links::get`], by ID.
    pub async fn get_by_id(&self, caller: &Caller, id: i64) -> Result<Link> {
        self.get_all(caller, &[id]).await?.pop().ok_or_else(unknown)
    }

    /// Those of the links with these IDs that the caller may see, each once and in that order.
    pub async fn get_all(&self, caller: &Caller, ids: &[i64]) -> Result<Vec<Link>> {
        caller.require(Scope::Read)?;
        let mut links = self.read_all(ids).await?;
        links.retain(|link| caller.sees(link));
        Ok(links)
    }

    /// The ID of the link or deleted code that each code names, with no permission check.
    pub async fn ids_of(&self, domain: Option<&str>, codes: &[&str]) -> Result<Vec<Option<i64>>> {
        let domain = self.cache.site().domain_named(domain)?.to_owned();
        let readings: Vec<_> = codes.iter().map(|code| Reading::of_code(code)).collect();
        let found = self.store.look_up(&domain, &readings).await?;
        Ok(found.into_iter().map(|found| Some(found?.candidate.id)).collect())
    }

    /// Reads links once there is memory for them, with no permission check. If they hold too much
    /// text, only the first are read. Also returns how many of `ids` that covers.
    pub(crate) async fn read_some(&self, ids: &[i64]) -> Result<(Vec<Link>, usize)> {
        let sizes = self.store.link_sizes(ids).await?;
        let count = fitting(sizes.iter().copied(), MAX_READ_BYTES);
        admission::reserve(memory_for(count, sizes[..count].iter().sum::<i64>() as usize)).await?;
        Ok((self.store.links_in_order(&ids[..count]).await?, count))
    }

    /// [`Links::read_some`], for a caller who needs them all.
    pub(crate) async fn read_all(&self, ids: &[i64]) -> Result<Vec<Link>> {
        match self.read_some(ids).await? {
            (links, count) if count == ids.len() => Ok(links),
            _ => Err(too_much_text()),
        }
    }

    /// The edits of a link that [`Links::get`] returned, newest first.
    pub async fn history(&self, link: &Link) -> Result<Vec<Edit>> {
        let (count, bytes) = self.store.history_within(link.id, MAX_HISTORY_BYTES).await?;
        admission::reserve(bytes * MEMORY_PER_HISTORY_BYTE).await?;
        self.store.link_history(link.id, count).await
    }
}

pub(crate) fn unknown() -> Error {
    Error::not_found(msg!("link-unknown"))
}

fn too_much_text() -> Error {
    Error::new(Kind::Invalid, msg!("links-too-large", max = MAX_READ_BYTES >> 20))
}
