//! Lists links by position, with totals, for clients that number their pages.

use super::Links;
use crate::{
    Result,
    model::{
        account::Caller,
        link::{Link, fields::parse_tags, query::LinkQuery},
    },
    store::{Direction, LinkOrder, Numbered, Refinement, Window},
};

/// A request for links, not yet checked.
#[derive(Clone, Debug, Default)]
pub struct Search {
    pub words: Option<String>,
    pub domain: Option<String>,
    pub refinement: Refinement,
}

impl Links {
    /// A stretch of the links that the caller may see and the search asks for.
    pub async fn browse(
        &self,
        caller: &Caller,
        search: Search,
        order: (LinkOrder, Direction),
        window: Window,
    ) -> Result<Numbered<Link>> {
        let Search { words, domain, mut refinement } = search;
        let mut filter =
            self.filter(caller, &LinkQuery { q: words, domain, ..LinkQuery::default() })?;
        for set in [&mut refinement.with, &mut refinement.without] {
            set.tags = parse_tags(&set.tags)?;
        }
        // A tag that every match has lets the store start from its index.
        let with = &refinement.with;
        filter.tag = with.tags.first().filter(|_| with.all || with.tags.len() == 1).cloned();
        Ok(Numbered {
            items: self.store.links_at(&filter, &refinement, order, window).await?,
            total: self.store.count_links(&filter, &refinement).await?,
        })
    }

    /// How many links the caller may see.
    pub async fn total_links(&self, caller: &Caller) -> Result<usize> {
        let visible = self.filter(caller, &LinkQuery::default())?;
        self.store.count_links(&visible, &Refinement::default()).await
    }

    /// The clicks of people, and of bots, on the links that the caller may see.
    pub async fn total_clicks(&self, caller: &Caller) -> Result<(i64, i64)> {
        self.store.sum_clicks(&self.filter(caller, &LinkQuery::default())?).await
    }
}
