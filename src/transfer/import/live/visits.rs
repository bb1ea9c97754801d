//! Fetches the visits of a running Shlink that are not here yet, and stores them in rounds, so that a
//! run which is cut off keeps most of its work.

use std::io::{BufRead, BufReader};

use foldhash::HashMap;
use futures_util::{StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;
use serde::Deserialize;

use super::shlink::{List, Shlink};
use crate::{
    Error, Kind, Result,
    links::MAX_BATCH,
    model::{click::Country, time::Time},
    msg,
    transfer::import::{
        Remark, Run, Stage,
        codes::domain_of,
        domain_batches::by_domain,
        history::{LoggedClick, Sorter},
        shared_file::SharedFile,
        values::split_short_link,
    },
};

const PAGE_SIZE: u64 = 2000;
const LINKS_AT_ONCE: usize = 4;
const VISITS_PER_ROUND: u64 = 500_000;
const LINKS_PER_ROUND: usize = 5000;

/// A line of the listing.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    short_code: String,
    #[serde(default)]
    short_url: String,
    domain: Option<String>,
    visits_summary: Option<Summary>,
    /// Before Shlink 3.5.
    visits_count: Option<u64>,
}

#[derive(Deserialize)]
struct Summary {
    total: u64,
}

/// A link whose visits are not all here.
#[derive(Clone)]
struct Wanted {
    /// What Shlink calls it.
    name: (String, Option<String>),
    domain: String,
    code: String,
    total: u64,
    missing: u64,
}

#[derive(Deserialize)]
struct Visits {
    visits: List<Visit>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Visit {
    date: String,
    referer: Option<String>,
    user_agent: Option<String>,
    visit_location: Option<Location>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Location {
    country_code: Option<String>,
    region_name: Option<String>,
    city_name: Option<String>,
}

impl Run<'_> {
    pub(super) async fn take_visits(&mut self, shlink: &Shlink, listing: SharedFile) -> Result<()> {
        let (mut lines, mut round) = (BufReader::new(listing).lines(), Vec::<Wanted>::new());
        loop {
            let mut links = Vec::new();
            for line in lines.by_ref().take(MAX_BATCH) {
                links.extend(serde_json::from_str(&line?).ok().map(|link| self.wanted(link)));
            }
            let is_last = links.is_empty();
            for link in self.with_missing_visits(links).await? {
                round.push(link);
                let visits: u64 = round.iter().map(|link| link.missing).sum();
                if visits >= VISITS_PER_ROUND || round.len() >= LINKS_PER_ROUND {
                    self.take_round(shlink, std::mem::take(&mut round)).await?;
                }
            }
            if is_last {
                return self.take_round(shlink, round).await;
            }
        }
    }

    fn wanted(&self, link: Listed) -> Wanted {
        let site = self
            .site_to_be
            .as_ref()
            .map_or_else(|| self.transfer.cache.site().clone(), Clone::clone);
        let (host, code) = split_short_link(&link.short_url, &site);
        let domain =
            domain_of(link.domain.as_deref().unwrap_or(host), &site).unwrap_or_default().into();
        let code = if code.is_empty() { link.short_code.clone() } else { code };
        let total = link.visits_summary.map(|it| it.total).or(link.visits_count).unwrap_or(0);
        Wanted { name: (link.short_code, link.domain), domain, code, total, missing: total }
    }

    /// Those of the links that were taken and do not have the same number of visits here as there.
    async fn with_missing_visits(&self, mut links: Vec<Wanted>) -> Result<Vec<Wanted>> {
        let Some(taken_codes) = &self.taken_codes else { return Ok(Vec::new()) };
        let keys = links.iter().map(|link| taken_codes.key(&link.domain, &link.code)).collect();
        let mut are_taken = taken_codes.has_each(keys).await?.into_iter();
        links.retain(|link| are_taken.next() == Some(true) && link.total > 0);
        let mut wanted = Vec::new();
        for (domain, links) in by_domain(links, |link| &link.domain) {
            let codes = Vec::from_iter(links.iter().map(|link| &*link.code));
            let stored = self.transfer.store.links_with_codes(&domain, &codes).await?;
            let here: HashMap<_, _> =
                stored.into_iter().map(|it| (it.code, it.imported as u64)).collect();
            for link in links {
                // With more here than there, visits were deleted there, and any may be new.
                let here = here.get(&link.code).copied().unwrap_or(0);
                let missing = link.total.checked_sub(here).unwrap_or(link.total);
                wanted.extend((missing > 0).then_some(Wanted { missing, ..link }));
            }
        }
        Ok(wanted)
    }

    /// The missing visits are as a rule the newest. A link for which that proves wrong is read whole.
    async fn take_round(&mut self, shlink: &Shlink, mut links: Vec<Wanted>) -> Result<()> {
        if self.options.dry_run {
            self.report.clicks.added += links.iter().map(|link| link.missing).sum::<u64>();
            return Ok(());
        }
        self.fetch_and_store(shlink, &links).await?;
        links.retain(|link| link.missing < link.total && link.total > PAGE_SIZE);
        let mut again = self.with_missing_visits(links).await?;
        again.iter_mut().for_each(|link| link.missing = link.total);
        self.fetch_and_store(shlink, &again).await
    }

    async fn fetch_and_store(&mut self, shlink: &Shlink, links: &[Wanted]) -> Result<()> {
        if links.is_empty() {
            return Ok(());
        }
        let (sorter, remarks) = (Mutex::new(Sorter::new()?), Mutex::new(Vec::new()));
        let (total, on_progress) =
            (links.iter().map(|link| link.missing).sum::<u64>(), self.on_progress);
        let on_page = || {
            let done = sorter.lock().count.min(total);
            on_progress(super::Progress {
                stage: Stage::FetchingClicks,
                done,
                total,
                remarks: &[],
            });
        };
        let fetch = async |link: &Wanted| match fetch(shlink, link, &sorter, &on_page).await {
            // It was deleted a moment ago, or this Shlink cannot name a code with a slash.
            Err(error) if error.kind == Kind::NotFound => {
                let reason = msg!("import-visits-lost", cause = error);
                remarks.lock().push(Remark::change(0, "", reason).about(&link.code));
                Ok(())
            }
            outcome => outcome,
        };
        let fetched =
            stream::iter(links).map(Ok).try_for_each_concurrent(LINKS_AT_ONCE, &fetch).await;
        self.tell(Stage::FetchingClicks, total, total, remarks.into_inner());
        self.take_clicks(sorter.into_inner()).await?;
        fetched
    }
}

/// Reads a link's visits from the newest on, until it has as many as are missing.
///
/// Each new visit shifts all pages, so visits are told by their distance from the oldest.
async fn fetch(
    shlink: &Shlink,
    link: &Wanted,
    sorter: &Mutex<Sorter>,
    on_page: &impl Fn(),
) -> Result<()> {
    let size = PAGE_SIZE.to_string();
    let (mut page, mut passed, mut unread) = (1, 0, u64::MAX);
    loop {
        let number = page.to_string();
        let mut query = vec![("page", &*number), ("itemsPerPage", &size)];
        query.extend(link.name.1.as_deref().map(|domain| ("domain", domain)));
        let path = ["short-urls", &link.name.0, "visits"];
        let List { data, pagination } = shlink.get::<Visits>(&path, &query).await?.visits;
        let (count, here) = (data.len() as u64, link.total - link.missing);
        let left = pagination.total_items.saturating_sub(passed + count);
        let is_last = count == 0 || page >= pagination.pages_count || left <= here;
        let repeated = (left + count).saturating_sub(unread);
        for visit in data.iter().skip(repeated as usize) {
            push(&mut sorter.lock(), link, visit)?;
        }
        on_page();
        if is_last {
            return Ok(());
        }
        (page, passed, unread) = (page + 1, passed + count, unread.min(left));
    }
}

fn push(sorter: &mut Sorter, link: &Wanted, visit: &Visit) -> Result<()> {
    fn text(text: &Option<String>) -> &str {
        text.as_deref().unwrap_or_default().trim()
    }
    let at: Time = visit.date.parse().map_err(|error: Error| error.at("a visit's date"))?;
    let nowhere = Location::default();
    let location = visit.visit_location.as_ref().unwrap_or(&nowhere);
    sorter.push(LoggedClick {
        written: at,
        at,
        domain: &link.domain,
        code: &link.code,
        agent: text(&visit.user_agent),
        referrer: text(&visit.referer),
        country: Country::from_letters(text(&location.country_code).as_bytes()),
        region: text(&location.region_name),
        city: text(&location.city_name),
        ..LoggedClick::default()
    })
}
