//! An MMDB file in memory, in whichever layout its maker chose.

use std::net::IpAddr;

use maxminddb::{
    LookupResult,
    PathElement::{self, Key},
    Reader,
};

use crate::{Error, Result, model::click::Country};

type Layout = &'static [PathElement<'static>];

/// Where a record has its country's code: at MaxMind and DB-IP, in IPinfo Lite, and in IPinfo's others.
const LAYOUTS: [Layout; 3] =
    [&[Key("country"), Key("iso_code")], &[Key("country_code")], &[Key("country")]];

/// A file in which none of so many networks has a country is about something else.
const SAMPLE: usize = 10_000;

pub(super) struct Database {
    reader: Reader<Vec<u8>>,
    layout: Layout,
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
        Ok(Self { reader, layout })
    }

    /// What its maker calls it.
    pub fn kind(&self) -> &str {
        &self.reader.metadata().database_type
    }

    pub fn country(&self, address: IpAddr) -> Option<Country> {
        country(&self.reader.lookup(address).ok()?, self.layout)
    }
}

fn country(found: &LookupResult<'_, Vec<u8>>, layout: Layout) -> Option<Country> {
    Country::from_letters(found.decode_path::<&str>(layout).ok()??.as_bytes())
}
