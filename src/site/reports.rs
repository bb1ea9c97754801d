//! Visitors' reports of abusive links, and what administrators decide about them.

use super::Administration;
use crate::{
    Error, Kind, Result,
    model::{
        account::{Caller, Scope},
        link::Link,
        text,
    },
    msg,
    store::AbuseReport,
};

const MAX_REASON_CHARS: usize = 1000;

/// How many reported links the queue shows at a time.
const QUEUE_LENGTH: usize = 100;

#[derive(Clone, Debug)]
pub struct ReportedLink {
    pub link: Link,
    pub reports: Vec<AbuseReport>,
}

impl Administration {
    /// Takes anybody's report of a short link, given whole or as its code.
    pub async fn report(&self, caller: &Caller, short_link: &str, reason: &str) -> Result<()> {
        if let Some(address) = caller.anonymous {
            self.links.limiter.check(address)?;
        }
        let short_link = text::line("link", short_link, 2048)?;
        let reason = text::prose("reason", reason, MAX_REASON_CHARS)?;
        let reason = reason.ok_or_else(|| Error::invalid("reason", msg!("required")))?;
        let (domain, code) = self.cache.site().locate(short_link);
        match self.links.behind_code(&domain, &code).await {
            Ok(link) => self.store.add_report(link.id, &reason).await,
            Err(error) if error.kind == Kind::Unavailable => Err(error),
            Err(error) => Err(Error::invalid("link", error.message)),
        }
    }

    /// The reported links, those that have waited longest first.
    pub async fn reported(&self, caller: &Caller) -> Result<Vec<ReportedLink>> {
        caller.require(Scope::Admin)?;
        let reports = self.store.reports(QUEUE_LENGTH).await?;
        let ids: Vec<_> = reports.iter().map(|report| report.link_id).collect();
        let with_reports = |link: Link| {
            let reports = reports.iter().filter(|report| report.link_id == link.id);
            ReportedLink { reports: reports.cloned().collect(), link }
        };
        Ok(self.store.links_in_order(&ids).await?.into_iter().map(with_reports).collect())
    }

    /// Takes a link off the queue, after disabling it beyond its owner's reach if `ban` is set.
    pub async fn close_reports(&self, caller: &Caller, link: &Link, ban: bool) -> Result<()> {
        caller.require(Scope::Admin)?;
        if ban {
            let ban = |link: &mut Link| {
                (link.disabled, link.banned) = (true, true);
                Ok(())
            };
            self.links.change(caller, link.id, None, ban).await?;
        }
        self.store.close_reports(link.id).await
    }
}
