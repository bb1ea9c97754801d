//! Counts bots' clicks by link and by tag. Links keep a running total only of people.

use foldhash::HashMap;

use super::{
    Analytics, StatsQuery, Subject,
    rollup::{self, Cell, Directory},
};
use crate::{
    Result,
    model::{
        account::Caller,
        link::Link,
        time::{DAY, Time},
    },
    store::{Rollup, Selection},
};

impl Analytics {
    /// Bots' clicks by link ID, for those of `links` that the caller may see, in one scan.
    pub async fn bots_on(&self, caller: &Caller, links: &[Link]) -> Result<HashMap<i64, i64>> {
        let seen = || links.iter().filter(|link| caller.sees(link));
        let Some(oldest) = seen().map(|link| link.created_at).min() else {
            return Ok(HashMap::default());
        };
        self.bots_since(Selection::Only(seen().map(|link| link.id).collect()), oldest).await
    }

    /// Bots' clicks by link ID, for every link that the caller may see.
    pub async fn bots_by_link(&self, caller: &Caller) -> Result<HashMap<i64, i64>> {
        let (query, _) = self.plan(caller, Subject::Visible, &StatsQuery::default()).await?;
        self.bots_since(self.store.select_links(&query.links).await?.0, query.times.start).await
    }

    /// Bots' clicks by tag, over the links that the caller may see.
    pub async fn bots_by_tag(&self, caller: &Caller) -> Result<HashMap<String, i64>> {
        let by_link = self.bots_by_link(caller).await?;
        let mut by_tag = HashMap::default();
        for ids in Vec::from_iter(by_link.keys().copied()).chunks(1024) {
            for (id, tag) in self.store.tags_of(ids).await? {
                *by_tag.entry(tag).or_default() += by_link[&id];
            }
        }
        Ok(by_tag)
    }

    async fn bots_since(&self, links: Selection, since: Time) -> Result<HashMap<i64, i64>> {
        // Whole days, and one more on each side for nodes whose clocks differ.
        let now = Time::now();
        let times = Time((since.min(now).day() - 1) * DAY)..Time((now.day() + 2) * DAY);
        let links = std::sync::Arc::new(links);
        let wanted = links.clone();
        let count = move |counts: &mut HashMap<i64, i64>, rollups: Vec<Rollup>| {
            for rollup in &rollups {
                let directory = Directory::of(rollup)?;
                for (id, positions) in directory.runs().filter(|run| wanted.contains(run.0)) {
                    let is_bot =
                        |cell: &&[u8; 8]| Cell(u64::from_le_bytes(**cell)).facets().is_bot();
                    let bots = rollup::cells(rollup)[positions].iter().filter(is_bot).count();
                    if bots > 0 {
                        *counts.entry(id).or_default() += bots as i64;
                    }
                }
            }
            Ok(())
        };
        self.scan(&links, &times, HashMap::default(), count).await
    }
}
