//! Turns visits into the batches that are stored: sorts them by link, and works out every field.

use std::{collections::BTreeMap, hash::Hasher, net::IpAddr};

use foldhash::HashMap;
use siphasher::sip::SipHasher13;

use super::{
    inputs::{Input, TextInput},
    places,
    state::TakenVisits,
    visits::Pending,
};
use crate::{
    clicks::{
        blocks::{AGENT, BOT, KIND, MARK, PAGE, Row, Table, mark_text},
        service::Clicks,
    },
    model::click::{
        campaign::Campaign,
        client::printable,
        dimension::{Channel, DIMENSIONS, Origin},
        referrer::Referrer,
    },
    store::{BatchId, Block, BlockHead, ClickBatch, LinkTotal, Parts, Stage},
};

/// A batch ends early once its distinct texts have this many bytes.
const MAX_TEXT_BYTES: usize = 1 << 20;

/// The batches of one set of visits are numbered in this many low bits.
const BATCH_BITS: u32 = 20;

pub type Salts = BTreeMap<i64, [u8; 16]>;

impl Clicks {
    /// Makes the batches one at a time, so that they take little memory beside the visits.
    pub(super) fn batches<'a>(
        &'a self,
        taken: &'a TakenVisits,
        salts: &'a Salts,
    ) -> impl Iterator<Item = ClickBatch> + 'a {
        let visits = &*taken.visits;
        let mut order = Vec::from_iter(0..visits.clicks.len() as u32);
        order.sort_by_cached_key(|&position| visits.clicks[position as usize].link_id);
        let mut order = order.into_iter().peekable();
        let mut texts = visits.texts().map(TextInput::new);
        let mut has_rest = !visits.undetailed.is_empty() || visits.miss_count > 0;

        (taken.id.number << BATCH_BITS..).map_while(move |number| {
            let (mut clicks, mut arrivals, mut text_bytes) = (Vec::new(), Vec::new(), 0);
            while clicks.len() < taken.batch_size
                && text_bytes < MAX_TEXT_BYTES
                && let Some(arrival) = order.next()
            {
                let click = visits.clicks[arrival as usize];
                arrivals.push((click.at, arrival));
                let positions = texts.iter_mut().zip(click.texts());
                text_bytes +=
                    positions.map(|(texts, position)| texts.push(position)).sum::<usize>();
                clicks.push(click);
            }
            if clicks.is_empty() && !has_rest {
                return None;
            }
            let inputs = texts.each_mut().map(TextInput::finish_batch);
            let id = BatchId { number, ..taken.id };
            let mut batch = self.batch(id, &clicks, &ranks(&arrivals), inputs, salts);
            if has_rest && order.peek().is_none() {
                has_rest = false;
                add_undetailed(&mut batch.totals, &visits.undetailed);
                batch.misses = visits.misses.values().cloned().collect();
                batch.miss_count = visits.miss_count;
            }
            Some(batch)
        })
    }

    fn batch(
        &self,
        id: BatchId,
        clicks: &[Pending],
        click_ids: &[i64],
        [agents, referrers, destinations, campaigns, named_places]: [Input<&[u8]>; 5],
        salts: &Salts,
    ) -> ClickBatch {
        let clients = agents.map(|agent| self.clients.classify(agent));
        let agents = agents.map(|agent| printable(agent));
        let referrers = referrers.map(|referrer| Referrer::parse(referrer));
        let destinations = destinations.map(|url| printable(url));
        let campaigns = campaigns.map(|query| Campaign::of_query(query));
        let countries = places::countries(&self.geo, clicks);
        let places = places::places(&self.geo, clicks, &countries, &named_places);
        let languages = Input::from_iter(clicks.iter().map(|click| click.language));
        let channels = Input {
            distinct: vec![Channel::Link, Channel::Qr],
            positions: clicks.iter().map(|click| click.qr.into()).collect(),
        };
        let is_bot = |position: usize| clients.of(position).bot && !clicks[position].confirmed;
        let kinds = Input {
            distinct: vec![None, Some(BOT)],
            positions: (0..clicks.len()).map(|position| is_bot(position).into()).collect(),
        };

        let table = &mut Table::default();
        kinds.fill(table, KIND, |kind| kind.map(String::from));
        agents.fill(table, AGENT, Clone::clone);
        referrers.fill(table, PAGE, |referrer| referrer.as_ref().map(Referrer::page));
        for dimension in DIMENSIONS {
            let field = dimension.number;
            let named = |value: Option<String>| value.filter(|it| dimension.absent != Some(it));
            match dimension.origin {
                Origin::Client(of) => clients.fill(table, field, |&it| named(of(it))),
                Origin::Referrer(of) => referrers.fill(table, field, |it| named(of(it.as_ref()?))),
                Origin::Destination(of) => {
                    destinations.fill(table, field, |it| named(of(it.as_ref()?)))
                }
                Origin::Country(of) => countries.fill(table, field, |&it| named(of(it?))),
                Origin::Place(of) => places.fill(table, field, |it| named(of(it))),
                Origin::Spoken(of) => languages.fill(table, field, |&it| named(of(it?))),
                Origin::Channel(of) => channels.fill(table, field, |&it| named(of(it))),
                Origin::Campaign(at) => campaigns.fill(table, field, |it| named(it.value(at))),
                Origin::GroupsOf(..) => {}
            }
        }

        let agent_hashes = agents.map(|agent| agent_hash(agent.as_deref().unwrap_or_default()));
        let mut totals: Vec<LinkTotal> = Vec::new();
        for (position, click) in clicks.iter().enumerate() {
            let (link, at, is_bot) = (click.link_id, click.at, is_bot(position));
            let hash = || visitor_hash(&salts[&at.day()], click, *agent_hashes.of(position));
            let visitor = if is_bot { 0 } else { hash() };
            table.rows.push(Row { link, visitor, at, id: click_ids[position] });
            if let Some(mark) = click.mark {
                table.set(MARK, position, &mark_text(mark));
            }
            if totals.last().is_none_or(|total| total.link_id != link) {
                totals.push(LinkTotal { link_id: link, ..LinkTotal::default() });
            }
            let last = totals.len() - 1;
            totals[last].clicks += i64::from(!is_bot);
            totals[last].bots += i64::from(is_bot);
        }
        let mut blocks = table.pack(Stage::Open, self.limits, |_| true);
        blocks.extend(Vec::from_iter(blocks.iter().map(for_the_log)));
        ClickBatch { id, size: clicks.len(), blocks, totals, misses: Vec::new(), miss_count: 0 }
    }
}

/// How many of the others are less than each. As IDs, these put the oldest click first in the feed.
fn ranks(values: &[impl Ord + Copy]) -> Vec<i64> {
    let mut sorted = Vec::from_iter(values.iter().copied().zip(0_u32..));
    sorted.sort_unstable();
    let mut ranks = vec![0; values.len()];
    for (rank, (_, position)) in (0..).zip(sorted) {
        ranks[position as usize] = rank;
    }
    ranks
}

/// The same block, without anything of its visitors.
fn for_the_log(block: &Block) -> Block {
    let Block { head, parts } = block.clone();
    let head = BlockHead { stage: Stage::Log, low_visitor: 0, high_visitor: 0, ..head };
    Block { head, parts: Parts { visitors: None, ..parts } }
}

fn add_undetailed(totals: &mut Vec<LinkTotal>, undetailed: &HashMap<i64, i64>) {
    let sorted = totals.len();
    for (&link_id, &count) in undetailed {
        match totals[..sorted].binary_search_by_key(&link_id, |total| total.link_id) {
            Ok(at) => {
                (totals[at].clicks, totals[at].undetailed) = (totals[at].clicks + count, count)
            }
            Err(_) => totals.push(LinkTotal { link_id, clicks: count, bots: 0, undetailed: count }),
        }
    }
}

fn agent_hash(agent: &str) -> u64 {
    SipHasher13::new().hash(agent.as_bytes())
}

/// The same on every node, for one visitor of one link on one day, and never zero.
fn visitor_hash(salt: &[u8; 16], click: &Pending, agent_hash: u64) -> i64 {
    let mut hasher = SipHasher13::new_with_key(salt);
    hasher.write(&click.link_id.to_le_bytes());
    hasher.write(&agent_hash.to_le_bytes());
    match click.address {
        IpAddr::V4(address) => hasher.write(&address.octets()),
        IpAddr::V6(address) => hasher.write(&address.octets()),
    }
    hasher.finish().max(1).cast_signed()
}
