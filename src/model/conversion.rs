//! What a click led to on the site that it went to: a sign-up or a sale, say.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    json::as_string,
    money::{Currency, Money},
    target::{split_target, with_pairs},
    text,
    time::{DAY, Time},
};
use crate::{Error, Result, msg};

/// The query parameter that takes a token to the site.
const TOKEN_PARAMETER: &str = "snl_click";

/// How long after its click a conversion may be reported.
pub const TOKEN_LIFE: i64 = 90 * DAY;

/// Thousands of these still add up to a number that JavaScript holds exactly.
const MAX_AMOUNT: i64 = 1_000_000_000_000;

/// What a token stands for. It names a click that may not be stored yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MarkedClick {
    pub link_id: i64,
    pub at: Time,
    /// Tells the click from the link's others at that time.
    pub mark: NonZeroU32,
}

/// A target with a token in its query, unless it leads to no site, as `mailto:` and `tel:` do.
pub fn with_token(target: &str, token: &str) -> Option<String> {
    let has_host = split_target(target).0.contains("://");
    has_host.then(|| with_pairs(target, &[format!("{TOKEN_PARAMETER}={token}")]))
}

/// What a site's server says has happened.
#[derive(Clone, Debug, Deserialize, ToSchema, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct ConversionReport {
    /// The value of `snl_click` that the visitor arrived with
    #[arg(allow_hyphen_values = true)]
    pub click: String,
    /// What happened, such as `signup` or `purchase`
    #[schema(max_length = 100)]
    pub name: String,
    /// In minor units, such as cents
    #[arg(long)]
    #[schema(minimum = 0, maximum = 1_000_000_000_000_i64)]
    pub amount: Option<i64>,
    /// The ISO 4217 code of the amount's currency
    #[arg(long)]
    pub currency: Option<String>,
    /// Your own name for it, such as an order number; a repeat counts once
    #[arg(long)]
    #[schema(max_length = 255)]
    pub external_id: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Conversion {
    #[serde(serialize_with = "as_string")]
    pub id: i64,
    #[serde(skip)]
    pub click: MarkedClick,
    /// When it was reported.
    pub at: Time,
    pub name: String,
    /// In minor units, such as cents.
    pub amount: Option<i64>,
    pub currency: Option<Currency>,
    pub external_id: Option<String>,
}

/// All that the reporter of a conversion is told, since its key may read nothing.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct Receipt {
    #[serde(serialize_with = "as_string")]
    #[schema(value_type = String)]
    pub id: i64,
    /// Whether its `external_id` was known already. The `id` is then that of the first report.
    pub repeated: bool,
}

/// A conversion with its click's link and time, as a webhook gets it.
#[derive(Clone, Debug, Serialize)]
pub struct ConversionView {
    #[serde(flatten)]
    pub conversion: Conversion,
    pub code: String,
    pub domain: Option<String>,
    /// The link's. The conversion has an `external_id` of its own.
    pub link_external_id: Option<String>,
    pub link_metadata: Option<super::link::metadata::Metadata>,
    pub clicked_at: Time,
}

impl ConversionReport {
    /// The conversion of this click, without an ID yet.
    pub fn check(&self, click: MarkedClick) -> Result<Conversion> {
        let currency = self.currency.as_deref().map(str::parse::<Currency>).transpose();
        let currency = currency.map_err(|error| error.at("currency"))?;
        if self.amount.is_some_and(|amount| !(0..=MAX_AMOUNT).contains(&amount)) {
            return Err(Error::invalid("amount", msg!("amount-invalid", max = MAX_AMOUNT)));
        }
        if self.amount.is_some() && currency.is_none() {
            return Err(Error::invalid("currency", msg!("currency-needed")));
        }
        let external_id = self.external_id.as_deref().map(|id| text::line("external_id", id, 255));
        Ok(Conversion {
            id: 0,
            click,
            at: Time::now(),
            name: text::line("name", &self.name, 100)?.into(),
            amount: self.amount,
            currency,
            external_id: external_id.transpose()?.map(String::from),
        })
    }
}

impl Conversion {
    pub fn money(&self) -> Option<Money> {
        Some(Money { currency: self.currency?, amount: self.amount? })
    }
}

/// What some clicks led to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct Gains {
    pub conversions: i64,
    /// A sum for each currency, in the order of their codes.
    pub revenue: Vec<Money>,
}

impl Gains {
    /// The revenue in one currency, which may be nothing.
    pub fn in_currency(&self, currency: Currency) -> Money {
        let found = self.revenue.iter().find(|money| money.currency == currency);
        found.copied().unwrap_or(Money { currency, amount: 0 })
    }

    /// What is left without a `part` of these gains.
    pub fn beyond(&self, part: &Self) -> Self {
        let left = |money: &Money| {
            let amount = money.amount - part.in_currency(money.currency).amount;
            (amount > 0).then_some(Money { amount, ..*money })
        };
        Self {
            conversions: (self.conversions - part.conversions).max(0),
            revenue: self.revenue.iter().filter_map(left).collect(),
        }
    }

    pub fn add(&mut self, conversions: i64, revenue: &[Money]) {
        self.conversions += conversions;
        for money in revenue {
            match self.revenue.binary_search_by_key(&money.currency, |it| it.currency) {
                Ok(at) => {
                    self.revenue[at].amount = self.revenue[at].amount.saturating_add(money.amount)
                }
                Err(at) => self.revenue.insert(at, *money),
            }
        }
    }
}
