//! Reads a running Kutt. It keeps no single visits, so its links bring only their totals.

use serde::Deserialize;

use super::{
    ForeignDomain,
    api::Api,
    listing::{Listing, Object, text},
};
use crate::{Kind, Result};

/// The most that Kutt gives.
const PAGE_SIZE: &str = "50";

/// A link that is deleted meanwhile pulls the later ones forward, so pages overlap by this many.
const OVERLAP: usize = 5;

const KEYS: [&str; 2] = ["domain", "address"];
const READ: [&str; 9] = [
    "address",
    "banned",
    "created_at",
    "description",
    "domain",
    "expire_in",
    "password",
    "target",
    "visit_count",
];

#[derive(Deserialize)]
struct Page {
    total: u64,
    data: Vec<Object>,
}

#[derive(Deserialize)]
struct User {
    #[serde(default)]
    domains: Vec<Object>,
}

pub(super) struct Kutt {
    pub api: Api,
    /// An administrator's key reads everybody's links, and any other its own user's.
    pub is_admin: bool,
}

impl Kutt {
    pub async fn connect(address: &str, key: &str) -> Result<Self> {
        let mut kutt = Self { api: Api::new(address, "api", key)?, is_admin: true };
        match kutt.page("links", 0).await {
            Ok(_) => {}
            // Kutt before version 3 takes the path for a link's.
            Err(error) if matches!(error.kind, Kind::Forbidden | Kind::NotFound) => {
                kutt.is_admin = false
            }
            Err(error) => return Err(error),
        }
        Ok(kutt)
    }

    async fn page(&self, things: &str, skip: usize) -> Result<Page> {
        let path = ["api", "v2", things, "admin"];
        let query = [("limit", PAGE_SIZE), ("skip", &skip.to_string())];
        self.api.get(&path[..if self.is_admin { 4 } else { 3 }], &query).await
    }

    pub async fn domains(&self) -> Result<Vec<ForeignDomain>> {
        let mut domains = Vec::new();
        if self.is_admin {
            while let Page { total, data } = self.page("domains", domains.len()).await?
                && !data.is_empty()
                && (domains.len() as u64) < total
            {
                domains.extend(data);
            }
        } else {
            match self.api.get::<User>(&["api", "v2", "users"], &[]).await {
                Err(error) if error.kind == Kind::NotFound => {}
                user => domains = user?.domains,
            }
        }
        // Kutt also keeps a row for each target's host that was banned.
        domains.retain(|domain| domain.get("banned").is_none_or(|it| it != true && it != 1));
        let read = |domain: &Object| {
            // A domain without a home page is given Kutt's own host as one.
            let home = Some(text(domain, "homepage").trim_start_matches("//"));
            let own = super::host_of(&self.api.base);
            let home = home.filter(|it| !it.is_empty() && !it.eq_ignore_ascii_case(own));
            let home = home.map(String::from);
            let host = text(domain, "address").into();
            ForeignDomain { host, is_default: false, root_url: home.clone(), not_found_url: home }
        };
        Ok(domains.iter().map(read).collect())
    }

    /// The newest come first, so links that are made meanwhile are left to the next run.
    pub async fn links(&self, listing: &mut Listing, on_page: impl Fn(&Listing)) -> Result<()> {
        let mut skip = 0;
        loop {
            let Page { total, data } = self.page("links", skip).await?;
            listing.total = if skip == 0 { total } else { listing.total.min(total) };
            let (is_last, before) =
                (data.is_empty() || (skip + data.len()) as u64 >= total, listing.count());
            skip += data.len().saturating_sub(OVERLAP).max(1);
            for mut link in data {
                link.retain(|key, _| READ.contains(&&**key));
                if text(&link, "domain").is_empty() {
                    link.insert("domain".into(), super::host_of(&self.api.base).into());
                }
                listing.add(&link, KEYS)?;
            }
            on_page(listing);
            // A server that ignores `skip` would be asked for ever.
            if is_last || (listing.count() == before && skip as u64 > 2 * listing.total) {
                return Ok(());
            }
        }
    }
}
