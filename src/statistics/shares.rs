//! Makes, lists and ends shared reports.

use rand::distr::{Alphanumeric, SampleString};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::service::Statistics;
use crate::{
    Error, Kind, Result, admission,
    model::{
        account::{Caller, Scope, UserId},
        json::as_string,
        time::{self, Time},
    },
    msg,
    store::Share,
};

const MAX_SHARES_PER_MAKER: usize = 1000;

/// An administrator's list ends here.
const MAX_LISTED: usize = 5000;
const BYTES_PER_SHARE: usize = 1024;

/// About 190 random bits.
pub(super) const TOKEN_CHARS: usize = 32;

/// Give either a `code` or a `tag`.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewShare {
    /// The code or short link to report on.
    pub code: Option<String>,
    /// Report on all links with this tag, later ones too.
    pub tag: Option<String>,
    /// The link's domain, or the only domain of the tag's links that counts.
    pub domain: Option<String>,
    /// When the report stops working; never by default.
    pub expires_at: Option<Time>,
    /// The time zone that its days are cut in; UTC by default.
    pub tz: Option<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Share)]
pub struct ShareView {
    #[serde(serialize_with = "as_string")]
    #[schema(value_type = String)]
    pub id: i64,
    /// Whoever has it can read the report.
    pub url: String,
    pub code: Option<String>,
    pub tag: Option<String>,
    pub domain: Option<String>,
    pub tz: String,
    pub created_by: String,
    pub created_at: Time,
    pub expires_at: Option<Time>,
}

impl Statistics {
    pub async fn share(&self, caller: &Caller, new: NewShare) -> Result<ShareView> {
        caller.require(Scope::Write)?;
        let domain = new.domain.as_deref();
        let (link_id, code, tag, domain) = match (&new.code, &new.tag) {
            (Some(code), None) => {
                let link =
                    self.links.named(caller, domain, code).await.map_err(|it| it.at("code"))?;
                (Some(link.id), Some(link.code), None, Some(link.domain))
            }
            (None, Some(tag)) => {
                let links = self.visible(caller, Some(tag), domain)?;
                (None, None, links.tag, links.domain)
            }
            _ => return Err(Error::invalid("code", msg!("share-subject"))),
        };
        if new.expires_at.is_some_and(|end| end <= Time::now()) {
            return Err(Error::invalid("expires_at", msg!("time-past")));
        }
        let zone = time::zone(new.tz.as_deref().unwrap_or("UTC"))?;
        let (user_id, key_id) = maker(caller);
        let share = Share {
            id: 0,
            token: Alphanumeric.sample_string(&mut rand::rng(), TOKEN_CHARS),
            link_id,
            code,
            tag,
            domain,
            zone: time::zone_name(&zone).into(),
            user_id,
            key_id,
            maker: caller.name.clone(),
            sees_all: caller.is_admin(),
            created_at: Time::now(),
            expires_at: new.expires_at,
        };
        let too_many =
            || Error::new(Kind::Conflict, msg!("share-limit", max = MAX_SHARES_PER_MAKER));
        let id = self.store.add_share(share.clone(), MAX_SHARES_PER_MAKER).await?;
        Ok(self.view(Share { id: id.ok_or_else(too_many)?, ..share }))
    }

    /// The caller's own, or everybody's for an administrator; the newest first.
    pub async fn shares(&self, caller: &Caller) -> Result<Vec<ShareView>> {
        caller.require(Scope::Read)?;
        let only = (!caller.is_admin()).then(|| maker(caller));
        let mut shares = self.store.shares(only, MAX_LISTED).await?;
        shares.retain(|share| is_within_reach(caller, share));
        admission::reserve(shares.len() * BYTES_PER_SHARE).await?;
        Ok(shares.into_iter().map(|share| self.view(share)).collect())
    }

    /// A share that the caller may end.
    pub async fn own_share(&self, caller: &Caller, id: i64) -> Result<ShareView> {
        caller.require(Scope::Write)?;
        let share = self.store.share(id).await?.filter(|share| is_within_reach(caller, share));
        Ok(self.view(share.ok_or_else(unknown)?))
    }

    pub async fn end_share(&self, caller: &Caller, id: i64) -> Result<()> {
        self.own_share(caller, id).await?;
        self.store.remove_share(id).await
    }

    fn view(&self, share: Share) -> ShareView {
        let Share { id, token, code, tag, domain, zone, maker, created_at, expires_at, .. } = share;
        let base = &self.cache.site().base_url;
        let url = format!("{}{}/-/shared/{token}", base.origin(), base.path());
        let domain = domain.filter(|name| !name.is_empty());
        ShareView {
            id,
            url,
            code,
            tag,
            domain,
            tz: zone,
            created_by: maker,
            created_at,
            expires_at,
        }
    }
}

/// A user's shares outlive their keys.
fn maker(caller: &Caller) -> (Option<UserId>, Option<i64>) {
    (caller.user, caller.key.filter(|_| caller.user.is_none()))
}

/// A lesser key of an administrator's must not learn an address that shows more than it may read.
fn is_within_reach(caller: &Caller, share: &Share) -> bool {
    let is_lesser_key = share.sees_all && caller.key.is_some();
    let is_own = maker(caller) == (share.user_id, share.key_id) && !is_lesser_key;
    let is_in_domain = caller.limits.domain.is_none() || caller.limits.domain == share.domain;
    (caller.is_admin() || is_own) && is_in_domain
}

pub(super) fn unknown() -> Error {
    Error::not_found(msg!("share-unknown"))
}
