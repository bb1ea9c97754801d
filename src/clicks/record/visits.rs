//! Visits as they wait to be stored. Adding one is all the work that a redirect does for statistics.

use std::{
    net::{IpAddr, Ipv4Addr},
    num::NonZeroU32,
};

use foldhash::HashMap;

use super::clients::Clients;
use crate::{
    model::{
        click::{
            Country, Spoken,
            campaign::Campaign,
            client::{clip, printable, without_query},
            referrer::Referrer,
        },
        time::Time,
    },
    store::Miss,
};

/// With more clicks or bytes than this, a buffer is full. That takes a database outage or a flood.
const MAX_CLICKS: usize = 500_000;
const MAX_BYTES: usize = 40 << 20;

/// What a distinct text costs beyond its bytes.
const TEXT_OVERHEAD: usize = 64;

/// Distinct unknown codes kept between two writes. Requests for others are only counted.
const MAX_MISSES: usize = 200;
const MAX_MISSED_CODE_CHARS: usize = 200;

/// A request that was redirected. The address is used for the visitor hash and the place, and is
/// never stored.
#[derive(Clone, Copy, Debug)]
pub struct Visit<'a> {
    pub at: Time,
    pub address: IpAddr,
    pub user_agent: &'a [u8],
    pub referrer: &'a [u8],
    /// As a trusted proxy named it.
    pub country: Option<Country>,
    pub region: &'a [u8],
    pub city: &'a [u8],
    pub language: Option<Spoken>,
    /// Of the URL that the visitor was sent to.
    pub campaign: Campaign<'a>,
    /// If the visitor was given a token, the number in it that tells this click from others.
    pub mark: Option<NonZeroU32>,
    pub qr: bool,
    /// The visitor sent a form, and so is a person whatever the user agent says.
    pub confirmed: bool,
}

impl Visit<'_> {
    /// A visit of which only the time is known.
    pub fn at(at: Time) -> Self {
        Self {
            at,
            address: Ipv4Addr::UNSPECIFIED.into(),
            user_agent: b"",
            referrer: b"",
            country: None,
            region: b"",
            city: b"",
            language: None,
            campaign: Campaign::default(),
            mark: None,
            qr: false,
            confirmed: false,
        }
    }
}

/// A visit whose texts are positions in [`DistinctTexts`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Pending {
    pub link_id: i64,
    pub at: Time,
    pub address: IpAddr,
    pub agent: u32,
    pub referrer: u32,
    pub destination: u32,
    pub campaign: u32,
    pub place: u32,
    pub mark: Option<NonZeroU32>,
    pub country: Option<Country>,
    pub language: Option<Spoken>,
    pub qr: bool,
    pub confirmed: bool,
}

impl Pending {
    /// Its positions in each of [`Visits::texts`].
    pub fn texts(&self) -> [u32; 5] {
        [self.agent, self.referrer, self.destination, self.campaign, self.place]
    }
}

/// Texts numbered from one. Zero is the empty text.
#[derive(Debug, Default)]
pub(super) struct DistinctTexts {
    positions: HashMap<Box<[u8]>, u32>,
    bytes: usize,
}

impl DistinctTexts {
    fn position(&mut self, text: &[u8]) -> u32 {
        if text.is_empty() {
            return 0;
        }
        self.positions.get(text).copied().unwrap_or_else(|| {
            let position = self.positions.len() as u32 + 1;
            self.bytes += text.len() + TEXT_OVERHEAD;
            self.positions.insert(text.into(), position);
            position
        })
    }

    /// The texts by position.
    pub fn list(&self) -> Vec<&[u8]> {
        let mut list = vec![&[][..]; self.positions.len() + 1];
        for (text, &position) in &self.positions {
            list[position as usize] = text;
        }
        list
    }
}

/// Visits to be stored together. Each distinct text is kept once.
#[derive(Debug, Default)]
pub struct Visits {
    pub(super) clicks: Vec<Pending>,
    pub(super) agents: DistinctTexts,
    pub(super) referrers: DistinctTexts,
    pub(super) destinations: DistinctTexts,
    pub(super) campaigns: DistinctTexts,
    /// A region and a city, on two lines.
    pub(super) places: DistinctTexts,
    /// Where a text is put together, so that one which is known costs no allocation.
    pub(super) scratch: Vec<u8>,
    /// People per link, for the clicks that did not fit.
    pub(super) undetailed: HashMap<i64, i64>,
    pub(super) misses: HashMap<(String, String), Miss>,
    pub(super) miss_count: i64,
    /// The bytes of earlier visits that are not stored yet, and so leave these less room.
    pub(super) bytes_ahead: usize,
}

impl Visits {
    /// Adds a click. `destination` is empty unless the link has rules or splits.
    pub fn push(&mut self, link_id: i64, destination: &str, visit: &Visit<'_>) {
        let Visit { at, address, country, region, city, language, mark, qr, confirmed, .. } =
            *visit;
        self.scratch.clear();
        visit.campaign.write(&mut self.scratch);
        let campaign = self.campaigns.position(&self.scratch);
        self.scratch.clear();
        if !region.is_empty() || !city.is_empty() {
            [clip(region), b"\n", clip(city)]
                .iter()
                .for_each(|it| self.scratch.extend_from_slice(it));
        }
        self.clicks.push(Pending {
            link_id,
            at,
            address,
            agent: self.agents.position(clip(visit.user_agent)),
            referrer: self.referrers.position(without_query(visit.referrer)),
            destination: self.destinations.position(destination.as_bytes()),
            campaign,
            place: self.places.position(&self.scratch),
            mark,
            country,
            language,
            qr,
            confirmed,
        });
    }

    pub(super) fn push_miss(
        &mut self,
        domain: &str,
        code: &str,
        visit: &Visit<'_>,
        clients: &Clients,
    ) {
        let code = code.chars().map(|c| if c.is_control() { '\u{fffd}' } else { c });
        let key = (domain.to_owned(), code.take(MAX_MISSED_CODE_CHARS).collect::<String>());
        self.miss_count += 1;
        if let Some(miss) = self.misses.get_mut(&key) {
            miss.count += 1;
        } else if self.misses.len() < MAX_MISSES {
            let miss = Miss {
                at: visit.at,
                domain: key.0.clone(),
                code: key.1.clone(),
                count: 1,
                bot: clients.classify(visit.user_agent).bot,
                agent: printable(clip(visit.user_agent)),
                referrer: Referrer::parse(without_query(visit.referrer)).map(|it| it.page()),
            };
            self.misses.insert(key, miss);
        }
    }

    /// Whether these take all the memory that waiting clicks may.
    pub fn is_full(&self) -> bool {
        self.clicks.len() >= MAX_CLICKS || self.bytes() + self.bytes_ahead >= MAX_BYTES
    }

    pub(super) fn is_empty(&self) -> bool {
        self.clicks.is_empty() && self.undetailed.is_empty() && self.miss_count == 0
    }

    /// How many clicks there are, with or without details.
    pub(super) fn count(&self) -> usize {
        self.clicks.len() + self.undetailed.values().sum::<i64>() as usize
    }

    pub(super) fn texts(&self) -> [&DistinctTexts; 5] {
        [&self.agents, &self.referrers, &self.destinations, &self.campaigns, &self.places]
    }

    pub(super) fn bytes(&self) -> usize {
        let texts: usize = self.texts().iter().map(|texts| texts.bytes).sum();
        self.clicks.len() * size_of::<Pending>() + texts
    }
}
