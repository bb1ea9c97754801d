//! Where in its country a visitor is.

use super::{Country, campaign::tidy};

/// Each name is followed by those of the larger places, since many towns share one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// Such as `Bavaria, DE`.
    pub region: Option<String>,
    /// Such as `Munich, Bavaria, DE`.
    pub city: Option<String>,
}

impl Place {
    /// An empty name is an unknown one.
    pub fn new(country: Option<Country>, region: &str, city: &str) -> Self {
        let names =
            [tidy(city), tidy(region), country.map(|it| it.to_string()).unwrap_or_default()];
        let from = |first: usize| {
            let known = names[first..].iter().map(String::as_str).filter(|name| !name.is_empty());
            (!names[first].is_empty()).then(|| Vec::from_iter(known).join(", "))
        };
        Self { region: from(1), city: from(0) }
    }
}
