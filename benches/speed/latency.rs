//! How long one request or command takes, through every interface, on an otherwise idle server.

use std::time::Instant;

use serde_json::json;
use snowlink::model::time::Time;

use crate::{
    data::{self, Data},
    median,
    server::{Server, snowlink},
};

const REPEATS: usize = 5;

pub async fn time(name: &str, action: impl AsyncFn(usize)) {
    let mut times = Vec::new();
    for repeat in 0..REPEATS {
        let started = Instant::now();
        action(repeat).await;
        times.push(started.elapsed().as_secs_f64() * 1e3);
    }
    println!("| {name} | {:.1} | {:.1} |", times[0], median(times.clone()));
}

pub async fn send(request: reqwest::RequestBuilder) {
    request.send().await.unwrap().error_for_status().unwrap().bytes().await.unwrap();
}

pub async fn run(data: &Data) {
    let server = Server::start(data, "0,1", &[]).await;
    println!("| Request | First ms | Median ms |");
    reads(data, &server).await;
    writes(data, &server).await;
    commands(data).await;
    println!("memory: {:.0} MB at the peak", server.megabytes("VmHWM"));
    server.stop().await;
}

async fn reads(data: &Data, server: &Server) {
    let (busy, busy_id) = (&data.links[0].code, data.links[0].id);
    // A cursor from the middle of the list, by date.
    let middle = &data.links[data.links.len() / 2].code;
    let link = server.http.get(format!("{}/api/v1/links/{middle}", server.origin));
    let link: serde_json::Value =
        link.bearer_auth(&data.key).send().await.unwrap().json().await.unwrap();
    let deep = format!("{:x}-0", link["created_at"].as_str().unwrap().parse::<Time>().unwrap().0);

    let lists = ["", "sort=clicks", "sort=oldest", "tag=common", "tag=topic-5", "state=disabled"];
    let lists = lists.map(String::from).into_iter().chain([format!("cursor={deep}")]);
    let searches =
        ["q=article", "q=nothing-matches", "q=zebra", "q=number+000000004242"].map(String::from);
    let pages = Vec::from_iter(lists.chain(searches).map(|query| format!("/-/?{query}")));
    for (who, cookie) in [("administrator", &data.admin_cookie), ("member", &data.member_cookie)] {
        for path in &pages {
            let get =
                || server.http.get(format!("{}{path}", server.origin)).header("cookie", cookie);
            time(&format!("{path} as {who}"), async |_| send(get()).await).await;
        }
    }

    let others = [
        format!("/-/links/{busy_id}"),
        format!("/api/v1/links/{busy}"),
        format!("/api/v1/links/{busy}/qr?format=png"),
        "/api/v1/links?limit=1000".into(),
        "/api/v1/tags".into(),
        "/rest/v3/short-urls?itemsPerPage=20".into(),
        "/rest/v3/visits".into(),
        format!("/yourls-api.php?action=expand&shorturl={busy}"),
        "/yourls-api.php?action=db-stats".into(),
    ];
    for path in others {
        let signature = if path.contains("yourls") {
            format!("&signature={}", data.key)
        } else {
            String::new()
        };
        let get = || {
            let request = server.http.get(format!("{}{path}{signature}", server.origin));
            request
                .bearer_auth(&data.key)
                .header("x-api-key", &data.key)
                .header("cookie", &data.admin_cookie)
        };
        time(&path.replace(busy, "BUSY"), async |_| send(get()).await).await;
    }
}

async fn writes(data: &Data, server: &Server) {
    let (http, origin, key) = (&server.http, &server.origin, &data.key);
    let url = || data::target(rand::random_range(0..1 << 39));
    let api = |method, path: &str| {
        http.request(method, format!("{origin}/api/v1/{path}")).bearer_auth(key)
    };
    let post = |path, body| send(api(reqwest::Method::POST, path).json(&body));
    let code = |repeat: usize| format!("links/{}", data.links[data.links.len() - 1 - repeat].code);

    let form = || http.post(origin).header("cookie", &data.admin_cookie).form(&[("url", url())]);
    time("create by form", async |_| send(form()).await).await;
    time("create by API", async |_| post("links", json!({ "url": url() })).await).await;
    time("create 32 KiB", async |_| {
        post("links", json!({ "url": format!("{:a<32768}", url()) })).await
    })
    .await;
    time("reuse", async |_| {
        post("links", json!({ "url": data::target(999), "reuse": true })).await
    })
    .await;
    let batch = || json!({ "links": Vec::from_iter((0..1000).map(|_| json!({ "url": url() }))) });
    time("create 1,000", async |_| post("links/batch", batch()).await).await;
    let shlink = || http.post(format!("{origin}/rest/v3/short-urls")).header("x-api-key", key);
    time("create by Shlink's API", async |_| {
        send(shlink().json(&json!({ "longUrl": url() }))).await
    })
    .await;
    let yourls = || [("action", "shorturl".into()), ("url", url()), ("signature", key.clone())];
    let yourls = || http.post(format!("{origin}/yourls-api.php")).form(&yourls());
    time("create by YOURLS's API", async |_| send(yourls()).await).await;
    let edit = |repeat| api(reqwest::Method::PATCH, &code(repeat)).json(&json!({ "title": "New" }));
    time("edit", async |repeat| send(edit(repeat)).await).await;
    let erase = |repeat| api(reqwest::Method::DELETE, &format!("{}/clicks", code(repeat)));
    time("erase clicks", async |repeat| send(erase(repeat)).await).await;
    // Links of their own, since later scenarios request all of `data.links`.
    let spare =
        data.add(REPEATS, |_| snowlink::model::link::fields::LinkFields::for_url(url())).await;
    let delete =
        |repeat: usize| api(reqwest::Method::DELETE, &format!("links/{}", spare[repeat].code));
    time("delete", async |repeat| send(delete(repeat)).await).await;
}

async fn commands(data: &Data) {
    let code = &*data.links[0].code;
    let commands: [&[&str]; 4] = [
        &["shorten", "https://example.com/"],
        &["list", "--limit", "1000"],
        &["inspect", code],
        &["stats", code],
    ];
    for arguments in commands {
        let run = async |_| {
            assert!(snowlink(data, "0,1").args(arguments).status().await.unwrap().success())
        };
        time(&format!("snowlink {}", arguments[0]), run).await;
    }
}
