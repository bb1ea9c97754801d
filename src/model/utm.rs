//! The UTM parameters of a target, as people edit them, and the presets that a team keeps.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    click::campaign::{Campaign, NAMES},
    slug::encode_component,
    target::{split_target, with_pairs},
    text,
};
use crate::{Error, Kind, Result, msg};

const MAX_VALUE_CHARS: usize = 200;

/// Decoded values. One that is left out stays as it is in a target, and an empty one is taken out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Utm {
    pub utm_source: Option<String>,
    pub utm_medium: Option<String>,
    pub utm_campaign: Option<String>,
    pub utm_content: Option<String>,
    pub utm_term: Option<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct UtmPreset {
    pub name: String,
    pub values: Utm,
}

impl Utm {
    /// Asks for the value of each of the [`NAMES`].
    pub fn from_fn(value_of: impl FnMut(&'static str) -> Option<String>) -> Self {
        Self::from_values(NAMES.map(value_of))
    }

    pub fn of_target(target: &str) -> Self {
        let campaign = Campaign::of(target.as_bytes());
        Self::from_values(std::array::from_fn(|position| campaign.value(position)))
    }

    fn from_values(values: [Option<String>; 5]) -> Self {
        let [utm_source, utm_medium, utm_campaign, utm_content, utm_term] = values;
        Self { utm_source, utm_medium, utm_campaign, utm_content, utm_term }
    }

    /// The parameters that have a value, by name.
    pub fn given(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let Self { utm_source, utm_medium, utm_campaign, utm_content, utm_term } = self;
        let values = [utm_source, utm_medium, utm_campaign, utm_content, utm_term];
        NAMES.into_iter().zip(values).filter_map(|(name, value)| Some((name, value.as_deref()?)))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.given().find(|it| it.0 == name).map(|it| it.1)
    }

    /// These values, and those of `preset` for the rest.
    pub fn or(&self, preset: &Self) -> Self {
        Self::from_fn(|name| self.get(name).or(preset.get(name)).map(String::from))
    }

    /// The values as a preset keeps them: trimmed, none empty, and at least one.
    pub fn checked(&self) -> Result<Self> {
        let filled = Self::from_fn(|name| {
            self.get(name).map(str::trim).filter(|it| !it.is_empty()).map(String::from)
        });
        filled
            .given()
            .try_for_each(|(name, it)| text::line(name, it, MAX_VALUE_CHARS).map(drop))?;
        if filled == Self::default() {
            return Err(Error::new(Kind::Invalid, msg!("utm-preset-empty")));
        }
        Ok(filled)
    }

    /// Sets the values in a target's query. Every other byte stays.
    pub fn apply(&self, target: &str) -> String {
        let target = target.trim();
        let pair =
            |(name, value): (&str, &str)| format!("{name}={}", encode_component(value.trim()));
        let pairs = Vec::from_iter(self.given().map(pair));
        if pairs.is_empty() || target.is_empty() {
            return target.into();
        }
        let edited = with_pairs(target, &pairs);
        let (base, query, fragment) = split_target(&edited);
        let is_emptied = |pair: &&str| pair.ends_with('=') && pairs.iter().any(|it| it == pair);
        let kept = Vec::from_iter(query[1..].split('&').filter(|pair| !is_emptied(pair)));
        [base, if kept.is_empty() { "" } else { "?" }, &kept.join("&"), fragment].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_given_parameters_change() {
        for (target, source, expected) in [
            ("a.example", Some("a&b c"), "a.example?utm_source=a%26b%20c"),
            (
                "a.example?x=%2f&utm_source=old&y#top",
                Some("new"),
                "a.example?x=%2f&utm_source=new&y#top",
            ),
            ("a.example?utm_source=1&x=&utm%5Fsource=2", Some(""), "a.example?x="),
            ("a.example/?utm_source=1#top", Some(" "), "a.example/#top"),
            ("a.example?utm_source=a+b&&", None, "a.example?utm_source=a+b&&"),
            ("", Some("news"), ""),
        ] {
            let utm = Utm { utm_source: source.map(String::from), ..Utm::default() };
            assert_eq!(utm.apply(target), expected);
        }
    }
}
