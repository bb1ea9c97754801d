//! A link, as the services hold it and as callers see it.

mod access;
pub mod fields;
pub mod query;
pub mod routing;
pub mod rule;

use serde::{Deserialize, Serialize, Serializer};
use utoipa::ToSchema;

use self::{
    routing::{Choice, QR_MARK, Routing},
    rule::{DescribedVisitor, Visitor},
};
use super::{
    account::UserId,
    named::named_enum,
    site::{Site, base_url::BaseUrl},
    time::Time,
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Link {
    pub id: i64,
    /// Empty for the default domain.
    pub domain: String,
    pub code: String,
    /// Whether somebody typed the code, which then also matches in any letter case.
    pub typed: bool,
    pub url: String,
    pub owner: Option<UserId>,
    pub created_at: Time,
    pub title: Option<String>,
    /// Sorted.
    pub tags: Vec<String>,
    /// Earlier codes, which still redirect. Sorted.
    pub aliases: Vec<String>,
    pub shared: bool,
    pub disabled: bool,
    /// Disabled after a report. Only an administrator can enable it again.
    pub banned: bool,
    pub starts_at: Option<Time>,
    pub expires_at: Option<Time>,
    pub max_clicks: Option<i64>,
    /// Visits let through under `max_clicks`. Unlike `clicks`, it is counted before the redirect.
    pub used_clicks: i64,
    pub password_hash: Option<String>,
    pub routing: Routing,
    /// People, not bots.
    pub clicks: i64,
    #[serde(skip)]
    pub bot_clicks: i64,
}

named_enum! {
    /// Whether a link redirects now.
    State {
        Active = "active",
        Scheduled = "scheduled",
        Ended = "ended",
        Disabled = "disabled",
    }
}

impl Link {
    pub fn state(&self, now: Time) -> State {
        if self.disabled {
            State::Disabled
        } else if self.expires_at.is_some_and(|end| end <= now) || self.is_used_up() {
            State::Ended
        } else if self.starts_at.is_some_and(|start| now < start) {
            State::Scheduled
        } else {
            State::Active
        }
    }

    fn is_used_up(&self) -> bool {
        self.max_clicks.is_some_and(|max| self.used_clicks >= max)
    }

    /// Whether only a visitor who gets through may learn the target.
    pub fn is_guarded(&self) -> bool {
        self.password_hash.is_some() || self.max_clicks.is_some()
    }

    /// Whether what a visitor gets depends on who they are or when they come.
    pub fn is_conditional(&self) -> bool {
        let timed = self.starts_at.is_some() || self.expires_at.is_some();
        self.disabled || timed || self.is_guarded() || self.routing.varies()
    }

    /// Whether a visit needs anything but a 302 to `url`.
    pub fn is_special(&self) -> bool {
        self.is_conditional() || self.routing != Routing::default()
    }

    /// Whether this link may stand in for another with the same target.
    pub fn is_reusable(&self) -> bool {
        !self.typed && !self.is_special()
    }

    pub fn target(&self, choice: Choice) -> &str {
        match choice {
            Choice::Target => &self.url,
            Choice::Rule(position) => &self.routing.rules[position].url,
            Choice::Split(position) => &self.routing.splits[position].url,
        }
    }

    /// Why and where a described visitor would land: one URL, or any arm of the split.
    pub fn landing(&self, visitor: &DescribedVisitor) -> (Choice, Vec<String>) {
        let choice = self.routing.choose(visitor, || 0);
        let targets = match choice {
            Choice::Split(_) => self.routing.splits.iter().map(|split| &*split.url).collect(),
            _ => vec![self.target(choice)],
        };
        let forwarded = |target| self.routing.forward(target, "", visitor.query()).into_owned();
        (choice, targets.into_iter().map(forwarded).collect())
    }

    /// Where a visitor can land while the link is active. Splits take the place of `url`.
    pub fn destinations(&self) -> Vec<&str> {
        let own = self.routing.splits.is_empty().then_some(&self.url);
        let others = self.routing.splits.iter().map(|split| &split.url);
        let all =
            own.into_iter().chain(others).chain(self.routing.rules.iter().map(|rule| &rule.url));
        let mut seen = std::collections::HashSet::new();
        all.map(String::as_str).filter(|url| seen.insert(*url)).collect()
    }

    /// Every URL that the link names.
    pub fn targets(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.url)
            .chain(self.routing.rules.iter().map(|rule| &rule.url))
            .chain(self.routing.splits.iter().map(|split| &split.url))
            .chain(&self.routing.fallback_url)
    }

    pub fn short_url(&self, base: &BaseUrl) -> String {
        base.short_url(&self.domain, &self.code)
    }

    /// What the link's QR code holds.
    pub fn qr_url(&self, base: &BaseUrl) -> String {
        format!("{}?{QR_MARK}", self.short_url(base))
    }

    pub fn view(self, site: &Site) -> LinkView {
        LinkView {
            short_url: self.short_url(&site.base_url),
            state: self.state(Time::now()),
            id: self.id,
            code: self.code,
            url: self.url,
            domain: (!self.domain.is_empty()).then_some(self.domain),
            created_at: self.created_at,
            clicks: self.clicks,
            title: self.title,
            tags: self.tags,
            aliases: self.aliases,
            shared: self.shared,
            disabled: self.disabled,
            starts_at: self.starts_at,
            expires_at: self.expires_at,
            max_clicks: self.max_clicks,
            has_password: self.password_hash.is_some(),
            routing: self.routing,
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
    pub created_at: Time,
    /// Clicks by people, not bots.
    pub clicks: i64,
    pub state: State,
    pub title: Option<String>,
    pub tags: Vec<String>,
    /// Earlier codes, which still redirect.
    pub aliases: Vec<String>,
    pub shared: bool,
    pub disabled: bool,
    pub starts_at: Option<Time>,
    pub expires_at: Option<Time>,
    pub max_clicks: Option<i64>,
    pub has_password: bool,
    #[serde(flatten)]
    pub routing: Routing,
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

/// Writes an ID as a JSON string.
pub fn as_string<S: Serializer>(id: &i64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(id)
}

/// One entry of a link's history.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Edit {
    pub at: Time,
    /// The user or key that made the edit.
    pub editor: String,
    pub changes: Vec<FieldChange>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct FieldChange {
    pub field: String,
    pub from: serde_json::Value,
    pub to: serde_json::Value,
}
