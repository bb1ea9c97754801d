//! An MMDB file in memory, in whichever layout its maker chose.

use std::net::IpAddr;

use maxminddb::{
    LookupResult,
    PathElement::{self, Index, Key},
    Reader,
};

use crate::{
    Error, Result,
    model::click::{Country, place::Place},
};

type Layout = &'static [PathElement<'static>];

/// Where a record has its country's code: at MaxMind and DB-IP, in IPinfo Lite, and in IPinfo's others.
const LAYOUTS: [Layout; 3] =
    [&[Key("country"), Key("iso_code")], &[Key("country_code")], &[Key("country")]];

/// Where a record has its region and its city: at MaxMind and DB-IP, and at IPinfo.
const PLACE_LAYOUTS: [[Layout; 2]; 2] = [
    [
        &[Key("subdivisions"), Index(0), Key("names"), Key("en")],
        &[Key("city"), Key("names"), Key("en")],
    ],
    [&[Key("region")], &[Key("city")]],
];

/// A file in which none of so many networks has a country is about something else.
const SAMPLE: usize = 10_000;

pub(super) struct Database {
    reader: Reader<Vec<u8>>,
    layout: Layout,
    place_layout: Option<[Layout; 2]>,
}

impl Database {
    pub fn new(bytes: Vec<u8>) -> Result<Self> {
        let reader = Reader::from_source(bytes).map_err(Error::operator)?;
        let networks = reader.networks(Default::default()).map_err(Error::operator)?;
        let fitting = |found| LAYOUTS.into_iter().find(|&it| country(&found, it).is_some());
        let layout = networks.take(SAMPLE).flatten().find_map(fitting);
        let layout = layout.ok_or_else(|| {
            Error::operator("it has no countries; use a country or city database")
        })?;
        let networks = reader.networks(Default::default()).map_err(Error::operator)?;
        let fitting = |found| PLACE_LAYOUTS.into_iter().find(|it| text(&found, it[1]).is_some());
        let place_layout = networks.take(SAMPLE).flatten().find_map(fitting);
        Ok(Self { reader, layout, place_layout })
    }

    /// What its maker calls it.
    pub fn kind(&self) -> &str {
        &self.reader.metadata().database_type
    }

    pub fn country(&self, address: IpAddr) -> Option<Country> {
        country(&self.reader.lookup(address).ok()?, self.layout)
    }

    pub fn has_cities(&self) -> bool {
        self.place_layout.is_some()
    }

    pub fn place(&self, address: IpAddr, within: Country) -> Option<Place> {
        let found = self.reader.lookup(address).ok()?;
        let [region, city] = self.place_layout?.map(|it| text(&found, it).unwrap_or_default());
        (country(&found, self.layout)? == within).then(|| Place::new(Some(within), region, city))
    }
}

fn text<'a>(found: &LookupResult<'a, Vec<u8>>, layout: Layout) -> Option<&'a str> {
    found.decode_path(layout).ok()?
}

fn country(found: &LookupResult<'_, Vec<u8>>, layout: Layout) -> Option<Country> {
    Country::from_letters(text(found, layout)?.as_bytes())
}
