//! Links with times, limits and passwords.

mod limits;

use futures_util::future::{join_all, select_all};
use reqwest::Method;
use serde_json::{Value, json};
use snowlink::model::{
    account::{Caller, Role},
    time::Time,
};

use crate::support::{PASSWORD, Reply, TestServer, eventually};

const TARGET: &str = "https://example.com/confidential";

async fn link(server: &TestServer, mut fields: Value) -> String {
    fields["url"] = TARGET.into();
    fields["title"] = "confidential".into();
    format!("/{}", server.admin.create(fields).await)
}

#[track_caller]
fn assert_tells_nothing(reply: &Reply) {
    assert!(!format!("{:?}{}", reply.headers, reply.text).contains("confidential"), "{reply:?}");
    assert_eq!(reply.header("cache-control"), "no-store");
}

#[tokio::test]
async fn nothing_reveals_the_target_of_a_closed_or_guarded_link() {
    let server = TestServer::start().await;
    let previewer = server.anonymous.with("user-agent", "WhatsApp/2.24.20.89 A");
    let links = [
        (json!({ "password": "x" }), 200, "needs a password"),
        (json!({ "max_clicks": 1 }), 200, "limited uses"),
        (json!({ "disabled": true, "fallback_url": TARGET }), 410, "turned off"),
        (json!({ "expires_at": "2020-01-01T00:00:00Z" }), 410, "has ended"),
        (json!({ "starts_at": "2999-01-01T00:00:00Z" }), 404, "not active yet"),
    ];
    for (fields, status, words) in links {
        let path = link(&server, fields).await;
        let replies = [
            previewer.get(&path).await,
            Reply::to(server.anonymous.request(Method::HEAD, &path)).await,
            server.anonymous.get(&format!("{path}+")).await,
        ];
        assert!(replies[0].text.contains(words), "{}", replies[0].text);
        let prefetch = server.anonymous.with("sec-purpose", "prefetch;prerender").get(&path).await;
        assert_tells_nothing(&prefetch.expect(503));
        for reply in replies {
            assert_tells_nothing(&reply.expect(status));
        }
    }
    assert_eq!(server.database.count("url_mappings WHERE used_clicks > 0").await, 0);
}

#[tokio::test]
async fn a_cached_link_starts_and_ends_on_time() {
    let server = TestServer::start().await;
    let soon = || Time::now().plus(700);
    let starting = link(&server, json!({ "starts_at": soon() })).await;
    let ending =
        link(&server, json!({ "expires_at": soon(), "fallback_url": "example.com/after" })).await;
    eventually("it starts", async || server.anonymous.get(&starting).await.location() == TARGET)
        .await;
    eventually("it ends", async || {
        server.anonymous.get(&ending).await.location().ends_with("/after")
    })
    .await;
    assert_eq!(server.admin.link(&ending[1..]).await["state"], "ended");
}

#[tokio::test(flavor = "multi_thread")]
async fn of_fifty_simultaneous_visitors_on_two_nodes_only_the_allowed_get_through() {
    let one = TestServer::start().await;
    let nodes = [one.sibling().await, one];
    for allowed in [1, 7] {
        let path = link(&nodes[0], json!({ "max_clicks": allowed })).await;
        let replies = join_all((0..50).map(|at| nodes[at % 2].anonymous.get(&path))).await;
        let count = |status| replies.iter().filter(|reply| reply.status == status).count();
        assert_eq!((count(302), count(410)), (allowed, 50 - allowed));
    }
}

#[tokio::test]
async fn a_person_taken_for_a_bot_continues_with_the_button_and_counts_as_a_person() {
    let server = TestServer::start().await;
    let path = link(&server, json!({ "max_clicks": 1, "fallback_url": "example.com/after" })).await;
    let odd = server.anonymous.with("user-agent", "curl/8.5.0");
    odd.get(&path).await.expect(200);
    assert_eq!(odd.submit(&path, &[("password", "")]).await.expect(303).location(), TARGET);
    assert_eq!(odd.get(&path).await.expect(302).location(), "https://example.com/after");
    server.flush().await;
    assert_eq!(server.admin.link(&path[1..]).await["clicks"], 1);

    server
        .admin
        .patch(&format!("/api/v1/links{path}"), json!({ "max_clicks": 2 }))
        .await
        .expect(200);
    assert_eq!(server.anonymous.get(&path).await.location(), TARGET);
}

#[tokio::test]
async fn a_password_combines_with_a_limit_and_is_never_posted_on() {
    let server = TestServer::start().await;
    let path =
        link(&server, json!({ "password": "sésame", "max_clicks": 1, "redirect_status": 307 }))
            .await;
    let enter = async |password| server.anonymous.submit(&path, &[("password", password)]).await;
    assert_tells_nothing(&enter("wrong").await.expect(403));
    assert_tells_nothing(&server.anonymous.submit(&path, &[]).await.expect(403));
    assert_eq!(enter("se\u{301}same").await.expect(303).location(), TARGET);
    enter("sésame").await.expect(410);

    // The form was opened before the guards were lifted.
    let open = json!({ "password": null, "max_clicks": null });
    server.admin.patch(&format!("/api/v1/links{path}"), open).await.expect(200);
    server
        .anonymous
        .submit(&path, &[("password", "sésame"), ("snowlink_form", "1")])
        .await
        .expect(303);
}

#[tokio::test]
async fn links_of_a_batch_that_share_a_password_are_hashed_once() {
    let server = TestServer::start().await;
    let passwords = ["north", "south", "north", "north"];
    let links = passwords.iter().zip(1..).map(|(password, number)| {
        json!({ "url": TARGET, "slug": format!("door-{number}"), "password": password })
    });
    server.admin.post("/api/v1/links/batch", json!({ "links": Vec::from_iter(links) })).await;

    let hashes = "(SELECT DISTINCT password_hash FROM url_mappings) hashes";
    assert_eq!(server.database.count(hashes).await, 2);
    for (password, number) in passwords.into_iter().zip(1..) {
        let path = format!("/door-{number}");
        let reply = server.anonymous.submit(&path, &[("password", password)]).await;
        assert_eq!(reply.expect(303).location(), TARGET);
    }
}

#[tokio::test]
async fn batches_with_a_thousand_passwords_each_hold_up_no_login() {
    let server = TestServer::start().await;
    server.user("ada", Role::Member).await;
    let link = |number| json!({ "url": TARGET, "password": format!("password {number}") });
    let batch = json!({ "links": Vec::from_iter((0..1000).map(link)) });
    let batches = (0..3).map(|_| Box::pin(server.admin.post("/api/v1/links/batch", batch.clone())));
    let logins = async {
        for _ in 0..5 {
            let fields = [("name", "ada"), ("password", PASSWORD)];
            server.anonymous.submit("/-/login", &fields).await.expect(303);
        }
    };
    tokio::select! {
        (reply, ..) = select_all(batches) => panic!("a batch was answered first: {}", reply.status),
        () = logins => {}
    }
}

#[tokio::test]
async fn guesses_are_throttled_but_a_crowd_with_the_password_is_not() {
    let server = TestServer::start().await;
    let path = link(&server, json!({ "password": "right" })).await;
    let enter =
        async |password| server.anonymous.submit(&path, &[("password", password)]).await.status;
    assert_eq!(join_all((0..15).map(|_| enter("right"))).await, [303; 15]);
    let mut guesses = join_all((0..12).map(|_| enter("wrong"))).await;
    guesses.sort_unstable();
    assert_eq!(guesses, [[403; 10].as_slice(), &[429; 2]].concat());
    assert_eq!(enter("right").await, 429);
}

#[tokio::test]
async fn strangers_guesses_lock_nobody_out_and_a_new_password_clears_the_count() {
    let server = TestServer::with(&["--trusted-proxies", "127.0.0.1"]).await;
    let user = server.user("chief", Role::Admin).await;
    let path = link(&server, json!({ "password": PASSWORD })).await;
    for path in [&*path, "/-/login"] {
        let enter = async |from: u8, password: &str| {
            let client = server.anonymous.with("x-forwarded-for", format!("192.0.2.{from}"));
            client.submit(path, &[("name", "chief"), ("password", password)]).await.status
        };
        // Two guesses from one address and one from another leave the only count of three.
        server.database.sql("DELETE FROM attempts").await;
        assert_eq!(
            [enter(1, "wrong").await, enter(1, "wrong").await, enter(2, "wrong").await],
            [403; 3]
        );
        server.database.sql("UPDATE attempts SET count = 200 WHERE count = 3").await;
        assert_eq!(
            [enter(3, "wrong").await, enter(3, "wrong").await, enter(1, "wrong").await],
            [403, 429, 429]
        );
        assert_eq!([enter(4, PASSWORD).await, enter(4, PASSWORD).await], [303; 2]);
    }
    server
        .app
        .accounts
        .reset_password(&Caller::operator(), user.id, "a new password")
        .await
        .unwrap();
    let guesser = server.anonymous.with("x-forwarded-for", "192.0.2.3");
    guesser.log_in("chief", "a new password").await.expect(303);
}

#[tokio::test]
async fn the_form_passes_on_where_the_visitor_came_from() {
    let server = TestServer::start().await;
    let path = link(&server, json!({ "password": "x" })).await;
    let form =
        server.anonymous.with("referer", "https://blog.example/post?token=1").get(&path).await.text;
    assert!(form.contains("name=\"referrer\" value=\"https://blog.example/post\""));
    let fields = [("password", "x"), ("referrer", "https://blog.example/post")];
    server
        .anonymous
        .with("referer", &server.anonymous.origin)
        .submit(&path, &fields)
        .await
        .expect(303);
    server.flush().await;
    assert_eq!(
        server.admin.get("/api/v1/stats").await.json()["referrers"][0]["name"],
        "blog.example"
    );
}

#[tokio::test]
async fn a_wait_reads_in_words() {
    let server = TestServer::start().await;
    server.admin.create(json!({ "url": "example.com", "slug": "a", "password": "secret" })).await;
    for _ in 0..10 {
        server.anonymous.submit("/a", &[("password", "wrong")]).await.expect(403);
    }
    let page = server.anonymous.submit("/a", &[("password", "wrong")]).await.expect(429).text;
    assert!(page.contains(" minutes."), "{page}");
}
