//! Lists and searches the links that a caller may see.

use super::{Links, owners::MAX_OWNER_CHARS};
use crate::{
    Result,
    admission::search,
    model::{
        account::{Caller, Scope},
        link::{
            Link,
            external_id::parse_external_id,
            fields::at_most,
            query::{Direction, LinkFilter, LinkOrder, LinkQuery, Sort},
        },
        paging::{Cursor, Paged, page_size},
        text,
    },
    msg,
    store::{Numbered, Start, Window},
};

const MAX_SEARCH_CHARS: usize = 2048;
const MAX_SEARCH_WORDS: usize = 16;
const MAX_LISTED_TAGS: usize = 1000;

impl Links {
    pub async fn list(&self, caller: &Caller, query: &LinkQuery) -> Result<Paged<Link>> {
        let filter = self.listed(caller, query).await?;
        let after = query.cursor.as_deref().map(str::parse).transpose()?;
        self.page(&filter, query.sort.unwrap_or_default(), after, page_size(query.limit)?).await
    }

    /// The links that [`Links::list`] shows for the query.
    pub async fn listed(&self, caller: &Caller, query: &LinkQuery) -> Result<LinkFilter> {
        let mut filter = self.filter(caller, query)?;
        // A pasted short link means that one link, also if its code is only an alias now.
        let pasted = query.q.as_deref().unwrap_or_default().trim();
        let (domain, code) = self.cache.site().locate(pasted);
        if code != pasted
            && let Ok(link) = self.get(caller, Some(&domain), &code).await
        {
            (filter.id, filter.words) = (Some(link.id), Vec::new());
        }
        Ok(filter)
    }

    /// A page ends early if its links hold too much text.
    pub(super) async fn page(
        &self,
        filter: &LinkFilter,
        sort: Sort,
        after: Option<Cursor>,
        limit: usize,
    ) -> Result<Paged<Link>> {
        let start = after.map_or(Start::Skipping(0), Start::After);
        let places = search(self.store.list_links(filter, sort.order(), start, limit + 1)).await?;
        let (items, count) = self.read_some(&ids(&places[..limit.min(places.len())])).await?;
        Ok(Paged { items, next: places[..count].last().copied().filter(|_| count < places.len()) })
    }

    /// A stretch of the links in a [filter](Links::filter), for clients that number their pages.
    pub async fn numbered(
        &self,
        filter: &LinkFilter,
        order: (LinkOrder, Direction),
        Window { skip, limit }: Window,
    ) -> Result<Numbered<Link>> {
        let places =
            search(self.store.list_links(filter, order, Start::Skipping(skip), limit)).await?;
        let total = search(self.store.count_links(filter)).await?;
        Ok(Numbered { items: self.read_all(&ids(&places)).await?, total })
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
        at_most("q", words.len(), MAX_SEARCH_WORDS, msg!("too-many-words"))?;
        let (tag, domain) =
            (query.tag.as_deref(), caller.domain_meant(query.domain.as_deref(), &site)?);
        let filter = LinkFilter::new(caller.reach(), tag, domain, &site)?;
        let owner = text::prose("owner", query.owner.as_deref().unwrap_or(""), MAX_OWNER_CHARS)?;
        Ok(LinkFilter {
            words,
            broken: query.broken,
            external_id: query.external_id.as_deref().map(parse_external_id).transpose()?,
            owner: owner.as_deref().map(text::fold),
            state: query.state.map(|state| (state, site.blocklist.clone())),
            ..filter
        })
    }

    /// Every link that the caller may see.
    pub fn visible(&self, caller: &Caller) -> Result<LinkFilter> {
        self.filter(caller, &LinkQuery::default())
    }

    /// How many links the caller may see.
    pub async fn total_links(&self, caller: &Caller) -> Result<usize> {
        search(self.store.count_links(&self.visible(caller)?)).await
    }

    /// The clicks of people, and of bots, on the links that the caller may see.
    pub async fn total_clicks(&self, caller: &Caller) -> Result<(i64, i64)> {
        search(self.store.sum_clicks(&self.visible(caller)?)).await
    }

    /// The tags on the links that the caller may see.
    pub async fn tags(&self, caller: &Caller) -> Result<Vec<String>> {
        search(self.store.tags(&self.visible(caller)?, MAX_LISTED_TAGS)).await
    }
}

fn ids(places: &[Cursor]) -> Vec<i64> {
    places.iter().map(|place| place.id).collect()
}
