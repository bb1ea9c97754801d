//! Request rates, as shares of nginx's redirect rate in the same run.

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::SliceRandom};
use serde_json::json;
use snowlink::model::link::fields::LinkFields;

use crate::{
    Options,
    data::{self, ACTIVE_LINKS, Data, Stored},
    https::Https,
    median,
    nginx::Nginx,
    server::{Server, busy_seconds, check_answers, free_address},
    wrk::{Requests, browser_headers, usual_headers},
};

pub const CONNECTIONS: u32 = 64;

pub struct Scenario {
    pub name: &'static str,
    traffic: Traffic,
    flags: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Traffic {
    Spread,
    /// Spread, over TLS 1.3.
    Encrypted,
    Hot,
    Skewed,
    /// Many user agents, referrers and client addresses.
    Varied,
    /// A new connection for each request.
    Connections,
    /// Targets of 2,000 bytes.
    Long,
    /// Five rules on each of 100 links, none of which matches. The yardstick is not nginx, but the
    /// same server with 100 plain links.
    Rules,
    Unknown,
    /// One link with a click limit that is never reached.
    Limited,
    Creates,
    /// With an idempotency key and an external ID.
    KeyedCreates,
}

/// With this flag, the server also gets a webhook endpoint that nothing listens on.
const DEAD_WEBHOOK: &[&str] = &["--webhook-allow-private", "true"];

pub const SCENARIOS: &[Scenario] = &[
    Scenario { name: "spread", traffic: Traffic::Spread, flags: &[] },
    Scenario { name: "https", traffic: Traffic::Encrypted, flags: &[] },
    Scenario { name: "hot", traffic: Traffic::Hot, flags: &[] },
    Scenario { name: "skewed", traffic: Traffic::Skewed, flags: &[] },
    Scenario {
        name: "varied",
        traffic: Traffic::Varied,
        flags: &["--trusted-proxies", "127.0.0.1"],
    },
    Scenario { name: "connections", traffic: Traffic::Connections, flags: &[] },
    Scenario { name: "uncached", traffic: Traffic::Spread, flags: &["--cache-mb", "1"] },
    Scenario { name: "unknown", traffic: Traffic::Unknown, flags: &[] },
    Scenario { name: "long", traffic: Traffic::Long, flags: &[] },
    Scenario { name: "rules", traffic: Traffic::Rules, flags: &[] },
    Scenario { name: "limited", traffic: Traffic::Limited, flags: &[] },
    Scenario { name: "creates", traffic: Traffic::Creates, flags: &[] },
    Scenario { name: "keyed-creates", traffic: Traffic::KeyedCreates, flags: &[] },
    Scenario { name: "spread-dead-webhook", traffic: Traffic::Spread, flags: DEAD_WEBHOOK },
    Scenario { name: "creates-dead-webhook", traffic: Traffic::Creates, flags: DEAD_WEBHOOK },
];

pub async fn run(data: &Data, scenarios: &[&Scenario], options: &Options) {
    let server = Server::start(data, "0", &[]).await;
    println!("start-up: {:.0?}, {:.1} MB", server.started_in, server.megabytes("VmRSS"));
    server.stop().await;
    println!(
        "| Scenario | Snowlink/s | nginx/s | Share | CPU µs | nginx CPU µs | p99 ms | Peak MB |"
    );
    for scenario in scenarios {
        compare(data, scenario, options).await;
    }
}

async fn links_for(data: &Data, traffic: Traffic) -> Vec<Stored> {
    let rules = json!([
        {"when": {"system": "iOS"}, "url": "https://example.com/ios"},
        {"when": {"device": "tablet"}, "url": "https://example.com/tablet"},
        {"when": {"language": "es"}, "url": "https://example.com/es"},
        {"when": {"query": "ref=print"}, "url": "https://example.com/print"},
        {"when": {"network": "192.0.2.0/24"}, "url": "https://example.com/office"},
    ]);
    let with_rules = |number| LinkFields {
        rules: Some(serde_json::from_value(rules.clone()).unwrap()),
        ..LinkFields::for_url(data::target(number))
    };
    let long = |number| LinkFields::for_url(format!("{:a<2000}", data::target(number)));
    let limited = |number| LinkFields {
        max_clicks: Some(Some(1_000_000_000)),
        ..LinkFields::for_url(data::target(number))
    };
    match traffic {
        Traffic::Limited => data.add(1, limited).await,
        Traffic::Rules => data.add(100, with_rules).await,
        Traffic::Long => data.add(10_000, long).await,
        Traffic::Hot => data.links[..100].to_vec(),
        _ => data.links.clone(),
    }
}

pub fn visits(data: &Data, links: &[Stored], varied: bool) -> Requests {
    visits_of(data, links, if varied { Traffic::Varied } else { Traffic::Spread })
}

pub fn skewed_visits(data: &Data) -> Requests {
    visits_of(data, &data.links, Traffic::Skewed)
}

fn visits_of(data: &Data, links: &[Stored], traffic: Traffic) -> Requests {
    let mut random = StdRng::seed_from_u64(2);
    let mut codes: Vec<_> = links.iter().map(|link| &*link.code).collect();
    codes.shuffle(&mut random);
    if traffic == Traffic::Skewed {
        codes = (0..1_000_000).map(|_| codes[data::skewed(&mut random, codes.len())]).collect();
    }
    let mut varied = |_| {
        let address = std::net::Ipv4Addr::from(random.random::<u32>());
        let agent = data::user_agent(data::skewed(&mut random, 2000));
        let referrer = data::referrer(data::skewed(&mut random, 5000));
        browser_headers(&agent, &referrer, &format!("X-Forwarded-For: {address}|"))
    };
    let headers = match traffic {
        // A prime, so that each link meets ever new visitors.
        Traffic::Varied => (0..20_011).map(&mut varied).collect(),
        Traffic::Connections => usual_headers("Connection: close|"),
        _ => usual_headers(""),
    };
    Requests::visits(data, codes.into_iter(), headers)
}

async fn compare(data: &Data, scenario: &Scenario, options: &Options) {
    let Scenario { name, traffic, flags } = *scenario;
    let links = links_for(data, traffic).await;
    let mapped = match traffic {
        Traffic::Rules => &data.links[..100],
        _ => &links[..links.len().min(ACTIVE_LINKS)],
    };
    let https = (traffic == Traffic::Encrypted).then(|| Https::new(data));
    let nginx = Nginx::start(data, mapped, https.as_ref()).await;
    let for_nginx = visits_of(data, mapped, traffic);
    let unknown: Vec<_> = (0..200_000).map(|_| format!("{:010x}", rand::random::<u32>())).collect();
    let requests = match traffic {
        Traffic::Creates => Requests::creates(data),
        Traffic::KeyedCreates => Requests::keyed_creates(data),
        Traffic::Unknown => {
            Requests::visits(data, unknown.iter().map(|it| &**it), usual_headers(""))
        }
        _ => visits_of(data, &links, traffic),
    };
    let table = match traffic {
        Traffic::Creates | Traffic::KeyedCreates => "SELECT count(*) FROM url_mappings",
        _ => "SELECT CAST(coalesce(max(value), 0) AS BIGINT) FROM counters WHERE name = 'clicks'",
    };
    let rows_before = data.integer(table).await;
    let server = Server::start(data, "0", &https.as_ref().map_or(flags.into(), Https::flags)).await;
    let webhook =
        if flags == DEAD_WEBHOOK { Some(add_dead_webhook(data, &server).await) } else { None };
    // A HEAD request gets no redirect from a link with a limit.
    let checked = if traffic == Traffic::Limited { &data.links } else { &links };
    check_answers(&server.http, &server.origin, checked).await;
    let checks = server.redirects().await;

    let [origin, yardstick] = match https {
        Some(https) => https.origins(),
        None if traffic == Traffic::Rules => [server.origin.clone(), server.origin.clone()],
        None => [server.origin.clone(), nginx.origin.clone()],
    };
    let settle = async || {
        server.settle(checks).await;
        data.await_totals().await;
    };
    // The first run fills the cache, and is not counted.
    let mut answered = requests.send(&origin, CONNECTIONS, 3).await.requests;
    settle().await;
    let mut rounds = Vec::new();
    for _ in 0..options.rounds {
        // Or its upkeep would take the core from nginx.
        if traffic != Traffic::Rules {
            server.signal("-STOP").await;
        }
        let before = busy_seconds();
        let theirs = for_nginx.send(&yardstick, CONNECTIONS, options.seconds).await;
        let their_end = busy_seconds();
        server.signal("-CONT").await;
        settle().await;
        let between = busy_seconds();
        let ours = requests.send(&origin, CONNECTIONS, options.seconds).await;
        let at_end = busy_seconds();
        settle().await;
        let after = busy_seconds();
        assert_eq!(theirs.refused, 0);
        assert_eq!(ours.refused, if traffic == Traffic::Unknown { ours.requests } else { 0 });
        answered += ours.requests;

        // Work left over when the load stops counts as part of the run.
        let rate = ours.requests as f64 / (ours.seconds + after - at_end);
        let their_rate = theirs.requests as f64 / (theirs.seconds + between - their_end);
        let cpu = (after - between) * 1e6 / ours.requests as f64;
        let their_cpu = (between - before) * 1e6 / theirs.requests as f64;
        rounds.push([rate, their_rate, rate / their_rate, cpu, their_cpu, ours.p99_ms]);
    }

    // The last creates may still be committing.
    tokio::time::sleep(std::time::Duration::from_millis(500)).await;
    let served = match traffic {
        Traffic::Creates | Traffic::KeyedCreates => server.metric("links_created_total").await,
        _ => server.redirects().await - checks,
    };
    assert_eq!(data.integer(table).await - rows_before, served as i64, "rows, and answers given");
    assert!(served >= answered || traffic == Traffic::Unknown);
    let [rate, their_rate, share, cpu, their_cpu, p99] =
        std::array::from_fn(|column| median(rounds.iter().map(|round| round[column]).collect()));
    let peak = server.megabytes("VmHWM");
    println!(
        "| {name} | {rate:.0} | {their_rate:.0} | {share:.2} | {cpu:.1} | {their_cpu:.1} | {p99:.1} | {peak:.0} |"
    );
    if let Some(url) = webhook {
        server
            .http
            .delete(url)
            .bearer_auth(&data.key)
            .send()
            .await
            .unwrap()
            .error_for_status()
            .unwrap();
    }
    server.stop().await;
}

/// Returns the endpoint's address in the API.
async fn add_dead_webhook(data: &Data, server: &Server) -> String {
    let events = ["link.created", "link.changed", "link.deleted", "clicks.recorded"];
    let endpoint = json!({ "url": format!("http://{}/", free_address()), "events": events });
    let webhooks = format!("{}/api/v1/webhooks", server.origin);
    let added = server.http.post(&webhooks).bearer_auth(&data.key).json(&endpoint).send().await;
    let added: serde_json::Value = added.unwrap().error_for_status().unwrap().json().await.unwrap();
    format!("{webhooks}/{}", added["id"].to_string().trim_matches('"'))
}
