//! Rules and splits, which send some visitors to another target.

use std::net::IpAddr;

use ipnet::IpNet;
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use crate::{
    Error, Result,
    model::{
        click::{
            Country,
            client::{Browser, Client, Device, System},
        },
        language, text,
        time::Time,
    },
    msg,
};

pub const MAX_RULES: usize = 100;
pub const MAX_SPLITS: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub when: Conditions,
    pub url: String,
}

/// One arm of an A/B split. It gets `weight` parts of the visitors whom no rule matched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Split {
    pub url: String,
    #[schema(minimum = 1, maximum = 65535)]
    pub weight: u16,
}

/// What a visitor must match. Every condition that is given must hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Conditions {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<Device>,
    /// The operating system.
    #[serde(alias = "os", skip_serializing_if = "Option::is_none")]
    pub system: Option<System>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub browser: Option<Browser>,
    /// The visitor's most preferred language. `es` also matches `es-MX`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub country: Option<Country>,
    /// `name=value`, or `name` for any value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    /// An address or a CIDR range.
    #[serde(default, deserialize_with = "network", skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, example = "192.0.2.0/24")]
    pub network: Option<IpNet>,
    /// From this time on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Time>,
}

/// What rules can ask about a visit. A real request answers lazily, since few rules ask everything.
pub trait Visitor {
    fn client(&self) -> Client;
    /// The most preferred language.
    fn language(&self) -> Option<&str>;
    fn country(&self) -> Option<Country>;
    /// The raw query string.
    fn query(&self) -> &str;
    fn address(&self) -> Option<IpAddr>;
    fn time(&self) -> Time;
}

impl Conditions {
    /// Checks what the types do not. `field` names the rule, as in `rules[2].when`.
    pub fn check(&self, field: &str) -> Result<()> {
        if *self == Self::default() {
            return Err(Error::invalid(field, msg!("rule-empty")));
        }
        if self.language.as_deref().is_some_and(|tag| !language::is_tag(tag)) {
            return Err(Error::invalid(&format!("{field}.language"), msg!("language-invalid")));
        }
        if let Some(query) = &self.query {
            let field = format!("{field}.query");
            if text::line(&field, query, 512)? != query || query.starts_with(['=', '?']) {
                return Err(Error::invalid(&field, msg!("rule-query")));
            }
        }
        if self.after.zip(self.before).is_some_and(|(after, before)| after >= before) {
            return Err(Error::invalid(&format!("{field}.before"), msg!("ends-before-start")));
        }
        Ok(())
    }

    pub fn hold_for(&self, visitor: &impl Visitor) -> bool {
        let speaks = |range| visitor.language().is_some_and(|tag| language::is_within(tag, range));
        self.after.is_none_or(|after| visitor.time() >= after)
            && self.before.is_none_or(|before| visitor.time() < before)
            && self.device.is_none_or(|device| device == visitor.client().device)
            && self.system.is_none_or(|system| system == visitor.client().system)
            && self.browser.is_none_or(|browser| browser == visitor.client().browser)
            && self.network.is_none_or(|net| visitor.address().is_some_and(|ip| net.contains(&ip)))
            && self.language.as_deref().is_none_or(speaks)
            && self.query.as_deref().is_none_or(|wanted| has_parameter(visitor.query(), wanted))
            && self.country.is_none_or(|country| visitor.country() == Some(country))
    }
}

fn has_parameter(query: &str, wanted: &str) -> bool {
    let (name, value) = wanted.split_once('=').map_or((wanted, None), |(n, v)| (n, Some(v)));
    url::form_urlencoded::parse(query.as_bytes())
        .any(|pair| pair.0 == name && value.is_none_or(|value| pair.1 == value))
}

/// Reads a CIDR range, or one address as the range that holds only itself.
pub fn parse_network(text: &str) -> Result<IpNet> {
    let text = text.trim();
    let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
    network.map_err(|_| Error::new(crate::Kind::Invalid, msg!("network-invalid")))
}

fn network<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<IpNet>, D::Error> {
    let text = Option::<String>::deserialize(deserializer)?;
    text.as_deref().map(parse_network).transpose().map_err(serde::de::Error::custom)
}
