//! Single clicks for other programs: the feed, exports and webhooks.

use std::sync::Arc;

use serde_json::{Value, json};
use snowlink::{
    clicks::Visit,
    model::{
        account::{Role, Scope},
        time::{DAY, HOUR, Time},
    },
};

use super::external_ids::{METADATA, create_with_metadata};
use crate::{
    clicks::{SMALL_BLOCKS, visit_at},
    support::{Client, Database, Receiver, Reply, TestServer},
};

async fn add_link(client: &Client, slug: &str) -> i64 {
    let link = create_with_metadata(client, slug, r#"{"customer":	77}"#).await;
    link.expect(201).json()["id"].as_str().unwrap().parse().unwrap()
}

async fn click(node: &TestServer, link: i64, times: impl IntoIterator<Item = Time>) {
    times.into_iter().for_each(|at| node.app.clicks.record(link, "", &visit_at(at)));
    node.flush().await;
}

async fn poll(client: &Client, cursor: &str) -> Reply {
    client.get(&format!("/api/v1/clicks?limit=7&cursor={cursor}")).await
}

/// All the clicks after a cursor, which is moved past them.
async fn drain(client: &Client, cursor: &mut String) -> Vec<Value> {
    let mut clicks = Vec::new();
    loop {
        let page = poll(client, cursor).await.expect(200).json();
        assert!(page["clicks"][7].is_null());
        clicks.extend_from_slice(page["clicks"].as_array().unwrap());
        *cursor = page["next_cursor"].as_str().unwrap().into();
        if page["has_more"] == false {
            return clicks;
        }
    }
}

fn id(click: &Value) -> i64 {
    click["id"].as_str().unwrap().parse().unwrap()
}

async fn export(client: &Client, query: &str) -> Vec<Value> {
    let lines = client.get(&format!("/api/v1/clicks/export?format=jsonl&{query}")).await;
    let lines = lines.expect(200).text;
    let mut clicks = Vec::from_iter(lines.lines().map(|line| line.parse::<Value>().unwrap()));
    clicks.sort_by_key(id);
    clicks
}

#[tokio::test]
async fn a_consumer_misses_and_repeats_nothing_while_two_nodes_write_and_merge() {
    let server = TestServer::with(SMALL_BLOCKS).await;
    let (other, key) = (server.sibling().await, server.key(Scope::Read, None).await);
    let link = add_link(&server.admin, "a").await;
    let write = async |node: &TestServer| {
        for round in 0..20 {
            click(node, link, (0..5).map(|hours| Time::now().plus(-round * hours * HOUR))).await;
            node.app.clicks.compact(Time::now()).await.unwrap();
        }
    };
    let read = async {
        let (mut ids, mut cursor) = (Vec::new(), String::new());
        for node in [&server, &other].into_iter().cycle().take(100_000) {
            ids.extend(drain(&node.anonymous.with_key(&key), &mut cursor).await.iter().map(id));
            if ids.len() >= 200 {
                break;
            }
        }
        ids
    };
    let ((), (), ids) = tokio::join!(write(&server), write(&other), read);
    assert_eq!(ids, Vec::from_iter(0..200));
}

#[tokio::test]
async fn a_caller_gets_only_the_clicks_that_they_may_see_however_rare() {
    let server = TestServer::start().await;
    let ana = server.member("ana").await;
    let (own, foreign) = (add_link(&ana, "own").await, add_link(&server.admin, "foreign").await);
    for _ in 0..3 {
        click(&server, foreign, vec![Time::now(); 3000]).await;
        click(&server, own, vec![Time::now(); 3]).await;
    }
    let (mut cursor, mut late) = (String::new(), "now".to_owned());
    let clicks = drain(&ana, &mut cursor).await;
    assert_eq!(Vec::from_iter(clicks.iter().map(|click| &click["code"])), [&json!("own"); 9]);
    assert_eq!(export(&ana, "").await, clicks);
    ana.get("/api/v1/clicks/export?code=foreign").await.expect(404);
    assert!(drain(&ana, &mut late).await.is_empty());

    server.admin.edit("foreign", json!({ "shared": true })).await;
    click(&server, foreign, [Time::now()]).await;
    for cursor in [&mut cursor, &mut late] {
        assert_eq!(Vec::from_iter(drain(&ana, cursor).await.iter().map(id)), [9009]);
    }
}

#[tokio::test]
async fn a_cursor_outlasts_the_log_and_is_refused_once_retention_has_passed_it() {
    let server = TestServer::start().await;
    let (link, now) = (add_link(&server.admin, "a").await, Time::now());
    click(&server, link, (0..10).map(|hours| now.plus(hours * HOUR - 5 * DAY))).await;
    let first_page = poll(&server.admin, "").await.json();
    let mut cursor = first_page["next_cursor"].as_str().unwrap().to_owned();
    let stale = cursor.clone();
    server.app.clicks.compact(now.plus(8 * DAY)).await.unwrap();
    server.app.clicks.expire(now.plus(8 * DAY)).await.unwrap();
    assert_eq!(drain(&server.admin, &mut cursor).await.len(), 3);

    let forgetful = TestServer::on(server.database.clone(), &["--retention-days", "2"]).await;
    forgetful.app.clicks.expire(now).await.unwrap();
    click(&forgetful, link, [now]).await;
    poll(&forgetful.admin, &stale).await.expect_problem(410, "cursor");
    for cursor in [&mut cursor, &mut String::new()] {
        assert_eq!(drain(&forgetful.admin, cursor).await.len(), 1);
    }
    assert_eq!(export(&forgetful.admin, "").await.len(), 1);
    for bad in ["x", "0-ffffffffffffffff", "0-c"] {
        poll(&server.admin, bad).await.expect_problem(422, "cursor");
    }
}

#[tokio::test]
async fn a_click_has_one_id_and_its_links_own_fields_everywhere() {
    let server = TestServer::with(&["--webhook-allow-private", "true"]).await;
    let receiver = Receiver::start().await;
    let endpoint = json!({ "url": receiver.url, "events": ["link.created", "clicks.recorded"] });
    server.admin.post("/api/v1/webhooks", endpoint).await.expect(201);
    create_with_metadata(&server.admin, "a", METADATA).await.expect(201);
    assert!(receiver.wait_for(1).await[0].text.contains(METADATA));
    server.anonymous.visit("a").await.expect(302);

    let mut texts = vec![receiver.wait_for(2).await.remove(1).text];
    for path in ["clicks", "links/a/clicks", "clicks/export?format=jsonl"] {
        texts.push(server.admin.get(&format!("/api/v1/{path}")).await.text);
    }
    texts.push(server.database.run(&["export", "--clicks", "--json"]).await.ok());
    for text in texts {
        let expected = [r#"{"id":"0","#, r#""external_id":"id-a""#, METADATA];
        assert!(expected.iter().all(|part| text.contains(part)), "{text}");
    }
}

#[tokio::test]
async fn an_export_has_each_click_of_its_range_once_in_either_format() {
    let server = TestServer::with(SMALL_BLOCKS).await;
    let admin = &server.admin;
    let links =
        [add_link(admin, "a").await, add_link(admin, "b/c").await, add_link(admin, "d").await];
    let start: Time = "2024-01-01T00:00:00Z".parse().unwrap();
    for step in 0..300 {
        let mut visit =
            Visit { referrer: b"https://t.co/a,b", ..visit_at(start.plus(step * 6 * HOUR)) };
        if step % 5 == 0 {
            visit.user_agent = "=cmd \"bot\", é".as_bytes();
        }
        server.app.clicks.record(links[step as usize % 3], "", &visit);
    }
    server.flush().await;
    admin.delete("/api/v1/links/d").await.expect(204);
    let all = drain(admin, &mut String::new()).await;
    assert_eq!(all.len(), 200);
    assert!(all.is_sorted_by_key(|click| click["at"].as_str()));
    assert_eq!(export(admin, "").await, all);
    server.app.clicks.compact(Time::now()).await.unwrap();
    assert_eq!(export(admin, "").await, all);
    let range = "from=2024-01-10&to=2024-02-08&code=b/c";
    assert_eq!(export(admin, range).await.len(), 40);
    assert_eq!(
        export(admin, "from=2024-01-01T00:00:00.001Z&to=2024-01-01T06:00:00.001Z").await,
        all[1..2]
    );

    let file = server.database.run(&["export", "--clicks", "--to", "2024-01-01"]).await.ok();
    let mut table = csv::Reader::from_reader(file.as_bytes());
    let names = table.headers().unwrap().clone();
    let rows = Vec::from_iter(table.records().map(Result::unwrap));
    assert_eq!((names.len(), rows.len()), (all[0].as_object().unwrap().len(), 3));
    for (name, cell) in names.iter().zip(rows.iter().find(|row| &row[0] == "0").unwrap()) {
        match &all[0][name] {
            Value::String(text) if name == "user_agent" => assert_eq!(cell, format!("'{text}")),
            Value::String(text) => assert_eq!(cell, text),
            Value::Null => assert_eq!(cell, ""),
            other => assert_eq!(&cell.parse::<Value>().unwrap(), other),
        }
    }
    assert!(
        server
            .database
            .run(&["export", "--from", "2024-01-01"])
            .await
            .failure()
            .contains("--clicks")
    );
}

#[tokio::test]
async fn the_page_downloads_a_users_clicks_by_the_days_of_their_zone() {
    let server = TestServer::start().await;
    let ana = server.user("ana", Role::Member).await;
    let own = add_link(&server.client(Scope::Write, Some(&ana)).await, "own").await;
    let times = ["2024-01-01T14:00:00Z", "2024-01-01T16:00:00Z"].map(|it| it.parse().unwrap());
    for link in [own, add_link(&server.admin, "foreign").await] {
        click(&server, link, times).await;
    }
    let token = server.app.accounts.start_session(&ana).await.unwrap();
    let cookies = format!("snowlink_session={token}; snowlink_zone=Asia/Tokyo");
    let browser = server.anonymous.with("cookie", cookies);
    let download = async |query| browser.get(&format!("/-/tools/transfer/clicks?{query}")).await;

    let table = download("from=&to=&format=csv").await.expect(200);
    assert!(table.header("content-disposition").contains("snowlink-clicks.csv"));
    assert!(table.text.starts_with("\u{feff}id,at,") && !table.text.contains("foreign"));
    assert_eq!(table.text.lines().count(), 3);
    let only = download("from=2024-01-02&to=&format=jsonl").await.expect(200).json();
    assert_eq!([&only["code"], &only["at"]], ["own", "2024-01-01T16:00:00Z"]);
    let refused = download("from=2024-01-02&to=2024-01-01&format=csv").await.expect(422).text;
    assert!(refused.contains(r#"id="to-note" role="alert""#) && refused.contains("2024-01-02"));
}

#[tokio::test]
#[ignore = "needs bash, curl and duckdb"]
async fn the_manuals_examples_run_as_written() {
    let server = TestServer::on(Arc::new(Database::sqlite()), &[]).await;
    let programs = std::path::Path::new(env!("CARGO_BIN_EXE_snowlink")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let run = async |page: &str| {
        let text = page.replace("http://127.0.0.1:8080", &server.admin.origin);
        let examples = text.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
        let mut bash = tokio::process::Command::new("bash");
        bash.args(["-euo", "pipefail", "-c", &String::from_iter(examples)]).env_clear();
        let output = bash.env("PATH", &path).current_dir(server.database.folder()).output();
        let output = output.await.unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    assert!(run(include_str!("../../../docs/files.md")).await.contains("applinks"));
    run(include_str!("../../../docs/programs.md")).await;
    let link = server.admin.get("/api/v1/links").await.json()["links"][0].take();
    click(&server, id(&link), [Time::now(); 3]).await;
    for _repeated in [false, true] {
        let output = run(include_str!("../../../docs/click-feed.md")).await.replace(' ', "");
        assert!(output.contains("│order-1042│77│3│"), "{output}");
    }
}
