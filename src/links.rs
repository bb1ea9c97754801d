//! Everything that can be done with links, with the permission check for each.

mod alike;
mod browse;
mod create;
mod edit;
mod resolve;
mod tagging;
mod visit;
mod writer;

use std::sync::Arc;

pub use self::{
    browse::Search,
    create::{Created, Draft, MAX_BATCH},
    edit::{BulkAction, MAX_BULK},
    resolve::Resolution,
    visit::{Admission, Approach},
};
use self::{resolve::Lookups, writer::Writer};
use crate::{
    Error, Kind, Result,
    cache::Cache,
    clicks::Clicks,
    config::Settings,
    id::Ids,
    limiter::Limiter,
    metrics::Metrics,
    model::{
        account::{Caller, Scope},
        link::{
            Edit, Link,
            fields::at_most,
            query::{LinkFilter, LinkQuery},
        },
        paging::{Paged, page_size},
        text,
    },
    msg,
    passwords::Passwords,
    store::Store,
};

const MAX_SEARCH_CHARS: usize = 2048;
const MAX_SEARCH_WORDS: usize = 16;
const MAX_LISTED_TAGS: usize = 1000;

pub struct Links {
    store: Store,
    cache: Arc<Cache>,
    ids: Arc<Ids>,
    passwords: Arc<Passwords>,
    clicks: Arc<Clicks>,
    metrics: Arc<Metrics>,
    writer: Writer,
    lookups: Lookups,
    finding: [tokio::sync::Mutex<()>; 32],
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
            writer: writer::spawn(store.clone(), ids.clone(), metrics.clone()),
            lookups: resolve::spawn(store.clone(), cache.clone()),
            limiter: Limiter::per_minute(settings.anonymous_rate),
            finding: Default::default(),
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
        let domain = self.cache.site().domain_named(domain)?.to_owned();
        match self.behind_code(&domain, code).await {
            Ok(link) if caller.sees(&link) => Ok(link),
            Err(error) if error.kind != Kind::Gone => Err(error),
            _ => Err(unknown()),
        }
    }

    /// [`Links::get`], by ID.
    pub async fn get_by_id(&self, caller: &Caller, id: i64) -> Result<Link> {
        caller.require(Scope::Read)?;
        self.store.links_by_id(&[id]).await?.pop().filter(|it| caller.sees(it)).ok_or_else(unknown)
    }

    /// The link that a visitor would reach, read afresh and with no permission check.
    pub(crate) async fn behind_code(&self, domain: &str, code: &str) -> Result<Link> {
        if !resolve::could_be_code(code) {
            return Err(unknown());
        }
        let found =
            self.store.look_up(domain, &[code]).await?.pop().flatten().ok_or_else(unknown)?;
        let link = self.store.links_by_id(&[found.candidate.id]).await?.pop();
        link.ok_or_else(|| Error::new(Kind::Gone, msg!("link-deleted")))
    }

    pub async fn list(&self, caller: &Caller, query: &LinkQuery) -> Result<Paged<Link>> {
        let filter = self.filter(caller, query)?;
        // A pasted short link means that one link, also if its code is only an alias now.
        let pasted = query.q.as_deref().unwrap_or_default().trim();
        let (domain, code) = self.cache.site().locate(pasted);
        if code != pasted
            && let Ok(link) = self.get(caller, Some(&domain), &code).await
        {
            return Ok(Paged { items: vec![link], next: None });
        }
        let after = query.cursor.as_deref().map(str::parse).transpose()?;
        let (sort, limit) = (query.sort.unwrap_or_default(), page_size(query.limit)?);
        self.store.list_links(&filter, sort, after, limit).await
    }

    /// The links that the caller may see and the query asks for.
    pub fn filter(&self, caller: &Caller, query: &LinkQuery) -> Result<LinkFilter> {
        caller.require(Scope::Read)?;
        let site = self.cache.site();
        let search = text::prose("q", query.q.as_deref().unwrap_or(""), MAX_SEARCH_CHARS)?;
        // A pasted short link is searched for by its code.
        let word = |word| match site.locate(word).1 {
            // And a pasted target in the form in which it is stored.
            word if word.contains("://") => site.target("q", &word).unwrap_or(word),
            word => word,
        };
        let words: Vec<_> = search.iter().flat_map(|it| it.split_whitespace()).map(word).collect();
        at_most("q", words.len(), MAX_SEARCH_WORDS)?;
        let (tag, domain) = (query.tag.as_deref(), query.domain.as_deref());
        let filter = LinkFilter::new(caller.reach(), tag, domain, &site)?;
        Ok(LinkFilter { words, state: query.state, ..filter })
    }

    /// The tags on the links that the caller may see.
    pub async fn tags(&self, caller: &Caller) -> Result<Vec<String>> {
        caller.require(Scope::Read)?;
        self.store.tags(caller.reach(), MAX_LISTED_TAGS).await
    }

    /// The edits of a link that [`Links::get`] returned, newest first.
    pub async fn history(&self, link: &Link) -> Result<Vec<Edit>> {
        self.store.link_history(link.id).await
    }
}

fn unknown() -> Error {
    Error::not_found(msg!("link-unknown"))
}
