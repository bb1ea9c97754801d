//! Fetches links' targets, to fill in missing titles and to find those that are broken.
//!
//! `plan` puts links into a queue in the database, from which every node takes what is due.

mod fetch;
mod plan;
mod title;

use std::{sync::Arc, time::Duration};

use futures_util::{StreamExt, stream::FuturesUnordered};
use url::Url;

use self::fetch::{Answer, Fetcher};
use crate::{
    Result,
    cache::Cache,
    clicks::Clicks,
    config::Settings,
    links::Links,
    model::{
        account::Caller,
        link::{Link, State},
        target::is_web,
        time::{MINUTE, Time},
    },
    store::Store,
};

const LINKS_AT_ONCE: usize = 8;
const TARGETS_PER_LINK: usize = 10;
const FAILURES_UNTIL_BROKEN: i64 = 2;

/// If a node dies during a check, another repeats it after this long.
const LEASE: i64 = 30 * MINUTE;

/// While slow checks run, the queue is looked at this often.
const LOOK_PERIOD: Duration = Duration::from_secs(1);

pub struct Checks {
    store: Store,
    cache: Arc<Cache>,
    links: Arc<Links>,
    clicks: Arc<Clicks>,
    fetcher: Fetcher,
}

/// What came of checking one link.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    /// Nothing was fetched.
    Skipped,
    /// A target would not say, or must not be asked. The text says which, and why.
    Unknown(String),
    Working,
    Failed(String),
}

impl Checks {
    pub fn new(
        store: &Store,
        cache: &Arc<Cache>,
        links: &Arc<Links>,
        clicks: &Arc<Clicks>,
        settings: &Settings,
    ) -> Self {
        Self {
            store: store.clone(),
            cache: cache.clone(),
            links: links.clone(),
            clicks: clicks.clone(),
            fetcher: Fetcher::new(cache, settings.webhooks.webhook_allow_private),
        }
    }

    /// Checks links until none is due. A host has one at a time, so a slow one holds up no other.
    pub async fn check_due(self: &Arc<Self>) -> Result<()> {
        let (mut running, mut busy_hosts) = (FuturesUnordered::new(), Vec::new());
        loop {
            while running.len() < LINKS_AT_ONCE
                && let Some((id, host)) =
                    self.store.claim_check(&busy_hosts, Time::now().plus(LEASE)).await?
            {
                busy_hosts.push(host.clone());
                let checks = self.clone();
                running.push(tokio::spawn(
                    async move { checks.check_queued(id).await.map(|()| host) },
                ));
            }
            match tokio::time::timeout(LOOK_PERIOD, running.next()).await {
                Ok(Some(done)) => {
                    let host = done??;
                    busy_hosts.retain(|busy| *busy != host);
                }
                Ok(None) => return Ok(()),
                Err(_) => {}
            }
        }
    }

    async fn check_queued(&self, id: i64) -> Result<()> {
        match self.store.links_in_order(&[id]).await?.pop() {
            Some(link) => self.check(&link).await.map(drop),
            None => self.store.forget_check(id).await,
        }
    }

    /// Fetches a link's targets now, and stores what came of it.
    pub async fn check(&self, link: &Link) -> Result<Finding> {
        let mut finding = Finding::Skipped;
        for url in self.targets_to_fetch(link) {
            let wants_title =
                link.title.is_none() && Url::parse(&link.url).is_ok_and(|own| own == url);
            let with_url =
                |cause| format!("{}: {cause}", String::from_iter(url.as_str().chars().take(300)));
            match self.fetcher.get(&url, wants_title).await? {
                Answer::Found { title } => {
                    if let Some(title) = title {
                        self.fill_in_title(link, title).await?;
                    }
                    if finding == Finding::Skipped {
                        finding = Finding::Working;
                    }
                }
                Answer::Withheld(cause) => finding = Finding::Unknown(with_url(cause)),
                Answer::Failed(cause) => {
                    finding = Finding::Failed(with_url(cause));
                    break;
                }
            }
        }
        let failure = if let Finding::Failed(cause) = &finding { Some(&**cause) } else { None };
        self.store.finish_check(link, failure, FAILURES_UNTIL_BROKEN).await.map(|()| finding)
    }

    /// The web pages that visitors are sent to now, unless fetching them could do harm.
    fn targets_to_fetch(&self, link: &Link) -> Vec<Url> {
        let is_active = link.state(&self.cache.site().blocklist) == State::Active;
        let is_anonymous = link.anonymous && link.owner.is_none();
        let options = &link.options;
        if !is_active || is_anonymous || link.has_gate() || options.template {
            return Vec::new();
        }
        let reached =
            link.destinations().into_iter().chain(options.rules.iter().map(|rule| &*rule.url));
        let mut urls = Vec::new();
        for url in reached.filter_map(|url| Url::parse(url).ok()).filter(is_web) {
            if urls.len() < TARGETS_PER_LINK && !urls.contains(&url) {
                urls.push(url);
            }
        }
        urls
    }

    /// An edit like any other, which gives way to one that somebody made meanwhile.
    async fn fill_in_title(&self, fetched: &Link, title: String) -> Result<()> {
        let editor = Caller { name: "target check".into(), ..Caller::operator() };
        let fill_in = |link: &mut Link| {
            if link.title.is_none() && link.url == fetched.url {
                link.title = Some(title.clone());
            }
            Ok(())
        };
        match self.links.change(&editor, &[fetched.id], None, fill_in).await {
            Err(error) if error.is_ours() => Err(error),
            // It may have been deleted.
            _ => Ok(()),
        }
    }
}
