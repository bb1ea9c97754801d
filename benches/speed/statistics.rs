//! How long statistics take, and how much memory one very busy link costs.

use std::time::{Duration, Instant};

use snowlink::model::{
    link::fields::LinkFields,
    time::{DAY, Time},
};

use crate::{
    data::{self, Data, Visitors},
    latency::{send, time},
    server::Server,
};

const BUSY_DAY_CLICKS: i64 = 8_000_000;

pub async fn run(data: &Data) {
    let server = Server::start(data, "0,1", &[]).await;
    let (busy, quiet) = (&data.links[0], &data.links[data.links.len() / 20]);
    let year = format!("from={}&tz=Asia/Kolkata", &Time::now().plus(-365 * DAY).to_string()[..10]);
    let get = async |path: &str, cookie: &str| {
        let request = server.http.get(format!("{}{path}", server.origin)).header("cookie", cookie);
        send(request.bearer_auth(&data.key).header("x-api-key", &data.key)).await;
    };
    println!("| Request | First ms | Median ms |");
    let views = [
        "",
        "range=year",
        "range=all",
        "range=year&tag=topic-5",
        "range=year&tag=common",
        "range=year&country=BA",
        "range=year&device=desktop",
        "range=year&channel=link",
        "range=year&referrer=site400.example&device=mobile",
    ];
    for (who, cookie) in [("administrator", &data.admin_cookie), ("member", &data.member_cookie)] {
        for path in views.map(|query| format!("/-/stats?{query}")) {
            time(&format!("{path} as {who}"), async |_| get(&path, cookie).await).await;
        }
    }
    let mut others = vec![
        ("".to_owned(), format!("/api/v1/stats?{year}")),
        ("".into(), "/-/?sort=clicks".into()),
    ];
    for (name, link) in [("busy link", busy), ("quiet link", quiet)] {
        let paths = [
            format!("/-/links/{}/stats?range=year", link.id),
            format!("/-/links/{}/stats?range=year&device=mobile", link.id),
            format!("/api/v1/links/{}/stats?{year}", link.code),
            format!("/api/v1/links/{}/clicks", link.code),
            format!("/rest/v3/short-urls/{}/visits?itemsPerPage=100", link.code),
        ];
        others.extend(paths.map(|path| (format!("{name}: "), path)));
    }
    for (name, path) in others {
        time(&format!("{name}{path}"), async |_| get(&path, &data.admin_cookie).await).await;
    }
    println!("memory: {:.0} MB at the peak", server.megabytes("VmHWM"));
    server.stop().await;
}

/// A link gets eight million clicks today, and a fresh server counts them. Another link gets as many on
/// a day that is over, which a fresh server seals first.
pub async fn busy_day(data: &Data) {
    for (days_ago, stage) in [(0, "open"), (2, "sealed")] {
        let link = data.add(1, |number| LinkFields::for_url(data::target(number))).await.remove(0);
        let (app, mut visitors) = (data::open(&data.database_url).await, Visitors::new());
        let midnight = Time((Time::now().day() - days_ago) * DAY);
        for number in 0..BUSY_DAY_CLICKS {
            let at = midnight.plus(number * DAY / BUSY_DAY_CLICKS);
            app.clicks.record(link.id, "", &visitors.visit(at));
            if (number + 1) % 100_000 == 0 {
                app.clicks.flush().await.unwrap();
                app.clicks.merge_new_blocks(at).await.unwrap();
            }
        }
        app.store.close().await;

        let (server, started) = (Server::start(data, "0,1", &[]).await, Instant::now());
        let unfinished = "SELECT count(*) FROM click_blocks WHERE stage = 'sealed' AND sums_id = 0
            OR stage = 'open' AND last_at / 86400000 < (SELECT max(last_at) / 86400000 FROM click_blocks)";
        while data.integer(unfinished).await > 0 {
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
        let peak = server.megabytes("VmHWM");
        println!("{stage} day: upkeep took {:.1?} and {peak:.0} MB", started.elapsed());
        server.stop().await;

        let server = Server::start(data, "0,1", &[]).await;
        let page = format!("{}/-/links/{}/stats", server.origin, link.id);
        let get = || server.http.get(&page).header("cookie", &data.admin_cookie);
        time(&format!("its page, {stage}"), async |_| send(get()).await).await;
        println!("{stage} day: statistics took {:.0} MB", server.megabytes("VmHWM"));
        server.stop().await;
    }
}
