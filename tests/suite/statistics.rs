//! Every statistic equals a plain count over the clicks, however they arrived and were merged.

mod asking;
mod breakdowns;
mod comparing;
mod conversions;
mod pages;
mod shares;

pub use self::asking::rows;
use std::collections::{BTreeMap, HashSet};

use futures_util::FutureExt;
use jiff::{Timestamp, tz::TimeZone};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};
use snowlink::{
    clicks::Visit,
    model::time::{DAY, HOUR, MINUTE, Time},
};

use crate::{
    clicks::SMALL_BLOCKS,
    support::{BROWSER, Client, TestServer, eventually},
};

/// A user agent, with its browser, system and device. The last is a bot.
const AGENTS: [[&str; 4]; 3] = [
    [BROWSER, "Chrome", "Windows", "desktop"],
    [
        "Mozilla/5.0 (Android 15; Mobile; rv:146.0) Gecko/146.0 Firefox/146.0",
        "Firefox",
        "Android",
        "mobile",
    ],
    ["curl/8.5.0", "Other", "Other", "other"],
];

/// Whole, half and three-quarter hours; clocks that change by an hour, by half, and at midnight.
const ZONES: [&str; 7] = [
    "UTC",
    "Asia/Kolkata",
    "Asia/Kathmandu",
    "Europe/Berlin",
    "America/St_Johns",
    "Australia/Lord_Howe",
    "America/Santiago",
];

const LINKS: usize = 24;

/// The span of the clicks. It is in the future, so that the server's own clock seals no day, and
/// holds the clock changes of March and April 2032 and the end of two spans.
const START: Time = Time(1_962_489_600_000);
const DAYS: i64 = 30;

#[derive(Clone)]
struct Click {
    link: usize,
    at: Time,
    agent: usize,
    address: u8,
    first: bool,
    /// By the name of its filter.
    facets: BTreeMap<&'static str, &'static str>,
}

fn random_clicks(random: &mut StdRng) -> Vec<Click> {
    let mut click = |_| {
        // Many fall on, or just before, the edge of a quarter hour or of a day.
        let grain = *[1, 15 * MINUTE, DAY].choose(random).unwrap();
        let at = START
            .plus(random.random_range(1..DAYS * DAY / grain) * grain - random.random_range(0..2));
        let agent = random.random_range(0..AGENTS.len());
        let facets = [
            ("referrer", *["direct", "a.example", "b.example"].choose(random).unwrap()),
            ("country", *["unknown", "DE", "JP"].choose(random).unwrap()),
            ("channel", *["link", "link", "qr"].choose(random).unwrap()),
            ("browser", AGENTS[agent][1]),
            ("system", AGENTS[agent][2]),
            ("device", AGENTS[agent][3]),
        ];
        let link = random.random_range(0..LINKS).min(random.random_range(0..LINKS));
        Click {
            link,
            at,
            agent,
            address: random.random_range(0..3),
            first: false,
            facets: facets.into(),
        }
    };
    let mut clicks: Vec<_> = (0..4000).map(&mut click).collect();
    clicks.sort_by_key(|click| click.at);
    // Of one visitor's clicks in the same millisecond, neither would be the first.
    let (mut moments, mut visitors) = (HashSet::new(), HashSet::new());
    clicks.retain(|it| moments.insert((it.link, it.at, it.agent, it.address)));
    for it in &mut clicks {
        it.first = visitors.insert((it.link, it.at.day(), it.agent, it.address));
    }
    clicks
}

fn record(node: &TestServer, link_id: i64, click: &Click) {
    let referrer = format!("https://{}/page", click.facets["referrer"]);
    let visit = Visit {
        address: [192, 0, 2, click.address].into(),
        user_agent: AGENTS[click.agent][0].as_bytes(),
        referrer: if click.facets["referrer"] == "direct" { b"" } else { referrer.as_bytes() },
        country: click.facets["country"].parse().ok(),
        qr: click.facets["channel"] == "qr",
        ..Visit::at(click.at)
    };
    node.app.clicks.record(link_id, "", &visit);
}

fn totals(clicks: &[&Click]) -> [usize; 3] {
    let people = || clicks.iter().filter(|click| click.agent != 2);
    [
        people().count(),
        people().filter(|click| click.first).count(),
        clicks.len() - people().count(),
    ]
}

fn reported(value: &Value) -> [usize; 3] {
    ["clicks", "visitors", "bot_clicks"].map(|name| value[name].as_u64().unwrap() as usize)
}

fn time(value: &Value) -> Time {
    value.as_str().unwrap().parse().unwrap()
}

/// Asks one random question, and compares the whole answer with a plain count.
async fn check(random: &mut StdRng, clicks: &[Click], admin: &Client, member: &Client) {
    let one = random.random_range(0..LINKS);
    type Covers<'a> = &'a dyn Fn(usize) -> bool;
    let scopes: [(_, String, Covers); 5] = [
        (admin, "stats?".into(), &|_| true),
        (admin, "stats?tag=third".into(), &|link| link % 3 == 0),
        (admin, "stats?domain=go.example".into(), &|link| link % 4 == 1),
        (member, "stats?".into(), &|link| link % 2 == 0),
        (
            admin,
            format!("links/l{one}/stats?domain={}", if one % 4 == 1 { "go.example" } else { "" }),
            &|link| link == one,
        ),
    ];
    let (client, mut query, in_scope) = scopes.choose(random).cloned().unwrap();
    let (zone_name, interval) = (
        ZONES.choose(random).unwrap(),
        *["hour", "day", "day", "week", "month"].choose(random).unwrap(),
    );
    let zone = TimeZone::get(zone_name).unwrap();
    let clock = |time: Time| zone.to_datetime(Timestamp::from_millisecond(time.0).unwrap());
    let mut ends = [(); 2].map(|()| clicks.choose(random).unwrap().at);
    ends.sort_unstable();
    let by_date = random.random_bool(0.5);
    let [from, to] = [ends[0], ends[1].plus(1)];
    let in_range = |at: Time| match by_date {
        true => (clock(from).date()..=clock(to).date()).contains(&clock(at).date()),
        false => (from..to).contains(&at),
    };
    let [from, to] =
        [from, to].map(|it| if by_date { clock(it).date().to_string() } else { it.to_string() });
    query += &format!("&tz={zone_name}&interval={interval}&from={from}&to={to}");
    let filters: Vec<_> =
        clicks.choose(random).unwrap().facets.iter().filter(|_| random.random_bool(0.2)).collect();
    query.extend(filters.iter().map(|(name, value)| format!("&{name}={value}")));

    let stats = client.get(&format!("/api/v1/{query}")).await.expect(200).json();
    let matching = || {
        clicks.iter().filter(|it| {
            in_scope(it.link) && filters.iter().all(|(name, value)| it.facets[*name] == **value)
        })
    };
    let chosen: Vec<_> = matching().filter(|click| in_range(click.at)).collect();
    assert_eq!(reported(&stats), totals(&chosen), "{query}");

    // The same length of time just before, which for dates is the same number of days.
    let (start, end) = (time(&stats["from"]), time(&stats["to"]));
    let is_before =
        |at: Time| match clock(start).date().checked_sub(clock(end).date() - clock(start).date()) {
            Ok(first) if by_date => (first..clock(start).date()).contains(&clock(at).date()),
            _ => (start.plus(start.0 - end.0)..start).contains(&at),
        };
    assert_eq!(
        reported(&stats["previous"]),
        totals(&Vec::from_iter(matching().filter(|it| is_before(it.at)))),
        "{query}"
    );

    let point_of = |at: Time| match (interval, clock(at)) {
        ("hour", _) => String::new(),
        ("day", clock) => clock.date().to_string(),
        ("week", clock) => clock.strftime("%G-%V").to_string(),
        (_, clock) => clock.strftime("%Y-%m").to_string(),
    };
    let series = stats["series"].as_array().unwrap();
    for (position, point) in series.iter().enumerate() {
        let (start, next) =
            (time(&point["start"]), series.get(position + 1).map_or(end, |it| time(&it["start"])));
        let is_inside = |it: &&Click| match interval {
            "hour" => (start..next).contains(&it.at),
            _ => point_of(it.at) == point_of(start),
        };
        assert!(interval != "hour" || next.0 - start.0 <= HOUR, "{query}");
        assert_eq!(
            reported(point),
            totals(&Vec::from_iter(chosen.iter().copied().filter(is_inside))),
            "{query}: {point}"
        );
    }
    assert_eq!(
        series.iter().map(|point| reported(point)[0]).sum::<usize>(),
        totals(&chosen)[0],
        "{query}"
    );

    let people = || chosen.iter().filter(|click| click.agent != 2);
    for (facet, list) in [
        ("referrer", "referrers"),
        ("country", "countries"),
        ("channel", "channels"),
        ("browser", "browsers"),
        ("system", "systems"),
        ("device", "devices"),
    ] {
        let mut expected = BTreeMap::new();
        people().for_each(|click| *expected.entry(click.facets[facet]).or_insert(0) += 1);
        let entries = stats[list].as_array().unwrap().iter();
        let found =
            entries.map(|it| (it["name"].as_str().unwrap(), it["clicks"].as_i64().unwrap()));
        assert_eq!(BTreeMap::from_iter(found), expected, "{query}");
    }
    let mut by_link =
        Vec::from_iter((0..LINKS).map(|link| people().filter(|it| it.link == link).count()));
    for top in stats["links"].as_array().unwrap() {
        let most = *by_link.iter().max().unwrap();
        let count = std::mem::take(
            &mut by_link[top["code"].as_str().unwrap()[1..].parse::<usize>().unwrap()],
        );
        assert_eq!([count, most], [top["clicks"].as_u64().unwrap() as usize; 2], "{query}");
    }

    if query.starts_with("links/") {
        let (mut times, mut cursor) = (Vec::new(), Some(String::new()));
        while let Some(after) = cursor {
            let page = client
                .get(&format!(
                    "/api/v1/{}&limit=40&cursor={after}",
                    query.replace("/stats", "/clicks")
                ))
                .await
                .json();
            times.extend(page["clicks"].as_array().unwrap().iter().map(|click| time(&click["at"])));
            cursor = page["next_cursor"].as_str().map(String::from);
        }
        assert_eq!(times, Vec::from_iter(chosen.iter().rev().map(|click| click.at)), "{query}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn every_statistic_equals_a_plain_count() {
    compare_with_a_plain_count(&[]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn every_statistic_equals_a_plain_count_over_many_blocks() {
    compare_with_a_plain_count(SMALL_BLOCKS).await;
}

async fn compare_with_a_plain_count(flags: &[&str]) {
    let mut random = StdRng::seed_from_u64(5);
    let first = TestServer::with(flags).await;
    let nodes = [TestServer::on(first.database.clone(), flags).await, first];
    let admin = &nodes[0].admin;
    let member = &nodes[0].member("member").await;
    admin.add_domain("go.example").await;
    // Click IDs pass 2^32 on the way.
    nodes[0].database.sql("INSERT INTO counters VALUES ('clicks', 4294966000)").await;
    let mut ids = Vec::new();
    for link in 0..LINKS {
        let fields = json!({
            "url": "example.com", "slug": format!("l{link}"), "tags": (link % 3 == 0).then_some(["third"]),
            "domain": (link % 4 == 1).then_some("go.example"),
        });
        let made = [member, admin][link % 2].post("/api/v1/links", fields).await.expect(201).json();
        ids.push(made["id"].as_str().unwrap().parse().unwrap());
    }

    // Clicks arrive up to two days late, at either node, in small batches. Meanwhile both nodes seal
    // the days that are complete, at the same time, and are sometimes cut off halfway.
    let clicks = random_clicks(&mut random);
    let mut arrivals: Vec<_> =
        clicks.iter().map(|it| (it.at.plus(random.random_range(0..2 * DAY)), it)).collect();
    arrivals.sort_by_key(|arrival| arrival.0);
    for batch in arrivals.chunks(40) {
        let node = nodes.choose(&mut random).unwrap();
        batch.iter().for_each(|(_, click)| record(node, ids[click.link], click));
        node.flush().await;
        let compact = |node: usize| {
            nodes[node].app.clicks.compact(batch[0].0.plus(-3 * DAY)).map(Result::unwrap)
        };
        let cut_off =
            tokio::time::sleep(std::time::Duration::from_millis(random.random_range(0..20)));
        tokio::select! { _ = async { tokio::join!(compact(0), compact(1)) } => {}, () = cut_off => {} }
    }

    let count = async |from| nodes[0].database.count(from).await;
    assert!(count("click_blocks WHERE stage = 'open'").await > 0);
    for _ in 0..2 {
        for _ in 0..60 {
            check(&mut random, &clicks, admin, member).await;
        }
        eventually("every block is sealed and summed", async || {
            nodes[0].app.clicks.compact(START.plus(99 * DAY)).await.unwrap();
            let summed = "sums_id IN (SELECT id FROM click_sums WHERE is_final)";
            let left = format!("click_blocks WHERE stage <> 'log' AND NOT {summed}");
            nodes[0].database.count(&left).await == 0
        })
        .await;
    }
    let overlapping =
        "click_blocks a JOIN click_blocks b ON a.stage = 'sealed' AND b.stage = 'sealed'
        AND a.id <> b.id AND a.first_at / 1382400000 = b.first_at / 1382400000
        AND a.low_link < b.high_link AND b.low_link < a.high_link";
    assert_eq!(count(overlapping).await, 0, "the days of each span are merged");
    let listed = admin.get("/api/v1/links").await.json();
    let sum: u64 =
        listed["links"].as_array().unwrap().iter().map(|it| it["clicks"].as_u64().unwrap()).sum();
    assert_eq!(sum as usize, totals(&Vec::from_iter(&clicks))[0]);
}
