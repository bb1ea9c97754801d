//! A link, as the API and webhooks show it.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Link, State, metadata::Metadata, options::Options};
use crate::model::{json::as_string, site::Site, time::Time};

impl Link {
    pub fn view(self, site: &Site) -> LinkView {
        let (short_url, state) = (self.short_url(&site.base_url), self.state(&site.blocklist));
        let Self {
            id,
            domain,
            code,
            typed: _,
            url,
            owner: _,
            owner_name,
            created_at,
            title,
            tags,
            aliases,
            external_id,
            metadata,
            shared,
            team_edit,
            disabled,
            banned,
            anonymous: _,
            broken,
            broken_reason,
            starts_at,
            expires_at,
            max_clicks,
            used_clicks: _,
            password_hash,
            options,
            clicks,
            bot_clicks: _,
        } = self;
        LinkView {
            id,
            code,
            short_url,
            url,
            domain: (!domain.is_empty()).then_some(domain),
            owner: owner_name,
            created_at,
            clicks,
            state,
            title,
            tags,
            aliases,
            external_id,
            metadata,
            shared,
            team_edit,
            disabled,
            banned,
            broken,
            broken_reason,
            starts_at,
            expires_at,
            max_clicks,
            has_password: password_hash.is_some(),
            options,
        }
    }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Link)]
pub struct LinkView {
    /// A string, because IDs exceed 2^53.
    #[serde(serialize_with = "as_string")]
    #[schema(value_type = String, example = "27034072375234560")]
    pub id: i64,
    pub code: String,
    pub short_url: String,
    pub url: String,
    /// Null for the default domain.
    pub domain: Option<String>,
    /// A user's name. Null for a link made without a login, or with a key that has no user.
    pub owner: Option<String>,
    pub created_at: Time,
    /// Clicks by people, not bots.
    pub clicks: i64,
    pub state: State,
    pub title: Option<String>,
    pub tags: Vec<String>,
    /// Earlier codes, which still redirect.
    pub aliases: Vec<String>,
    pub external_id: Option<String>,
    pub metadata: Option<Metadata>,
    /// Whether every user may see it.
    pub shared: bool,
    /// Whether every member may edit it.
    pub team_edit: bool,
    pub disabled: bool,
    /// Whether an administrator disabled it, so that only one can enable or delete it.
    pub banned: bool,
    /// Whether the last two checks of its targets failed. It redirects all the same.
    pub broken: bool,
    /// Which target of a broken link failed, and how.
    pub broken_reason: Option<String>,
    pub starts_at: Option<Time>,
    pub expires_at: Option<Time>,
    pub max_clicks: Option<i64>,
    pub has_password: bool,
    #[serde(flatten)]
    pub options: Options,
}

/// A link. Of a reused one, a caller who may not read links gets only `code`, `short_url` and `url`.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(untagged)]
pub enum CreatedLink {
    Whole(Box<LinkView>),
    Brief(BriefLink),
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BriefLink {
    pub code: String,
    pub short_url: String,
    pub url: String,
}
