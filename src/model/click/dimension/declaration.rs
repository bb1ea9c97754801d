//! What is declared of a dimension, and what follows from that.

use super::{Channel, DIMENSIONS};
use crate::{
    Result,
    model::click::{Country, Spoken, client::Client, place::Place, referrer::Referrer},
};

#[derive(Debug)]
pub struct Dimension {
    /// Tags its values in storage, so it never changes and is never used again. The first is 3.
    pub number: u8,
    /// Its filter, flag, CSV section and field in a single click, and the message that is its title.
    pub name: &'static str,
    /// Its breakdown in the API.
    pub plural: &'static str,
    pub filter_help: &'static str,
    pub origin: Origin,
    pub values: Values,
    /// What breakdowns and filters call no value. Without it, such clicks are left out of the breakdown.
    pub absent: Option<&'static str>,
    pub shown: Shown,
    pub in_single_clicks: bool,
}

/// The part of a visit that a value comes from. The function runs away from the redirect, and once
/// for each distinct input.
#[derive(Clone, Copy, Debug)]
pub enum Origin {
    Client(fn(Client) -> Option<String>),
    Referrer(fn(&Referrer) -> Option<String>),
    Destination(fn(&str) -> Option<String>),
    Country(fn(Country) -> Option<String>),
    Place(fn(&Place) -> Option<String>),
    Spoken(fn(Spoken) -> Option<String>),
    Channel(fn(Channel) -> Option<String>),
    /// The value at this position of the [campaign](crate::model::click::campaign::Campaign).
    Campaign(usize),
    /// Groups the values of the dimension with this number. It is not stored but worked out when it is
    /// read, so it applies to old clicks too.
    GroupsOf(u8, fn(&str) -> &str),
}

/// What a filter accepts. Each function turns what was typed into the value as it is stored.
#[derive(Clone, Copy, Debug)]
pub enum Values {
    Text(fn(&str) -> Result<String>),
    OneOf(fn(&str) -> Result<String>, fn() -> Vec<&'static str>),
}

/// How a page shows a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    /// As it is, except for these values, which each have a message.
    Words(&'static [(&'static str, &'static str)]),
    Country,
    /// With its country's code at the end.
    Place,
    Language,
    Url,
}

impl Dimension {
    pub fn named(name: &str) -> Option<&'static Self> {
        DIMENSIONS.iter().find(|dimension| dimension.name == name)
    }

    /// The number under which its values, or those that it groups, are stored.
    pub fn field(&self) -> u8 {
        if let Origin::GroupsOf(number, _) = self.origin { number } else { self.number }
    }

    /// The value that a text in its [field](Dimension::field) stands for. Empty is no value.
    pub fn value<'a>(&self, stored: &'a str) -> &'a str {
        if let Origin::GroupsOf(_, group) = self.origin { group(stored) } else { stored }
    }

    /// Whether its values are parts of a link's targets.
    pub fn tells_target(&self) -> bool {
        matches!(self.origin, Origin::Destination(_) | Origin::Campaign(_))
    }

    /// The stored value that a filter's text stands for, which is empty for no value.
    pub fn parse(&self, text: &str) -> Result<String> {
        let (Values::Text(parse) | Values::OneOf(parse, _)) = self.values;
        match self.absent.is_some_and(|absent| absent.eq_ignore_ascii_case(text)) {
            true => Ok(String::new()),
            false => parse(text).map_err(|error| error.at(self.name)),
        }
    }

    /// Every name that its breakdown can have, if there are only a few.
    pub fn choices(&self) -> Option<Vec<&'static str>> {
        let Values::OneOf(_, names) = self.values else { return None };
        Some(names().into_iter().chain(self.absent).collect())
    }
}
