//! A link, as the services hold it.

mod access;
pub mod card;
pub mod described;
pub mod external_id;
pub mod fields;
pub mod history;
pub mod idempotency;
pub mod metadata;
pub mod options;
pub mod query;
pub mod reading;
pub mod routing;
pub mod rule;
pub mod sharing;
pub mod shlink;
pub mod template;
pub mod view;

use serde::{Deserialize, Serialize};

use self::{
    metadata::Metadata,
    options::Options,
    routing::{Choice, QR_MARK},
    rule::Rule,
};
use super::{
    account::UserId,
    json::is_default,
    named::named_enum,
    site::{Blocklist, Site, base_url::BaseUrl},
    time::Time,
};

/// The most that a link's [weight](Link::weight) may grow to.
pub const MAX_LINK_BYTES: usize = 1 << 20;

/// A field that is searched or indexed stands here, and has a column. Any other is an [option](options).
/// Whatever must handle every field takes a link apart without `..`, so that a new one is not forgotten.
/// As JSON, which the outbox and receipts keep, it leaves out what most links lack.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Link {
    pub id: i64,
    /// Empty for the default domain.
    #[serde(skip_serializing_if = "is_default")]
    pub domain: String,
    pub code: String,
    /// Whether somebody typed the code, which then also matches in any letter case.
    #[serde(skip_serializing_if = "is_default")]
    pub typed: bool,
    pub url: String,
    #[serde(skip_serializing_if = "is_default")]
    pub owner: Option<UserId>,
    /// The owner's name, which is read with the link and not stored in it.
    #[serde(skip_serializing_if = "is_default")]
    pub owner_name: Option<String>,
    pub created_at: Time,
    #[serde(skip_serializing_if = "is_default")]
    pub title: Option<String>,
    /// Sorted.
    #[serde(skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
    /// Earlier codes, which still redirect. Sorted.
    #[serde(skip_serializing_if = "is_default")]
    pub aliases: Vec<String>,
    /// A program's own name for it.
    #[serde(skip_serializing_if = "is_default")]
    pub external_id: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub metadata: Option<Metadata>,
    /// Every user may see it.
    #[serde(skip_serializing_if = "is_default")]
    pub shared: bool,
    /// Every member may edit it. Such a link is also `shared`.
    #[serde(skip_serializing_if = "is_default")]
    pub team_edit: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub disabled: bool,
    /// Disabled by an administrator. Only one can enable it, delete it, or take its codes again.
    #[serde(skip_serializing_if = "is_default")]
    pub banned: bool,
    /// Made with neither login nor key, or before that was recorded.
    #[serde(skip)]
    pub anonymous: bool,
    /// Whether checks of its targets keep failing. Like the reason, it is read with the link and not
    /// stored in it.
    #[serde(skip_serializing_if = "is_default")]
    pub broken: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub broken_reason: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub starts_at: Option<Time>,
    #[serde(skip_serializing_if = "is_default")]
    pub expires_at: Option<Time>,
    #[serde(skip_serializing_if = "is_default")]
    pub max_clicks: Option<i64>,
    /// Visits let through under `max_clicks`. Unlike `clicks`, it is counted before the redirect.
    #[serde(skip_serializing_if = "is_default")]
    pub used_clicks: i64,
    #[serde(skip_serializing_if = "is_default")]
    pub password_hash: Option<String>,
    #[serde(rename = "routing", skip_serializing_if = "is_default")]
    pub options: Options,
    /// People, not bots.
    #[serde(skip_serializing_if = "is_default")]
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
        Blocked = "blocked",
    }
}

impl Link {
    pub fn state(&self, blocklist: &Blocklist) -> State {
        if self.is_stopped_by(blocklist) { State::Blocked } else { self.own_state(Time::now()) }
    }

    pub fn is_stopped_by(&self, blocklist: &Blocklist) -> bool {
        self.targets().any(|url| blocklist.stops(url))
    }

    /// The state that the link's own fields give it, whatever the blocklist says.
    pub fn own_state(&self, now: Time) -> State {
        if self.disabled {
            State::Disabled
        } else if self.has_expired(now) || self.is_used_up() {
            State::Ended
        } else if self.starts_at.is_some_and(|start| now < start) {
            State::Scheduled
        } else {
            State::Active
        }
    }

    pub fn has_expired(&self, now: Time) -> bool {
        self.expires_at.is_some_and(|end| end <= now)
    }

    fn is_used_up(&self) -> bool {
        self.max_clicks.is_some_and(|max| self.used_clicks >= max)
    }

    /// Whether only a visitor who gets through may learn the target.
    pub fn is_guarded(&self) -> bool {
        self.password_hash.is_some() || self.max_clicks.is_some()
    }

    /// Whether a visitor may have to send a form before they are redirected.
    pub fn has_gate(&self) -> bool {
        self.is_guarded() || self.options.confirm
    }

    /// Whether what a visitor gets depends on who they are or when they come.
    pub fn is_conditional(&self) -> bool {
        let timed = self.starts_at.is_some() || self.expires_at.is_some();
        self.disabled || timed || self.has_gate() || self.options.varies()
    }

    /// Whether a visit needs anything but a 302 to `url`.
    pub fn is_special(&self) -> bool {
        self.is_conditional() || self.options != Options::default()
    }

    /// Whether this link may stand in for another with the same target.
    pub fn is_reusable(&self) -> bool {
        !self.typed && !self.is_special() && self.external_id.is_none() && self.metadata.is_none()
    }

    pub fn target(&self, choice: Choice) -> &str {
        match choice {
            Choice::Target => &self.url,
            Choice::Rule(position) => &self.options.rules[position].url,
            Choice::Split(position) => &self.options.splits[position].url,
        }
    }

    /// Where visitors go whom no rule matches: to each arm of the split, or else to the target.
    pub fn destinations(&self) -> Vec<&str> {
        match &self.options.splits[..] {
            [] => vec![&self.url],
            arms => arms.iter().map(|arm| &*arm.url).collect(),
        }
    }

    /// Every URL that the link names.
    pub fn targets(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.url)
            .chain(self.options.rules.iter().map(|rule| &rule.url))
            .chain(self.options.splits.iter().map(|split| &split.url))
            .chain(&self.options.fallback_url)
    }

    /// Whether any target is on this server, and so could be a short link.
    pub fn leads_to(&self, site: &Site) -> bool {
        self.targets().any(|url| site.address_of(url).is_some())
    }

    /// The name of the field that holds one of the [targets](Link::targets).
    pub fn field_of_target(&self, position: usize) -> String {
        let (rules, splits) = (self.options.rules.len(), self.options.splits.len());
        match position.checked_sub(1) {
            None => "url".into(),
            Some(at) if at < rules => format!("rules[{at}].url"),
            Some(at) if at < rules + splits => format!("splits[{}].url", at - rules),
            Some(_) => "fallback_url".into(),
        }
    }

    /// About how many bytes of memory the link takes.
    pub fn weight(&self) -> usize {
        let conditions =
            self.options.rules.iter().flat_map(|rule| [&rule.when.query, &rule.when.language]);
        let texts = [&self.domain, &self.code]
            .into_iter()
            .chain(self.targets())
            .chain(&self.tags)
            .chain(&self.aliases)
            .chain(self.options.card.iter().flat_map(card::Card::texts));
        let texts = texts.chain(
            conditions.chain([&self.title, &self.password_hash, &self.owner_name]).flatten(),
        );
        let texts: usize = texts.map(|text| size_of::<String>() + text.len()).sum();
        let kept = [self.external_id.as_deref(), self.metadata.as_ref().map(Metadata::as_str)];
        let texts = texts + kept.into_iter().flatten().map(str::len).sum::<usize>();
        size_of::<Self>() + self.options.rules.len() * size_of::<Rule>() + texts
    }

    pub fn short_url(&self, base: &BaseUrl) -> String {
        base.short_url(&self.domain, &self.code)
    }

    /// What the link's QR code holds.
    pub fn qr_url(&self, base: &BaseUrl) -> String {
        format!("{}?{QR_MARK}", self.short_url(base))
    }
}
