//! What the tests of breakdowns, conversions and reports share.

use serde_json::{Value, json};

use crate::support::{Client, Reply, TestServer};

/// The name and the clicks of each row of a breakdown.
pub fn rows(breakdown: &Value) -> Vec<(&str, i64)> {
    let rows = breakdown.as_array().unwrap().iter();
    rows.map(|row| (row["name"].as_str().unwrap(), row["clicks"].as_i64().unwrap())).collect()
}

/// The statistics of all links, with every click so far.
pub async fn stats(server: &TestServer, query: &str) -> Value {
    server.flush().await;
    server.admin.get(&format!("/api/v1/stats?{query}")).await.expect(200).json()
}

/// Makes a link that gives out tokens, and returns its ID.
pub async fn tracked_link(maker: &Client, slug: &str) -> i64 {
    let link = json!({ "url": "https://shop.example/", "slug": slug, "track_conversions": true });
    let link = maker.post("/api/v1/links", link).await.expect(201).json();
    link["id"].as_str().unwrap().parse().unwrap()
}

pub fn token_in(redirect: &Reply) -> String {
    let (_, rest) = redirect.location().split_once("snl_click=").expect("a token");
    rest.split(['&', '#']).next().unwrap().into()
}

/// Reports a purchase for so many euro cents.
pub async fn buy(shop: &Client, token: &str, amount: i64) -> Reply {
    let sale = json!({ "click": token, "name": "purchase", "amount": amount, "currency": "EUR" });
    shop.post("/api/v1/conversions", sale).await
}

pub fn euros(amount: i64) -> Value {
    json!([{ "currency": "EUR", "amount": amount }])
}
