//! A click limit is a promise in both directions: no more get through, and no fewer.

use std::time::Duration;

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::json;
use snowlink::model::account::Role;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    time::timeout,
};

use super::{TARGET, assert_tells_nothing, link};
use crate::support::{BROWSER, Client, Reply, TestServer, between, eventually};

/// Opens a link's gate, and returns the number in its form.
async fn form_number(client: &Client, path: &str) -> String {
    let page = client.get(path).await.expect(200).text;
    between(&page, "name=\"snowlink_form\" value=\"", "\"").into()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_limit_set_later_counts_the_clicks_that_any_node_has_yet_to_store() {
    let here = TestServer::start().await;
    let there = here.sibling().await;
    for node in [&here, &there] {
        let path = link(&here, json!({})).await;
        for _ in 0..5 {
            node.anonymous.get(&path).await.expect(302);
        }
        here.admin
            .patch(&format!("/api/v1/links{path}"), json!({ "max_clicks": 6 }))
            .await
            .expect(200);
        here.anonymous.get(&path).await.expect(302);
        here.anonymous.get(&path).await.expect(410);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn waiting_visitors_share_a_commit() {
    let server = TestServer::start().await;
    let path = link(&server, json!({ "max_clicks": 75 })).await;
    let replies = join_all((0..100).map(|_| server.anonymous.get(&path))).await;
    assert_eq!(replies.iter().filter(|reply| reply.status == 302).count(), 75);
    assert!(server.database.count("click_tickets WHERE clicks > 1").await > 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_visit_that_fails_while_the_database_stalls_spends_nothing() {
    let server = TestServer::start().await;
    let path = link(&server, json!({ "max_clicks": 1 })).await;
    let stall = server.database.stall_writes().await;
    server.anonymous.get(&path).await.expect(503);
    stall.end().await;
    assert_eq!(server.anonymous.get(&path).await.location(), TARGET);
    server.anonymous.get(&path).await.expect(410);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_click_that_is_spent_after_its_visitor_gave_up_comes_back_on_every_node() {
    let here = TestServer::start().await;
    let there = here.sibling().await;
    let path = link(&here, json!({ "max_clicks": 1 })).await;
    Reply::to(here.anonymous.request(Method::HEAD, &path)).await.expect(200);
    let stall = here.database.stall_writes().await;
    let mut impatient = TcpStream::connect(here.app.settings.listen).await.unwrap();
    let request =
        format!("GET {path} HTTP/1.1\r\nHost: localhost\r\nUser-Agent: {BROWSER}\r\n\r\n");
    impatient.write_all(request.as_bytes()).await.unwrap();
    assert!(timeout(Duration::from_secs(1), impatient.read(&mut [0])).await.is_err());
    // The server closes its own half once it has noticed.
    impatient.shutdown().await.unwrap();
    assert_eq!(impatient.read(&mut [0]).await.unwrap(), 0);
    stall.end().await;
    eventually("the click is refunded", async || here.database.count("changes").await > 0).await;
    eventually("it can be used", async || there.anonymous.get(&path).await.status == 302).await;
    here.anonymous.get(&path).await.expect(410);
}

#[tokio::test(flavor = "multi_thread")]
async fn one_form_spends_one_click_and_its_repeat_gets_the_same_redirect_for_a_while() {
    let here = TestServer::start().await;
    let there = here.sibling().await;
    let path = link(&here, json!({ "max_clicks": 1, "password": "x" })).await;
    let (own, other) =
        (form_number(&here.anonymous, &path).await, form_number(&here.anonymous, &path).await);
    let send = async |node: &TestServer, form: &str, password: &str| {
        node.anonymous.submit(&path, &[("password", password), ("snowlink_form", form)]).await
    };
    let mut replies = join_all([&here, &here, &there].map(|node| send(node, &own, "x"))).await;
    replies.push(send(&there, &own, "x").await);
    assert!(replies.iter().all(|reply| reply.location() == TARGET), "{replies:?}");
    assert_tells_nothing(&send(&here, &own, "wrong").await.expect(403));
    assert_tells_nothing(&send(&here, &other, "x").await.expect(410));
    here.flush().await;
    there.flush().await;
    assert_eq!(here.admin.link(&path[1..]).await["clicks"], 1);

    here.database.sql("UPDATE click_tickets SET at = at - 61000").await;
    send(&here, &own, "x").await.expect(410);
}

#[tokio::test]
async fn office_s_check_of_a_link_spends_nothing() {
    let server = TestServer::start().await;
    let path = link(&server, json!({ "max_clicks": 1 })).await;
    let office =
        "Mozilla/4.0 (compatible; MSIE 7.0; Windows NT 10.0; Trident/7.0; ms-office; MSOffice 16)";
    assert_tells_nothing(&server.anonymous.with("user-agent", office).get(&path).await.expect(200));
    server.anonymous.get(&path).await.expect(302);
}

#[tokio::test]
async fn with_confirm_everybody_gets_the_button_first() {
    let server = TestServer::start().await;
    for fields in [
        json!({ "confirm": true }),
        json!({ "confirm": true, "max_clicks": 1, "redirect_status": 308 }),
    ] {
        let path = link(&server, fields).await;
        assert_tells_nothing(&server.anonymous.get(&path).await.expect(200));
        let form = form_number(&server.anonymous, &path).await;
        let reply = server.anonymous.submit(&path, &[("snowlink_form", &form)]).await;
        assert_eq!(reply.expect(303).location(), TARGET);
    }
}

#[tokio::test]
async fn the_forms_choose_confirm_for_a_limit_of_one_and_the_editor_can_undo_that() {
    let server = TestServer::start().await;
    let browser = server.logged_in("owner", Role::Member).await;
    let send = async |path: &str, slug, limit| {
        browser.submit(path, &[("url", TARGET), ("slug", slug), ("max_clicks", limit)]).await;
        server.admin.link(slug).await
    };
    assert_eq!(send("/", "once", "1").await["confirm"], true);
    let twice = send("/", "twice", "2").await;
    assert_eq!(twice["confirm"], false);
    let editor = format!("/-/links/{}/edit", twice["id"].as_str().unwrap());
    assert_eq!(send(&editor, "twice", "1").await["confirm"], true);
    assert_eq!(send(&editor, "twice", "1").await["confirm"], false);
}
