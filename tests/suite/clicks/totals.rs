//! The totals of very many links wait in the database for those of later batches, and come out exact.

use std::sync::Arc;

use serde_json::json;
use snowlink::{
    app::App,
    clicks::Visit,
    model::{account::Caller, time::Time},
    store::Totals,
};

use super::{open_app, visit_at};
use crate::support::{Database, TestServer, eventually};

/// More than one step adds.
const LINKS: i64 = 9000;

async fn database_with_links() -> Arc<Database> {
    let database = Database::new().await;
    open_app(&database, &[]).await;
    database
        .sql(&format!(
            "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {LINKS})
             INSERT INTO url_mappings (id, domain, code, created_at, url)
             SELECT i, '', 'c' || i, i, 'https://example.com/' FROM n"
        ))
        .await;
    Arc::new(database)
}

/// A person clicks each link, and a bot the even ones.
async fn busy_second(app: &App) {
    let person = visit_at(Time::now());
    let bot = Visit { user_agent: b"curl/8.5.0", ..person };
    (1..=LINKS).for_each(|id| app.clicks.record(id, "", &person));
    (2..=LINKS).step_by(2).for_each(|id| app.clicks.record(id, "", &bot));
    app.clicks.flush_with(Totals::MayWait).await.unwrap();
}

/// How many links have the totals of so many busy seconds.
async fn exact(database: &Database, seconds: i64) -> i64 {
    let totals = format!("clicks = {seconds} AND bots = {seconds} * (1 - link_id % 2)");
    database.count(&format!("link_counts WHERE {totals}")).await
}

#[tokio::test]
async fn totals_wait_while_the_load_lasts_and_are_added_when_it_ends() {
    let database = database_with_links().await;
    let app = open_app(&database, &[]).await;
    busy_second(&app).await;
    busy_second(&app).await;
    assert_eq!((database.clicks().await, database.count("link_counts").await), (3 * LINKS, 0));

    app.clicks.flush_with(Totals::MayWait).await.unwrap();
    app.clicks.add_due_totals().await.unwrap();
    assert_eq!((exact(&database, 2).await, database.count("waiting_totals").await), (LINKS, 0));
    while app.clicks.is_reranking() {
        app.clicks.flush().await.unwrap();
    }
    assert_eq!(database.count("url_mappings WHERE popularity = 2").await, LINKS);
}

#[tokio::test]
async fn nodes_that_add_the_same_totals_at_once_count_each_click_once() {
    let database = database_with_links().await;
    let (one, other) = (open_app(&database, &[]).await, open_app(&database, &[]).await);
    let work = async |app: &App| {
        for _ in 0..2 {
            busy_second(app).await;
            app.clicks.add_waiting_totals().await.unwrap();
        }
    };
    tokio::join!(work(&one), work(&other));
    assert_eq!(exact(&database, 4).await, LINKS);
}

#[tokio::test]
async fn a_server_adds_the_totals_that_a_killed_one_left() {
    let database = database_with_links().await;
    busy_second(&*open_app(&database, &[]).await).await;
    let _server = TestServer::on(database.clone(), &[]).await;
    eventually("the totals are added", async || exact(&database, 1).await == LINKS).await;
}

#[tokio::test]
async fn waiting_totals_bring_back_no_clicks_of_an_erased_or_deleted_link() {
    let database = database_with_links().await;
    let (app, operator) = (open_app(&database, &[]).await, Caller::operator());
    busy_second(&app).await;
    busy_second(&app).await;
    app.clicks.erase(1).await.unwrap();
    let link = app.links.get_to_edit(&operator, 3).await.unwrap();
    app.links.delete(&operator, &link).await.unwrap();
    assert_eq!(
        database
            .run(&["stats", "--csv"])
            .await
            .ok()
            .matches(&format!("total,period,{},", 2 * LINKS - 4))
            .count(),
        1
    );
    app.clicks.expire(Time::now()).await.unwrap();
    assert_eq!(database.clicks().await, 3 * LINKS - 4);

    app.clicks.add_waiting_totals().await.unwrap();
    app.clicks.expire(Time::now()).await.unwrap();
    assert_eq!(database.count("link_counts WHERE link_id IN (1, 3)").await, 0);
    assert_eq!((exact(&database, 2).await, database.clicks().await), (LINKS - 2, 3 * LINKS - 4));
}

#[tokio::test]
async fn statistics_have_the_clicks_whose_totals_wait() {
    let database = database_with_links().await;
    database.sql("INSERT INTO link_tags SELECT id, 'most' FROM url_mappings WHERE id > 10").await;
    database.sql("INSERT INTO link_tags SELECT id, 'few' FROM url_mappings WHERE id <= 10").await;
    busy_second(&*open_app(&database, &[]).await).await;
    for (subject, clicks) in [("c7", 1), ("--tag=few", 10), ("--tag=most", LINKS - 10)] {
        let figures = database.run(&["stats", subject, "--csv"]).await.ok();
        assert!(figures.contains(&format!("total,period,{clicks},")), "{figures}");
    }
    assert_eq!(database.count("link_counts").await, 0);
}

#[tokio::test]
async fn a_new_click_limit_counts_the_clicks_whose_totals_wait() {
    let server = TestServer::on(database_with_links().await, &[]).await;
    busy_second(&*open_app(&server.database, &[]).await).await;
    server.admin.patch("/api/v1/links/c7", json!({ "max_clicks": 2 })).await.expect(200);
    server.anonymous.visit("c7").await.expect(302);
    server.anonymous.visit("c7").await.expect(410);
}
