//! Where a redirect leaves its click. This is all the work that a request does for statistics.

use std::net::IpAddr;

use foldhash::HashMap;

use super::{Clicks, labels};
use crate::{
    model::{
        click::{
            Country,
            client::{clip, without_query},
        },
        time::Time,
    },
    store::Miss,
};

/// Beyond either bound, clicks are only counted. That takes a database outage or a flood.
const MAX_CLICKS: usize = 500_000;
const MAX_TEXT_BYTES: usize = 24 << 20;

/// What an interned text costs beyond its bytes.
const TEXT_OVERHEAD: usize = 48;

/// Distinct unknown codes kept between two writes. Requests for others are only counted.
const MAX_MISSES: usize = 200;
const MAX_MISSED_CODE_CHARS: usize = 200;

/// A request that was redirected. The address is used for the visitor hash and the country, and is
/// never stored.
#[derive(Clone, Copy, Debug)]
pub struct Visit<'a> {
    pub at: Time,
    pub address: IpAddr,
    pub user_agent: &'a [u8],
    pub referrer: &'a [u8],
    /// As a trusted proxy named it.
    pub country: Option<Country>,
    pub qr: bool,
    /// The visitor sent a form, and so is a person whatever the user agent says.
    pub confirmed: bool,
}

/// A click whose texts are positions in the buffer's [`Texts`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Pending {
    pub link_id: i64,
    pub at: Time,
    pub address: IpAddr,
    pub agent: u32,
    pub referrer: u32,
    pub destination: u32,
    pub country: Option<Country>,
    pub qr: bool,
    pub confirmed: bool,
}

/// Distinct texts, numbered from one. Zero is the empty text.
#[derive(Debug, Default)]
pub(super) struct Texts {
    positions: HashMap<Box<[u8]>, u32>,
    bytes: usize,
}

impl Texts {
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

#[derive(Debug, Default)]
pub(super) struct Buffer {
    pub clicks: Vec<Pending>,
    pub agents: Texts,
    pub referrers: Texts,
    pub destinations: Texts,
    /// People per link, for the clicks that did not fit.
    pub undetailed: HashMap<i64, i64>,
    pub misses: HashMap<(String, String), Miss>,
    pub miss_count: i64,
}

impl Buffer {
    pub fn is_empty(&self) -> bool {
        self.clicks.is_empty() && self.undetailed.is_empty() && self.miss_count == 0
    }

    fn is_full(&self) -> bool {
        let text_bytes = self.agents.bytes + self.referrers.bytes + self.destinations.bytes;
        self.clicks.len() >= MAX_CLICKS || text_bytes >= MAX_TEXT_BYTES
    }
}

impl Clicks {
    /// Notes a click. `destination` is empty unless the link has rules or splits.
    pub fn record(&self, link_id: i64, destination: &str, visit: &Visit<'_>) {
        let Visit { at, address, country, qr, confirmed, .. } = *visit;
        let mut buffer = self.buffer.lock();
        if buffer.is_full() {
            if confirmed || !self.clients.classify(visit.user_agent).bot {
                *buffer.undetailed.entry(link_id).or_default() += 1;
            }
            self.metrics.clicks.undetailed.inc();
            return;
        }
        let agent = buffer.agents.position(clip(visit.user_agent));
        let referrer = buffer.referrers.position(without_query(visit.referrer));
        let destination = buffer.destinations.position(destination.as_bytes());
        let click =
            Pending { link_id, at, address, agent, referrer, destination, country, qr, confirmed };
        buffer.clicks.push(click);
    }

    /// Notes a request for a code that does not exist.
    pub fn record_miss(&self, domain: &str, code: &str, visit: &Visit<'_>) {
        let printable = code.chars().map(|c| if c.is_control() { '\u{fffd}' } else { c });
        let key = (domain.to_owned(), printable.take(MAX_MISSED_CODE_CHARS).collect::<String>());
        let mut buffer = self.buffer.lock();
        buffer.miss_count += 1;
        if let Some(miss) = buffer.misses.get_mut(&key) {
            miss.count += 1;
        } else if buffer.misses.len() < MAX_MISSES {
            let miss = Miss {
                at: visit.at,
                domain: key.0.clone(),
                code: key.1.clone(),
                count: 1,
                bot: self.clients.classify(visit.user_agent).bot,
                agent: labels::agent(clip(visit.user_agent)),
                referrer: labels::referrer(without_query(visit.referrer)).map(|(page, _)| page),
            };
            buffer.misses.insert(key, miss);
        }
    }
}
