//! Visitors' reports of abusive links, and what administrators decide about them.

use std::collections::{BTreeMap, BTreeSet};

use super::Administration;
use crate::{
    Error, Kind, Result, admission,
    links::{Resolution, unknown},
    model::{
        account::{Caller, Scope},
        link::Link,
        site::{Address, parse_host},
        target::host_of,
        text,
    },
    msg,
    store::AbuseReport,
};

const MAX_REASON_CHARS: usize = 1000;

/// A report notes one target for each of this many hosts, and this much of it.
const NOTED_HOSTS: usize = 20;
const NOTED_BYTES: usize = 300;

/// How many reported links the queue shows at a time.
const QUEUE_LENGTH: usize = 100;

#[derive(Clone, Debug)]
pub struct ReportedLink {
    /// Of a deleted link, only its code and the target that was first reported.
    pub link: Link,
    pub is_deleted: bool,
    pub reports: Vec<AbuseReport>,
}

impl ReportedLink {
    /// Where the link led when it was reported, and no longer does.
    pub fn former_targets(&self) -> Vec<String> {
        let is_current =
            |noted: &str| !self.is_deleted && self.link.targets().any(|url| clipped(url) == noted);
        let noted = self.reports.iter().flat_map(|report| report.targets.split_whitespace());
        BTreeSet::from_iter(noted.filter(|noted| !is_current(noted)))
            .into_iter()
            .map(String::from)
            .collect()
    }
}

impl Administration {
    /// Takes anybody's report of a short link: all that they would follow, or what comes after `host`,
    /// which is the one that they are reporting on.
    pub async fn report(
        &self,
        caller: &Caller,
        host: &str,
        short_link: &str,
        reason: &str,
    ) -> Result<()> {
        if let Some(address) = caller.anonymous {
            self.links.limiter.check(address)?;
        }
        let short_link =
            text::line("link", short_link, 2048)?.trim_start_matches(['<', '(', '[', '"']);
        let reason = text::prose("reason", reason, MAX_REASON_CHARS)?;
        let reason = reason.ok_or_else(|| Error::invalid("reason", msg!("required")))?;
        let Address { domain, path } = self.address_meant(host, short_link);
        let link = match self.links.resolve(&domain, &path).await? {
            Resolution::Found(route, _) => self.links.preview(route.link_id).await?,
            Resolution::Deleted => return Err(Error::invalid("link", msg!("link-deleted"))),
            Resolution::Unknown => return Err(Error::invalid("link", msg!("link-unknown"))),
        };
        let by_host: BTreeMap<_, _> =
            link.targets().map(|url| (host_of(url), clipped(url))).collect();
        let targets = Vec::from_iter(by_host.into_values().take(NOTED_HOSTS)).join(" ");
        self.store.add_report(link.id, &reason, &targets).await
    }

    fn address_meant(&self, host: &str, short_link: &str) -> Address {
        let site = self.cache.site();
        site.pasted_address(short_link).unwrap_or_else(|| {
            // Any host that reaches this server serves links, also one that is not registered.
            let address = short_link.split_once("://").map_or(short_link, |(_, rest)| rest);
            let on_this_host =
                parse_host("", short_link).is_ok_and(|it| it.eq_ignore_ascii_case(host));
            let path =
                if on_this_host { &address[address.find('/').unwrap_or(0)..] } else { short_link };
            let path = site.base_url.strip_path(path).unwrap_or(path).trim_start_matches('/');
            let path = path.split(['?', '#']).next().unwrap_or_default().into();
            Address { domain: site.domain_for_host(host).name.clone(), path }
        })
    }

    /// The reported links, those that have waited longest first.
    pub async fn reported(&self, caller: &Caller) -> Result<Vec<ReportedLink>> {
        caller.require(Scope::Admin)?;
        self.with_links(admission::search(self.store.reports(QUEUE_LENGTH)).await?).await
    }

    /// Groups reports by their links, in the order of each link's first.
    async fn with_links(&self, reports: Vec<AbuseReport>) -> Result<Vec<ReportedLink>> {
        let mut ids: Vec<_> = reports.iter().map(|report| report.link_id).collect();
        let mut seen = BTreeSet::new();
        ids.retain(|&id| seen.insert(id));
        let (mut links, count) = self.links.read_some(&ids).await?;
        links.extend(self.store.deleted_codes(&ids[..count]).await?);
        links.sort_by_key(|link| ids.iter().position(|&id| id == link.id));
        let with_reports = |mut link: Link| {
            let reports: Vec<_> =
                reports.iter().filter(|it| it.link_id == link.id).cloned().collect();
            let is_deleted = link.url.is_empty();
            if is_deleted {
                link.url = reports.iter().flat_map(|it| it.targets.split(' ')).take(1).collect();
            }
            ReportedLink { link, is_deleted, reports }
        };
        Ok(links.into_iter().map(with_reports).collect())
    }

    /// Disables a link beyond its owner's reach. If it is deleted, they cannot take its code again.
    pub async fn ban(&self, caller: &Caller, id: i64) -> Result<()> {
        caller.require(Scope::Admin)?;
        let ban = |link: &mut Link| {
            (link.disabled, link.banned) = (true, true);
            Ok(())
        };
        match self.links.change(caller, &[id], None, ban).await {
            Err(error) if error.kind == Kind::NotFound => {
                self.store.ban_deleted_code(id).await?.then_some(()).ok_or(error)
            }
            outcome => outcome.map(drop),
        }
    }

    /// [`Administration::ban`], by the link's code.
    pub async fn ban_code(&self, caller: &Caller, domain: Option<&str>, code: &str) -> Result<()> {
        self.ban(caller, self.id_of(caller, domain, code).await?).await
    }

    /// Takes a banned link off the queue, unless only its reports still name a host that might need
    /// blocking.
    pub async fn close_settled_reports(&self, caller: &Caller, id: i64) -> Result<()> {
        caller.require(Scope::Admin)?;
        let entry = self.with_links(self.store.reports_of(id).await?).await?.pop();
        let former = entry.map(|entry| entry.former_targets()).unwrap_or_default();
        let is_settled = self.cache.site().blocklist.open_hosts(former.iter()).is_empty();
        if is_settled { self.close_reports(caller, id).await } else { Ok(()) }
    }

    /// Takes a link, which may be deleted, off the queue.
    pub async fn close_reports(&self, caller: &Caller, id: i64) -> Result<()> {
        caller.require(Scope::Admin)?;
        self.store.close_reports(id).await
    }

    /// [`Administration::close_reports`], by the link's code.
    pub async fn close_reports_of(
        &self,
        caller: &Caller,
        domain: Option<&str>,
        code: &str,
    ) -> Result<()> {
        self.store.close_reports(self.id_of(caller, domain, code).await?).await
    }

    async fn id_of(&self, caller: &Caller, domain: Option<&str>, code: &str) -> Result<i64> {
        caller.require(Scope::Admin)?;
        self.links.ids_of(domain, &[code]).await?.pop().flatten().ok_or_else(unknown)
    }
}

fn clipped(url: &str) -> &str {
    &url[..url.floor_char_boundary(NOTED_BYTES)]
}
