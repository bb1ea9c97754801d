//! The dimensions that clicks are broken down and filtered by. Storage, the API and its description,
//! CSV, the command line and the page all follow from [`DIMENSIONS`].

mod declaration;

pub use self::declaration::{Dimension, Origin, Shown, Values};
use super::{
    campaign::tidy,
    client::{Browser, Device, System},
    country::Country,
    referrer::plain_host,
    source,
    spoken::Spoken,
};
use crate::model::named::named_enum;

/// Values that are too many to name are summed up under this one, so that a breakdown still adds up.
pub const OTHERS: &str = "(others)";

const REFERRER: u8 = 3;

/// In the order in which they are shown. Clicks from before a dimension was added have no value in it.
pub const DIMENSIONS: &[Dimension] = &[
    Dimension {
        number: 10,
        name: "source",
        plural: "sources",
        filter_help: "Only clicks from this site or app, such as `Google`, or `direct`",
        origin: Origin::GroupsOf(REFERRER, source::of_host),
        values: Values::Text(|name| Ok(source::parse(name))),
        absent: Some("direct"),
        shown: Shown::Words(&[("direct", "referrer-direct")]),
        in_single_clicks: true,
    },
    Dimension {
        number: REFERRER,
        name: "referrer",
        plural: "referrers",
        filter_help: "Only clicks from this host, or `direct`",
        origin: Origin::Referrer(|referrer| Some(referrer.host())),
        values: Values::Text(|host| Ok(plain_host(host))),
        absent: Some("direct"),
        shown: Shown::Words(&[("direct", "referrer-direct")]),
        // A single click shows the whole page under this name.
        in_single_clicks: false,
    },
    Dimension {
        number: 4,
        name: "country",
        plural: "countries",
        filter_help: "Only clicks from this country, or `unknown`",
        origin: Origin::Country(|country| Some(country.to_string())),
        values: Values::Text(|code| Ok(code.parse::<Country>()?.to_string())),
        absent: Some("unknown"),
        shown: Shown::Country,
        in_single_clicks: true,
    },
    Dimension {
        number: 11,
        name: "region",
        plural: "regions",
        filter_help: "Only clicks from this region, such as `Bavaria, DE`, or `unknown`",
        origin: Origin::Place(|place| place.region.clone()),
        values: Values::Text(|name| Ok(name.to_owned())),
        absent: Some("unknown"),
        shown: Shown::Place,
        in_single_clicks: true,
    },
    Dimension {
        number: 12,
        name: "city",
        plural: "cities",
        filter_help: "Only clicks from this city, such as `Munich, Bavaria, DE`, or `unknown`",
        origin: Origin::Place(|place| place.city.clone()),
        values: Values::Text(|name| Ok(name.to_owned())),
        absent: Some("unknown"),
        shown: Shown::Place,
        in_single_clicks: true,
    },
    Dimension {
        number: 13,
        name: "language",
        plural: "languages",
        filter_help: "Only clicks from browsers that prefer this language, or `unknown`",
        origin: Origin::Spoken(|language| Some(language.to_string())),
        values: Values::Text(|tag| Ok(Spoken::parse(tag)?.to_string())),
        absent: Some("unknown"),
        shown: Shown::Language,
        in_single_clicks: true,
    },
    Dimension {
        number: 5,
        name: "browser",
        plural: "browsers",
        filter_help: "Only clicks from this browser",
        origin: Origin::Client(|client| Some(client.browser.to_string())),
        values: one_of!(Browser),
        absent: None,
        shown: Shown::Words(&[]),
        in_single_clicks: true,
    },
    Dimension {
        number: 6,
        name: "system",
        plural: "systems",
        filter_help: "Only clicks from this operating system",
        origin: Origin::Client(|client| Some(client.system.to_string())),
        values: one_of!(System),
        absent: None,
        shown: Shown::Words(&[]),
        in_single_clicks: true,
    },
    Dimension {
        number: 7,
        name: "device",
        plural: "devices",
        filter_help: "Only clicks from this kind of device",
        origin: Origin::Client(|client| Some(client.device.to_string())),
        values: one_of!(Device),
        absent: None,
        shown: Shown::Words(&[
            ("desktop", "device-desktop"),
            ("mobile", "device-mobile"),
            ("tablet", "device-tablet"),
            ("other", "device-other"),
        ]),
        in_single_clicks: true,
    },
    CHANNEL,
    DESTINATION,
    utm!(14, 0, "utm_source"),
    utm!(15, 1, "utm_medium"),
    utm!(16, 2, "utm_campaign"),
    utm!(17, 3, "utm_content"),
    utm!(18, 4, "utm_term"),
];

/// Has a name of its own, because the arms of a split are read from it.
pub const DESTINATION: Dimension = Dimension {
    number: 9,
    name: "destination",
    plural: "destinations",
    filter_help: "Only clicks that a link's rules or splits sent to this URL",
    origin: Origin::Destination(|url| Some(url.to_owned())),
    values: Values::Text(|url| Ok(url.to_owned())),
    absent: None,
    shown: Shown::Url,
    in_single_clicks: true,
};

/// A UTM parameter: its number, its position in a campaign, and its name.
macro_rules! utm {
    ($number:literal, $position:literal, $name:literal) => {
        Dimension {
            number: $number,
            name: $name,
            plural: concat!($name, "s"),
            filter_help: concat!(
                "Only clicks that were sent on with this `",
                $name,
                "`, or `(none)`"
            ),
            origin: Origin::Campaign($position),
            values: Values::Text(|value| Ok(tidy(value))),
            absent: Some("(none)"),
            shown: Shown::Words(&[("(none)", "value-none")]),
            in_single_clicks: true,
        }
    };
}
use utm;

/// Has a name of its own, because `qr` and `qr_clicks` are read from it.
pub const CHANNEL: Dimension = Dimension {
    number: 8,
    name: "channel",
    plural: "channels",
    filter_help: "Only clicks on the link itself, or on its QR code",
    origin: Origin::Channel(|channel| Some(channel.to_string())),
    values: one_of!(Channel),
    absent: None,
    shown: Shown::Words(&[("link", "channel-link"), ("qr", "channel-qr")]),
    in_single_clicks: true,
};

named_enum! {
    /// How a visitor came by the link.
    Channel {
        Link = "link",
        Qr = "qr",
    }
}

/// The names of an enum that `named_enum!` declared.
macro_rules! one_of {
    ($type:ty) => {
        Values::OneOf(
            |text| Ok(text.parse::<$type>()?.to_string()),
            || <$type>::ALL.iter().map(|it| it.name()).collect(),
        )
    };
}
use one_of;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_dimensions_share_a_number_or_a_name() {
        for (position, a) in DIMENSIONS.iter().enumerate() {
            assert!(a.number >= 3, "{}", a.name);
            for b in &DIMENSIONS[..position] {
                assert!(
                    a.number != b.number && a.name != b.name && a.plural != b.plural,
                    "{}",
                    a.name
                );
            }
        }
    }
}
