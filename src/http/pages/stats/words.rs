//! How the statistics pages write values, shares and money.

use super::names;
use crate::{
    http::pages::Page,
    model::{
        click::{
            Country, Spoken,
            dimension::{Dimension, OTHERS, Shown},
        },
        conversion::Gains,
        link::Link,
        money::Money,
    },
    statistics::Arm,
};

/// A value as people read it.
#[derive(Default)]
pub struct Label {
    /// Empty unless it is a country, or a place in one.
    pub flag: String,
    pub text: String,
    /// The kind and the code by which a browser can name it in the page's language.
    pub code: Option<(&'static str, String)>,
}

impl From<String> for Label {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl Page {
    /// The label of a value of the filter with this name.
    pub fn value_label(&self, filter: &str, value: &str) -> Label {
        let Some(dimension) = Dimension::named(filter) else { return value.to_owned().into() };
        let label = match dimension.shown {
            _ if value == OTHERS => Some(self.t("value-others").into()),
            Shown::Words(words) => {
                let word = words.iter().find(|word| word.0.eq_ignore_ascii_case(value));
                word.map(|word| self.t(word.1).into())
            }
            _ if dimension.absent == Some(value) => Some(self.t("value-unknown").into()),
            Shown::Country => value.parse().ok().map(country_label),
            Shown::Place => value.rsplit_once(", ").and_then(|(place, code)| {
                Some(Label {
                    flag: names::flag(code.parse().ok()?),
                    text: place.into(),
                    code: None,
                })
            }),
            Shown::Language => Spoken::parse(value).ok().map(language_label),
            Shown::Url => Some(self.bare(value).to_owned().into()),
        };
        label.unwrap_or_else(|| value.to_owned().into())
    }

    /// A part of a whole in percent, which says neither none nor all unless it is so.
    pub fn share(&self, part: i64, whole: i64) -> String {
        match part as f64 * 100.0 / whole.max(1) as f64 {
            _ if part == 0 => "0%".into(),
            ..0.1 => "<0.1%".into(),
            share @ ..9.95 => format!("{share:.1}%"),
            99.5..100.0 => ">99%".into(),
            share => format!("{share:.0}%"),
        }
    }

    pub fn money(&self, money: &Money) -> String {
        let (whole, rest) = money.parts();
        format!("{}{rest}\u{a0}{}", self.number(whole), money.currency)
    }

    /// The sum in each currency.
    pub fn revenue(&self, gains: &Gains) -> Vec<String> {
        gains.revenue.iter().map(|money| self.money(money)).collect()
    }

    /// What names a link in a field that takes a code or a short link.
    pub fn link_reference(&self, link: &Link) -> String {
        if link.domain.is_empty() { link.code.clone() } else { link.short_url(&self.app.base_url) }
    }

    /// An arm's part of all the weights.
    pub fn weight_share(&self, arm: &Arm, arms: &[Arm]) -> String {
        self.share(arm.weight.into(), arms.iter().map(|it| i64::from(it.weight)).sum())
    }

    /// The low end of an arm's interval, its rate and the high end: in percent, and as places on a scale
    /// of 100 that holds the intervals of all `arms` with clicks.
    pub fn interval(&self, arm: &Arm, arms: &[Arm]) -> [(String, f64); 3] {
        let end = arms
            .iter()
            .filter(|it| it.tracked_clicks > 0)
            .map(|it| it.high)
            .fold(f64::EPSILON, f64::max);
        [arm.low, arm.rate, arm.high]
            .map(|it| (format!("{:.1}%", it * 100.0), (it / end * 100.0).round()))
    }
}

fn country_label(country: Country) -> Label {
    let code = country.to_string();
    let text = names::of_country(country).unwrap_or(&code).into();
    Label { flag: names::flag(country), text, code: Some(("region", code)) }
}

fn language_label(language: Spoken) -> Label {
    let code = language.to_string();
    let text = names::of_language(language).unwrap_or(&code).into();
    Label { flag: String::new(), text, code: Some(("language", code)) }
}
