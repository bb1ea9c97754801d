//! Turns the clicks in a buffer into the rows and rollups that are stored.

use std::{collections::BTreeMap, hash::Hasher, net::IpAddr};

use foldhash::HashMap;
use siphasher::sip::SipHasher13;

use super::{
    buffer::{Buffer, Pending},
    rollup::{self, Entry, SPAN},
};
use crate::{
    geo::Geo,
    model::click::{Click, Country, Facet, Facets},
    store::ClickBatch,
};

/// What the positions in a buffer stand for.
pub(super) struct Meanings {
    /// Label, classification, and a hash that is the same on every node.
    pub agents: Vec<(u32, Facets, i64)>,
    /// The labels of the page and of its host.
    pub referrers: Vec<(u32, u32)>,
    pub destinations: Vec<u32>,
    pub salts: BTreeMap<i64, [u8; 16]>,
}

/// Sorts the clicks by link, and cuts them into batches of `size` with their rollups.
pub(super) fn pack(
    buffer: &Buffer,
    meanings: &Meanings,
    geo: &Geo,
    size: usize,
) -> Vec<ClickBatch> {
    let mut order: Vec<_> = buffer.clicks.iter().map(|click| click.link_id).zip(0_u32..).collect();
    order.sort_unstable();
    let mut countries = HashMap::default();
    let mut locate = |address| *countries.entry(address).or_insert_with(|| geo.country(address));
    let batch = |order: &[(i64, u32)]| {
        let mut clicks = Vec::with_capacity(order.len());
        let mut days = BTreeMap::<i64, Vec<Entry>>::new();
        for &(_, position) in order {
            let pending = &buffer.clicks[position as usize];
            let country =
                pending.country.or_else(|| geo.is_on().then(|| locate(pending.address))?);
            let (click, entry) = complete(pending, country, meanings);
            days.entry(click.at.day()).or_default().push(entry);
            clicks.push(click);
        }
        let rollups = days.into_iter().flat_map(|(day, entries)| rollup::pack_day(day, entries));
        ClickBatch { clicks, rollups: rollups.collect(), ..ClickBatch::default() }
    };
    let mut batches: Vec<_> = order.chunks(size).map(batch).collect();

    let mut last = batches.pop().unwrap_or_default();
    last.undetailed = buffer.undetailed.iter().map(|(&id, &count)| (id, count)).collect();
    last.undetailed.sort_unstable();
    last.misses = buffer.misses.values().cloned().collect();
    last.miss_count = buffer.miss_count;
    batches.push(last);
    batches
}

fn complete(pending: &Pending, country: Option<Country>, meanings: &Meanings) -> (Click, Entry) {
    let Pending { link_id, at, address, .. } = *pending;
    let (agent, client, agent_hash) = meanings.agents[pending.agent as usize];
    let (referrer, host) = meanings.referrers[pending.referrer as usize];
    let destination = meanings.destinations[pending.destination as usize];
    let facets = client
        .with(Facet::BOT, (client.is_bot() && !pending.confirmed).into())
        .with(Facet::QR, pending.qr.into())
        .with(Facet::COUNTRY, country.map_or(0, Country::number))
        .with(Facet::REFERRER, host);

    let mut visitor = SipHasher13::new_with_key(&meanings.salts[&at.day()]);
    visitor.write(&link_id.to_le_bytes());
    visitor.write(&agent_hash.to_le_bytes());
    match address {
        IpAddr::V4(address) => visitor.write(&address.octets()),
        IpAddr::V6(address) => visitor.write(&address.octets()),
    }
    let entry = Entry {
        link_id,
        visitor: if facets.is_bot() { 0 } else { visitor.finish().max(1) },
        time: at.0.rem_euclid(SPAN) as u32,
        first: false,
        facets,
        destination,
    };
    (Click { link_id, at, facets, agent, referrer, destination }, entry)
}
