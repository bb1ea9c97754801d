//! From a redirect's token to the figures of its conversions.

use std::net::Ipv4Addr;

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};
use snowlink::{
    clicks::{Tokens, Visit},
    model::{
        account::{Role, Scope},
        click::dimension::DIMENSIONS,
        conversion::MarkedClick,
        time::{DAY, HOUR, Time},
    },
};

use super::asking::{buy, euros, stats, token_in, tracked_link};
use crate::{
    clicks::{SMALL_BLOCKS, visit_at},
    support::{Receiver, Reply, TestServer, eventually},
};

const PATH: &str = "/api/v1/conversions";

/// Records a click as a redirect would have, and returns its token.
fn click(server: &TestServer, link_id: i64, destination: &str, visit: Visit<'_>) -> String {
    let mark = Tokens::mark(rand::random());
    server.app.clicks.record(link_id, destination, &Visit { mark: Some(mark), ..visit });
    server.app.clicks.tokens.seal(MarkedClick { link_id, at: visit.at, mark })
}

/// The conversions and the revenue of the row with this name.
fn gains(breakdown: &Value, name: &str) -> (i64, Value) {
    let row = breakdown.as_array().unwrap().iter().find(|row| row["name"] == name).expect(name);
    (row["conversions"].as_i64().unwrap(), row["revenue"].clone())
}

#[tokio::test]
async fn only_a_persons_redirect_gets_a_token_and_the_rest_of_the_target_stays() {
    let server = TestServer::start().await;
    let url = "https://shop.example/?a=%7e+b#top";
    let link = json!({ "url": url, "track_conversions": true, "forward_query": true, "redirect_status": 301 });
    let (code, person) = (server.admin.create(link).await, &server.anonymous);
    let redirect = person.visit(&format!("{code}?snl_click=brought")).await.expect(301);
    let token = token_in(&redirect);
    assert_eq!(redirect.location(), format!("https://shop.example/?a=%7e+b&snl_click={token}#top"));
    assert_eq!((token.len(), redirect.header("cache-control")), (32, "no-store"));
    assert_ne!(token_in(&person.visit(&code).await), token);

    assert_eq!(person.with("user-agent", "Twitterbot/1.0").visit(&code).await.location(), url);
    assert_eq!(Reply::to(person.request(Method::HEAD, &format!("/{code}"))).await.location(), url);
    let change = json!({ "track_conversions": false });
    server.admin.edit(&code, change).await;
    assert_eq!(person.visit(&code).await.location(), url);
    buy(&server.admin, &token, 1).await.expect(201);
}

#[tokio::test]
async fn a_conversion_is_credited_to_its_click_in_every_figure() {
    let server = TestServer::start().await;
    tracked_link(&server.admin, "a").await;
    let (other_node, shop) = (server.sibling().await, server.key(Scope::Convert, None).await);
    let shop = other_node.anonymous.with_key(&shop);
    let from =
        async |referrer| token_in(&server.anonymous.with("referer", referrer).visit("a").await);
    let (social, search) = (from("https://t.co/").await, from("https://google.de/").await);
    from("https://bing.com/").await;
    buy(&shop, &social, 1000).await.expect(201);
    buy(&shop, &social, 250).await.expect(201);
    let in_yen = json!({ "click": search, "name": "purchase", "amount": 300, "currency": "jpy" });
    shop.post(PATH, in_yen).await.expect(201);
    shop.post(PATH, json!({ "click": search, "name": "=signup" })).await.expect(201);

    let all = stats(&server, "").await;
    let yen = json!({ "currency": "JPY", "amount": 300 });
    let revenue = json!([euros(1250)[0], yen]);
    for figures in [&all, all["series"].as_array().unwrap().first().unwrap(), &all["links"][0]] {
        assert_eq!([&figures["conversions"], &figures["revenue"]], [&json!(4), &revenue]);
    }
    assert_eq!(gains(&all["sources"], "X"), (2, euros(1250)));
    assert_eq!(gains(&all["sources"], "Google"), (2, json!([yen])));
    assert_eq!(gains(&all["sources"], "Bing"), (0, json!([])));
    assert_eq!(gains(&all["conversion_names"], "purchase"), (3, revenue));
    for dimension in DIMENSIONS.iter().filter(|it| it.name != "destination") {
        let rows = all[dimension.plural].as_array().unwrap();
        assert_eq!(rows.iter().map(|row| row["conversions"].as_i64().unwrap()).sum::<i64>(), 4);
        assert!(rows.iter().all(|row| row["name"] != "(others)"), "{}", dimension.name);
    }
    assert_eq!(stats(&server, "source=X").await["revenue"], euros(1250));

    let csv = server.admin.get("/api/v1/stats?format=csv").await.text;
    for line in [
        "conversions,owner,revenue_EUR,revenue_JPY\n",
        "\nsource,X,1,,,2,,12.50,0\n",
        "\nconversion,'=signup,",
    ] {
        assert!(csv.contains(line), "{line}: {csv}");
    }
    assert!(server.database.run(&["stats", "a"]).await.ok().contains("12.50 EUR, 300 JPY"));
}

#[tokio::test]
async fn a_conversion_counts_before_its_click_is_stored_and_finds_it_later() {
    let server = TestServer::start().await;
    let link_id = tracked_link(&server.admin, "a").await;
    let (at, mark) = (Time::now(), Tokens::mark(7));
    let token = server.app.clicks.tokens.seal(MarkedClick { link_id, at, mark });
    buy(&server.admin, &token, 5).await.expect(201);
    let early = server.admin.get("/api/v1/links/a/stats").await.json();
    assert_eq!([&early["clicks"], &early["conversions"]], [0, 1]);

    server.app.clicks.record(link_id, "", &Visit { mark: Some(mark), ..visit_at(at) });
    assert_eq!(gains(&stats(&server, "").await["browsers"], "Chrome"), (1, euros(5)));
    let credited =
        async || server.database.count("conversions WHERE click_values IS NOT NULL").await == 1;
    eventually("it is credited", credited).await;
}

#[tokio::test]
async fn an_old_click_is_found_among_its_like_after_sealing_and_retention() {
    let server = TestServer::with(&[SMALL_BLOCKS, &["--retention-days", "30"]].concat()).await;
    let (id, clicks, now) =
        (tracked_link(&server.admin, "a").await, &server.app.clicks, Time::now());
    let mut tokens = Vec::new();
    for days in [10, 89] {
        let at = Time((now.day() - days) * DAY + HOUR + 1234);
        for country in ["DE"; 40].into_iter().chain(["JP"]).chain(["DE"; 5]) {
            let token =
                click(&server, id, "", Visit { country: country.parse().ok(), ..visit_at(at) });
            tokens.extend((country == "JP").then_some(token));
        }
    }
    server.flush().await;
    clicks.compact(now).await.unwrap();
    clicks.expire(now.plus(8 * DAY)).await.unwrap();
    for token in tokens {
        buy(&server.admin, &token, 100).await.expect(201);
    }
    clicks.credit_conversions(Time::now()).await.unwrap();
    assert_eq!(server.database.count("conversions WHERE click_values IS NULL").await, 0);
    let all = stats(&server, "").await;
    assert_eq!(
        (gains(&all["countries"], "JP"), &all["series"][0]["conversions"]),
        ((2, euros(200)), &json!(1))
    );
    let lately = stats(&server, &format!("from={}", now.plus(-7 * DAY))).await;
    assert_eq!([&lately["conversions"], &lately["previous"]["conversions"]], [0, 1]);
}

#[tokio::test]
async fn an_external_id_counts_once_however_many_nodes_are_told_at_once() {
    let server = TestServer::start().await;
    let nodes = [server.sibling().await, server];
    tracked_link(&nodes[0].admin, "a").await;
    let token = token_in(&nodes[0].anonymous.visit("a").await);
    let sale = json!({ "click": token, "name": "purchase", "external_id": "order 1" });
    let replies = join_all((0..20).map(|at| nodes[at % 2].admin.post(PATH, sale.clone()))).await;
    let count = |status| replies.iter().filter(|reply| reply.status == status).count();
    assert_eq!([count(201), count(200)], [1, 19]);
    assert!(replies.iter().all(|reply| reply.json()["id"] == "1"));
    let command = ["convert", &token, "purchase", "--external-id", "order 1"];
    assert_eq!(nodes[0].database.run(&command).await.ok(), "1");
    assert_eq!(stats(&nodes[0], "").await["conversions"], 1);

    // Another owner's shop numbers its orders by itself.
    let ada = nodes[0].member("ada").await;
    tracked_link(&ada, "hers").await;
    let token = token_in(&nodes[0].anonymous.visit("hers").await);
    ada.post(PATH, json!({ "click": token, "name": "purchase", "external_id": "order 1" }))
        .await
        .expect(201);
}

#[tokio::test]
async fn a_bad_report_is_refused_by_its_field() {
    let (server, elsewhere) = (TestServer::start().await, TestServer::start().await);
    let id = tracked_link(&server.admin, "a").await;
    let aged =
        |server, days: i64| click(server, id, "", visit_at(Time::now().plus(-days * DAY - HOUR)));
    for (field, value) in [
        ("click", json!("")),
        ("click", json!("雪".repeat(11))),
        ("click", json!(aged(&elsewhere, 0))),
        ("click", json!(aged(&server, 90))),
        ("name", json!(" ")),
        ("name", json!("a\0")),
        ("name", json!("x".repeat(101))),
        ("amount", json!(-1)),
        ("amount", json!(12.5)),
        ("amount", json!(i64::MAX)),
        ("currency", json!("euro")),
        ("currency", json!(null)),
        ("external_id", json!("")),
    ] {
        let mut sale =
            json!({ "click": aged(&server, 89), "name": "a", "amount": 1, "currency": "EUR" });
        sale[field] = value;
        server.admin.post(PATH, sale).await.expect_problem(422, field);
    }
    assert_eq!(server.database.count("conversions").await, 0);
    buy(&server.admin, &aged(&server, 89), 0).await.expect(201);
}

#[tokio::test]
async fn a_shops_key_reads_nothing_and_a_members_reports_only_for_links_that_they_see() {
    let server = TestServer::start().await;
    let (ada, bob) =
        (server.user("ada", Role::Member).await, server.user("bob", Role::Member).await);
    let owner = server.client(Scope::Write, Some(&ada)).await;
    tracked_link(&owner, "a").await;
    let token = token_in(&server.anonymous.visit("a").await);
    let shop = server.client(Scope::Convert, Some(&ada)).await;
    assert_eq!(
        buy(&shop, &token, 1).await.expect(201).json(),
        json!({ "id": "1", "repeated": false })
    );
    for path in ["links", "links/a", "links/a/stats", "stats", "shares", "tags", "export"] {
        shop.get(&format!("/api/v1/{path}")).await.expect(403);
    }
    let bobs = server.client(Scope::Convert, Some(&bob)).await;
    buy(&bobs, &token, 1).await.expect(403);
    assert_eq!(
        server.client(Scope::Read, Some(&bob)).await.get("/api/v1/stats").await.json()["conversions"],
        0
    );
    owner.edit("a", json!({ "shared": true })).await;
    buy(&bobs, &token, 1).await.expect(201);
}

#[tokio::test]
async fn a_form_that_is_sent_twice_gives_two_tokens_of_its_one_click() {
    let server = TestServer::start().await;
    let link =
        json!({ "url": "shop.example", "slug": "a", "max_clicks": 1, "track_conversions": true });
    server.admin.create(link).await;
    for _ in 0..2 {
        let redirect = server.anonymous.submit("/a", &[("snowlink_form", "42")]).await.expect(303);
        buy(&server.admin, &token_in(&redirect), 1).await.expect(201);
    }
    let all = stats(&server, "").await;
    assert_eq!((&all["clicks"], gains(&all["browsers"], "Chrome")), (&json!(1), (2, euros(2))));
}

/// A visit just now, by the visitor with these three numbers.
fn visit_by([a, b, c]: [u8; 3]) -> Visit<'static> {
    Visit { address: Ipv4Addr::new(10, a, b, c).into(), ..visit_at(Time::now()) }
}

#[tokio::test]
async fn neither_untracked_clicks_nor_one_eager_visitor_make_a_winner() {
    let server = TestServer::start().await;
    let urls = ["https://a.example/", "https://b.example/"];
    let id = tracked_link(&server.admin, "a").await;
    let edit = async |fields| server.admin.edit("a", fields).await;
    let splits = urls.map(|url| json!({ "url": url, "weight": 1 }));
    edit(json!({ "splits": splits, "track_conversions": false })).await;
    for number in 0..250 {
        let visit = Visit { at: Time::now().plus(-HOUR), ..visit_by([0, 0, number]) };
        server.app.clicks.record(id, urls[0], &visit);
    }
    edit(json!({ "track_conversions": true })).await;
    for (arm, number) in (0..40).flat_map(|number| [(0, number), (1, number)]) {
        let token = click(&server, id, urls[usize::from(arm)], visit_by([1, arm, number]));
        if number % 2 == 0 {
            buy(&server.admin, &token, 1).await.expect(201);
        }
    }
    let first_arm = async || {
        server.flush().await;
        let arms = server.admin.get("/api/v1/links/a/stats").await.json()["arms"].take();
        assert_eq!([&arms[0]["winner"], &arms[1]["winner"]], [false, false]);
        ["clicks", "tracked_clicks", "tracked_visitors", "converted"].map(|it| arms[0][it].clone())
    };
    assert_eq!(first_arm().await, [290, 40, 40, 20]);

    edit(json!({ "track_conversions": false })).await;
    server.app.clicks.record(id, urls[0], &visit_by([2, 0, 0]));
    assert_eq!(first_arm().await, [291, 40, 40, 20]);

    server.database.sql("DELETE FROM link_edits").await;
    edit(json!({ "track_conversions": true })).await;
    server.database.sql(&format!("UPDATE link_edits SET at = at - {}", HOUR / 2)).await;
    for _ in 0..600 {
        click(&server, id, urls[0], visit_by([2, 0, 0]));
    }
    assert_eq!(first_arm().await[..2], [891, 641]);
}

#[tokio::test]
async fn an_arm_wins_only_once_the_clicks_support_it() {
    let server = TestServer::start().await;
    let urls = ["https://a.example/", "https://b.example/"];
    let id = tracked_link(&server.admin, "a").await;
    let splits = json!({ "splits": urls.map(|url| json!({ "url": url, "weight": 1 })) });
    server.admin.edit("a", splits).await;
    let browser = server.logged_in("chief", Role::Admin).await;
    for (round, has_winner) in [(1, false), (2, true)] {
        for number in 0..20 {
            let [_, second] = [0, 1]
                .map(|arm| click(&server, id, urls[arm], visit_by([round, arm as u8, number])));
            // A click that converts twice has converted once.
            for _ in 0..2 * (number % 2) {
                buy(&server.admin, &second, 1).await.expect(201);
            }
        }
        server.flush().await;
        let arms = server.admin.get("/api/v1/links/a/stats").await.json()["arms"].take();
        assert_eq!([&arms[1]["clicks"], &arms[1]["converted"]], [20 * round, 10 * round]);
        assert_eq!([&arms[0]["rate"], &arms[1]["rate"]], [0.0, 0.5]);
        assert_eq!([&arms[0]["winner"], &arms[1]["winner"]], [false, has_winner]);
        let page = browser.get(&format!("/-/links/{id}/stats")).await.text;
        assert_eq!([page.contains("Winner<"), !page.contains("No winner yet")], [has_winner; 2]);
    }
}

#[tokio::test]
async fn erasing_or_deleting_takes_the_conversions_and_voids_the_tokens() {
    let server = TestServer::start().await;
    let mut tokens = Vec::new();
    for slug in ["erased", "deleted", "kept"] {
        tracked_link(&server.admin, slug).await;
        let token = token_in(&server.anonymous.visit(slug).await);
        buy(&server.admin, &token, 1).await.expect(201);
        tokens.push(token);
    }
    server.admin.delete("/api/v1/links/erased/clicks").await.expect(204);
    assert_eq!(server.database.count("conversions").await, 2);
    server.admin.delete("/api/v1/links/deleted").await.expect(204);
    assert_eq!(stats(&server, "").await["conversions"], 1);
    server.app.clicks.expire(Time::now()).await.unwrap();
    assert_eq!(server.database.count("conversions").await, 1);
    for token in &tokens[..2] {
        assert!(buy(&server.admin, token, 1).await.expect_problem(422, "click").contains("erased"));
    }
    buy(&server.admin, &token_in(&server.anonymous.visit("erased").await), 1).await.expect(201);
    assert_eq!(stats(&server, "").await["conversions"], 2);
}

#[tokio::test]
async fn a_webhook_announces_each_new_conversion_and_forgets_an_erased_one() {
    let (server, receiver) =
        (TestServer::with(&["--webhook-allow-private", "true"]).await, Receiver::start().await);
    let hook = json!({ "url": receiver.url, "events": ["conversion.recorded"] });
    let hook = server.admin.post("/api/v1/webhooks", hook).await.expect(201).json();
    tracked_link(&server.admin, "a").await;
    let own = json!({ "external_id": "a-1", "metadata": { "customer": 77 } });
    server.admin.edit("a", own.clone()).await;
    let token = token_in(&server.anonymous.visit("a").await);
    for status in [201, 200] {
        let sale = json!({ "click": token, "name": "sale", "amount": 9, "currency": "usd", "external_id": "o1" });
        server.admin.post(PATH, sale).await.expect(status);
    }
    let body = receiver.wait_for(1).await.remove(0).body;
    assert_eq!(body["type"], "conversion.recorded");
    let texts = ["code", "name", "currency", "external_id"].map(|field| &body["data"][field]);
    assert_eq!(
        (texts.map(|it| it.as_str().unwrap()), &body["data"]["amount"]),
        (["a", "sale", "USD", "o1"], &json!(9))
    );
    for field in ["external_id", "metadata"] {
        assert_eq!(body["data"][format!("link_{field}")], own[field]);
    }

    server.admin.delete("/api/v1/links/a/clicks").await.expect(204);
    let path = format!("/api/v1/webhooks/{}/deliveries", hook["id"].as_str().unwrap());
    let deliveries = server.admin.get(&path).await.json()["deliveries"].take();
    assert_eq!(deliveries.as_array().unwrap().len(), 1);
    let kept =
        server.admin.get(&format!("{path}/{}", deliveries[0]["id"].as_str().unwrap())).await.text;
    assert!(kept.contains("\"erased\":true") && !kept.contains("USD"), "{kept}");
}
