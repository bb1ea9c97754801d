//! The answers: statistics, single clicks, sparklines and unknown codes.

use std::{cmp::Reverse, sync::Arc};

use foldhash::HashMap;

use super::{
    Channel, Frame, Period, Point, Ranked, Statistics, Stats, TopLink, Totals, UnknownCodes,
    query::{DIRECT, UNKNOWN},
};
use crate::{
    Result,
    clicks::{
        OTHERS,
        rollup::{self, Cell, Directory, QUARTER},
        tally::{Sieve, Tally},
    },
    model::{
        account::{Caller, Scope},
        click::{ClickView, Country, Facets},
        link::Link,
        paging::{Cursor, Paged, page_size},
    },
    store::{ClickQuery, Miss, Rollup, Selection},
};

/// A breakdown's further entries are summed up as one, so that it still adds up.
const MAX_RANKED: usize = 200;
const TOP_LINKS: usize = 20;
const RECENT_CLICKS: usize = 10;

impl Totals {
    fn add(&mut self, quarter: crate::clicks::tally::Quarter) {
        self.clicks += quarter.clicks;
        self.visitors += quarter.visitors;
        self.bot_clicks += quarter.bot_clicks;
    }

    fn of(tally: &Tally) -> Self {
        let mut totals = Self::default();
        tally.quarters().for_each(|quarter| totals.add(quarter));
        totals
    }
}

impl Statistics {
    /// The statistics of the clicks that [`Statistics::plan`] has chosen.
    pub async fn count(&self, query: &ClickQuery, frame: &Frame) -> Result<Stats> {
        let known = frame.start.map(|_| frame.period(None)).transpose()?;
        let _turn = self.clicks.turn().await?;
        let (links, undetailed) = self.store.select_links(&query.links).await?;
        let ClickQuery { mask, value, .. } = *query;
        let sieve = Sieve { links: Arc::new(links), times: query.times.clone(), mask, value };
        let before = known.as_ref().map(|it| Sieve { times: it.previous(), ..sieve.clone() });
        let previous = match before {
            Some(before) => Totals::of(&self.tally(before).await?),
            None => Totals::default(),
        };
        let tally = self.tally(sieve).await?;
        let first_click = tally.quarters().next().map(|quarter| quarter.start);
        let period = known.map_or_else(|| frame.period(first_click), Ok)?;

        let empty = |&start| Point { start, totals: Totals::default() };
        let mut series: Vec<_> = period.starts.iter().map(empty).collect();
        tally.quarters().for_each(|it| series[period.point_at(it.start)].totals.add(it));

        let clients = tally.clients.iter().zip(0..).filter(|(clicks, _)| **clicks > 0);
        let clients: Vec<_> =
            clients.map(|(&clicks, bits)| (Facets(bits), i64::from(clicks))).collect();
        let by_client = |name: fn(Facets) -> &'static str| {
            named(
                ranked(clients.iter().map(|&(facets, clicks)| (name(facets), clicks))),
                String::from,
            )
        };
        let countries = ranked((0..).zip(tally.countries.iter().map(|&clicks| clicks.into())));
        let country = |it| Country::from_number(it).map_or(UNKNOWN.into(), |it| it.to_string());
        let journeys = || tally.journeys.iter().map(|(&journey, &clicks)| (journey, clicks));
        let hosts = ranked(journeys().map(|((host, _), clicks)| (host, clicks)));
        let destinations = ranked(journeys().map(|((_, to), n)| (to, n)).filter(|it| it.0 != 0));
        let shown = hosts.iter().take(MAX_RANKED).chain(destinations.iter().take(MAX_RANKED));
        let labels = self.store.labels(shown.map(|entry| entry.0.into()).collect()).await?;
        let label = |id: u32| labels.get(&id.into()).map_or(DIRECT, String::as_str).to_owned();

        Ok(Stats {
            from: period.times.start,
            to: period.times.end,
            interval: period.interval,
            totals: Totals::of(&tally),
            qr_clicks: clients.iter().filter(|it| it.0.is_qr()).map(|it| it.1).sum(),
            undetailed_clicks: if mask == 0 { undetailed } else { 0 },
            previous,
            series,
            referrers: named(hosts, label),
            countries: named(countries, country),
            browsers: by_client(|it| it.client().browser.name()),
            systems: by_client(|it| it.client().system.name()),
            devices: by_client(|it| it.client().device.name()),
            channels: by_client(|it| if it.is_qr() { Channel::Qr } else { Channel::Link }.name()),
            destinations: named(destinations, label),
            links: self.top_links(&tally.links).await?,
            latest_quarters: tally
                .quarters()
                .rev()
                .take(RECENT_CLICKS)
                .map(|it| it.start)
                .collect(),
        })
    }

    pub(super) async fn tally(&self, sieve: Sieve) -> Result<Tally> {
        let Sieve { links, times, .. } = sieve.clone();
        let add = move |tally: &mut Tally, rollups| tally.add(rollups, &sieve);
        self.clicks.scan(&links, &times, Tally::default(), add).await
    }

    async fn top_links(&self, counts: &HashMap<i64, i64>) -> Result<Vec<TopLink>> {
        let mut top: Vec<_> = counts.iter().map(|(&id, &clicks)| (Reverse(clicks), id)).collect();
        if top.len() > TOP_LINKS {
            top.select_nth_unstable(TOP_LINKS);
            top.truncate(TOP_LINKS);
        }
        top.sort_unstable();
        let links = self.store.links_in_order(&Vec::from_iter(top.iter().map(|it| it.1))).await?;
        let entry = |link: Link| TopLink {
            id: link.id,
            name: link.short_url(&self.cache.site().base_url),
            clicks: counts[&link.id],
            code: link.code,
            title: link.title,
        };
        Ok(links.into_iter().map(entry).collect())
    }

    /// Single clicks, bots' too, newest first.
    pub async fn clicks(
        &self,
        query: &ClickQuery,
        cursor: Option<&str>,
        limit: Option<usize>,
    ) -> Result<Paged<ClickView>> {
        let after = cursor.map(str::parse::<Cursor>).transpose()?;
        self.store.clicks(query, after, 0, page_size(limit)?).await
    }

    /// Single clicks by position, newest first, for clients that page by number.
    pub async fn clicks_at(
        &self,
        query: &ClickQuery,
        skip: usize,
        limit: usize,
    ) -> Result<Vec<ClickView>> {
        Ok(self.store.clicks(query, None, skip, limit).await?.items)
    }

    /// The last few clicks of those counted in `stats`, which knows where to look for them.
    pub async fn recent(&self, query: &ClickQuery, stats: &Stats) -> Result<Vec<ClickView>> {
        let mut clicks = Vec::new();
        for &start in &stats.latest_quarters {
            let times = start.max(query.times.start)..start.plus(QUARTER).min(query.times.end);
            let wanted = RECENT_CLICKS - clicks.len();
            clicks.extend(self.clicks_at(&ClickQuery { times, ..query.clone() }, 0, wanted).await?);
            if clicks.len() == RECENT_CLICKS {
                break;
            }
        }
        Ok(clicks)
    }

    /// For links that the caller may see, people's clicks at each point of a period of whole days.
    pub async fn sparklines(
        &self,
        links: &[Link],
        period: Period,
    ) -> Result<HashMap<i64, Vec<i64>>> {
        let clicked = links.iter().filter(|link| link.clicks > 0);
        let lines: HashMap<_, _> =
            clicked.map(|it| (it.id, vec![0; period.starts.len()])).collect();
        let (links, times) =
            (Arc::new(Selection::Only(lines.keys().copied().collect())), period.times.clone());
        let count = move |lines: &mut HashMap<i64, Vec<i64>>, rollups: Vec<Rollup>| {
            for rollup in &rollups {
                let start = rollup::span_start(rollup);
                for (link_id, positions) in Directory::of(rollup)?.runs() {
                    let Some(line) = lines.get_mut(&link_id) else { continue };
                    for &cell in &rollup::cells(rollup)[positions] {
                        let cell = Cell(u64::from_le_bytes(cell));
                        let at = start.plus(cell.quarter_start().into());
                        if period.times.contains(&at) && !cell.facets().is_bot() {
                            line[period.point_at(at)] += 1;
                        }
                    }
                }
            }
            Ok(())
        };
        if lines.is_empty() {
            return Ok(lines);
        }
        let _turn = self.clicks.turn().await?;
        self.clicks.scan(&links, &times, lines, count).await
    }

    pub async fn unknown_codes(&self, caller: &Caller) -> Result<UnknownCodes> {
        caller.require(Scope::Admin)?;
        let codes = self.store.top_misses(100).await?;
        Ok(UnknownCodes { requests: self.store.miss_total().await?, codes })
    }

    /// The latest requests for unknown codes, newest first.
    pub async fn misses(&self, caller: &Caller) -> Result<Vec<Miss>> {
        caller.require(Scope::Admin)?;
        self.store.misses().await
    }

    pub async fn clear_misses(&self, caller: &Caller) -> Result<()> {
        caller.require(Scope::Admin)?;
        self.store.clear_misses().await
    }
}

/// Sums the clicks of each key, and sorts by them.
fn ranked<K: Ord + std::hash::Hash>(counts: impl Iterator<Item = (K, i64)>) -> Vec<(K, i64)> {
    let mut sums = HashMap::<K, i64>::default();
    counts.filter(|it| it.1 > 0).for_each(|(key, clicks)| *sums.entry(key).or_default() += clicks);
    let mut sums: Vec<_> = sums.into_iter().collect();
    sums.sort_unstable_by(|a, b| (b.1, &a.0).cmp(&(a.1, &b.0)));
    sums
}

fn named<K>(mut sums: Vec<(K, i64)>, name: impl Fn(K) -> String) -> Vec<Ranked> {
    let rest: i64 = sums.drain(sums.len().min(MAX_RANKED)..).map(|entry| entry.1).sum();
    let entries = sums.into_iter().map(|(key, clicks)| Ranked { name: name(key), clicks });
    let (unnamed, mut named): (Vec<_>, Vec<_>) = entries.partition(|entry| entry.name == OTHERS);
    let others = rest + unnamed.iter().map(|entry| entry.clicks).sum::<i64>();
    named.extend((others > 0).then(|| Ranked { name: OTHERS.into(), clicks: others }));
    named
}
