//! What a shared report shows. Anybody may ask, so they choose nothing but one of a few ranges, and
//! each range is counted once for everybody who looks.

use std::{
    net::IpAddr,
    num::NonZeroU32,
    sync::Arc,
    time::{Duration, Instant},
};

use quick_cache::sync::Cache;
use tokio::sync::Mutex;

use super::{
    query::{StatsFilter, StatsQuery, Subject},
    range::Preset,
    service::Statistics,
    shares::{TOKEN_CHARS, unknown},
    stats::{Ranked, Stats},
};
use crate::{
    Result,
    admission::{Pool, Spender},
    limiter::Limiter,
    model::{
        account::{Caller, Rights, Scope, User},
        link::Link,
        time::{self, Time},
    },
    store::{LinkSet, Share},
};

const VIEWS_PER_MINUTE: NonZeroU32 = NonZeroU32::new(120).expect("it is not zero");

/// How many entries of each breakdown a report names.
const NAMED: usize = 10;

/// Figures are kept for this many times as long as they took to count, and for a second at least.
const KEPT_FOR: u32 = 20;

pub struct SharedReport {
    /// The link's title or else its code, or the tag.
    pub title: String,
    pub short_url: Option<String>,
    pub stats: Arc<Stats>,
}

pub(super) struct Reports {
    pub limiter: Limiter,
    /// By share and range.
    counted: Cache<(i64, Preset), Arc<Mutex<Option<Counted>>>>,
    /// All reports together are counted one at a time.
    turn: Pool,
}

struct Counted {
    stats: Arc<Stats>,
    until: Instant,
    /// The latest change then, and whether the maker saw all links. Any edit may take a link away.
    version: (i64, bool),
}

impl Default for Reports {
    fn default() -> Self {
        let limiter = Limiter::per_minute(VIEWS_PER_MINUTE);
        Self { limiter, counted: Cache::new(64), turn: Pool::new(1, 1) }
    }
}

impl Statistics {
    /// The report with this token, as its maker may see it now.
    pub async fn report(
        self: &Arc<Self>,
        token: &str,
        preset: Preset,
        reader: IpAddr,
    ) -> Result<SharedReport> {
        self.reports.limiter.check(reader)?;
        if token.len() != TOKEN_CHARS || !token.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Err(unknown());
        }
        let change = self.store.latest_change().await?;
        let share = self.store.share_with_token(token).await?.ok_or_else(unknown)?;
        let maker = self.maker_now(&share).await?;
        let link = match share.link_id {
            Some(id) => Some(self.links.get_all(&maker, &[id]).await?.pop().ok_or_else(unknown)?),
            None => None,
        };
        let zone = time::zone(&share.zone)?;
        let query =
            StatsQuery { tag: share.tag.clone(), domain: share.domain, ..preset.query(&zone) };
        let mut filter =
            self.filter(&maker, link.as_ref().map_or(Subject::Visible, Subject::Link), &query)?;

        if let LinkSet::Matching(links) = filter.links {
            filter.links = LinkSet::Reported { links, maker: maker.user, only_open: false };
        }

        // As a task, the count is finished and kept even if the reader hangs up.
        let (this, is_secret) = (self.clone(), link.as_ref().is_some_and(keeps_targets_secret));
        let (key, version) = ((share.id, preset), (change, maker.is_admin()));
        let count = async move { this.counted(key, version, filter, is_secret).await };
        let stats = tokio::spawn(count).await??;
        let short_url = link.as_ref().map(|link| link.short_url(&self.cache.site().base_url));
        let title =
            link.map(|link| link.title.filter(|_| !is_secret).unwrap_or(link.code)).or(share.tag);
        Ok(SharedReport { title: title.unwrap_or_default(), short_url, stats })
    }

    /// Never more than they were when they made it.
    async fn maker_now(&self, share: &Share) -> Result<Caller> {
        let rights = Rights::of(&[if share.sees_all { Scope::Admin } else { Scope::Read }]);
        let now = match share.user_id {
            Some(id) => Caller::user(
                &self.store.user(id).await?.filter(User::is_active).ok_or_else(unknown)?,
            ),
            None => Caller::operator(),
        };
        Ok(Caller { rights: rights.limited_to(now.rights), ..now })
    }

    async fn counted(
        &self,
        key: (i64, Preset),
        version: (i64, bool),
        filter: StatsFilter,
        is_secret: bool,
    ) -> Result<Arc<Stats>> {
        let slot =
            self.reports.counted.get_or_insert_with(&key, || Result::<_>::Ok(Arc::default()))?;
        let mut slot = slot.lock().await;
        let is_fresh = |it: &&Counted| it.version == version && Instant::now() < it.until;
        if let Some(counted) = slot.as_ref().filter(is_fresh) {
            return Ok(counted.stats.clone());
        }
        let _turn = self.reports.turn.take(&Spender::Nobody, 1).await?;
        let started = Instant::now();
        let stats = Arc::new(for_the_public(self.count_keeping_secrets(filter, is_secret).await?));
        let until = Instant::now() + (started.elapsed() * KEPT_FOR).max(Duration::from_secs(1));
        *slot = Some(Counted { stats: stats.clone(), until, version });
        Ok(stats)
    }

    /// The figures of all the filter's links, with nothing of where the secret ones lead. `is_secret`
    /// is for a filter of one link.
    async fn count_keeping_secrets(&self, filter: StatsFilter, is_secret: bool) -> Result<Stats> {
        let LinkSet::Reported { links, maker, .. } = &filter.links else {
            let stats = self.count(&filter).await?;
            return Ok(if is_secret { with_targets_of(stats, None) } else { stats });
        };
        let open = LinkSet::Reported { links: links.clone(), maker: *maker, only_open: true };
        let open = self.count(&StatsFilter { links: open, ..filter.clone() }).await?;
        if !self.store.any_secret(links).await? {
            return Ok(open);
        }
        Ok(with_targets_of(self.count(&filter).await?, Some(&open)))
    }
}

/// Unlike these, a link that has ended stays named, since a report is often read after its campaign.
fn keeps_targets_secret(link: &Link) -> bool {
    link.has_gate() || link.disabled || link.starts_at.is_some_and(|start| start > Time::now())
}

/// Keeps only what the figures of the `open` links tell of targets too. In a breakdown, the other
/// links' clicks go unnamed.
fn with_targets_of(mut stats: Stats, open: Option<&Stats>) -> Stats {
    stats.arms.clear();
    for link in &mut stats.links {
        // A title is often the target's own, or even its URL.
        let id = link.id;
        link.title = open.and_then(|it| it.links.iter().find(|it| it.id == id)?.title.clone());
    }
    stats.breakdowns.0.retain(|(dimension, _)| !dimension.tells_target());
    let Some(open) = open else { return stats };
    let clicks = (stats.totals.clicks - open.totals.clicks).max(0);
    let gains = stats.totals.gains.beyond(&open.totals.gains);
    for (dimension, rows) in open.breakdowns.worth_showing().filter(|it| it.0.tells_target()) {
        let mut rows = rows.to_vec();
        if dimension.absent.is_some() {
            Ranked::add_to_others(&mut rows, clicks, &gains);
        }
        stats.breakdowns.0.push((dimension, rows));
    }
    stats
}

fn for_the_public(mut stats: Stats) -> Stats {
    stats.breakdowns.keep_top(NAMED);
    // Until somebody has been sent to an arm, there is nothing to report of them.
    if stats.arms.iter().all(|arm| arm.clicks == 0) {
        stats.arms.clear();
    }
    stats.links.iter_mut().for_each(|link| link.owner = None);
    stats.conversion_names.truncate(NAMED);
    stats
}
