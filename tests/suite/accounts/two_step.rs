//! Two-step login, and the doors that must not lead round it.

use serde_json::json;
use snowlink::model::{
    account::{Caller, Role, Scope, User},
    time::Time,
};
use totp_rs::Totp;

use super::{CONFIRMED, is_logged_in, page_of};
use crate::support::{Client, PASSWORD, Reply, TestServer, between, path_of};

const SETTINGS: &str = "/-/account/two-step";
const SECOND_STEP: &str = "/-/login/code";

/// An authenticator app.
struct App(Totp);

impl App {
    fn scan(page: &Reply) -> Self {
        let address = between(&page.text, "href=\"otpauth", "\"").replace("&#38;", "&");
        Self(Totp::from_url(format!("otpauth{address}")).unwrap())
    }

    /// The code of so many half minutes from now.
    fn code(&self, steps: i64) -> String {
        self.0.generate((Time::now().0 / 1000 + 30 * steps).unsigned_abs()).to_string()
    }
}

struct Enrolled {
    user: User,
    app: App,
    recovery: Vec<String>,
    browser: Client,
}

fn recovery_codes(page: &Reply) -> Vec<String> {
    between(&page.text, "<pre class=\"secret\">", "<").lines().map(String::from).collect()
}

/// The browser that has got the cookie of `reply`.
fn after(server: &TestServer, reply: &Reply) -> Client {
    server.anonymous.with("cookie", reply.cookie())
}

async fn enrol(server: &TestServer, name: &str) -> Enrolled {
    let user = server.user(name, Role::Member).await;
    let browser = server.browser(&user).await;
    let app = App::scan(&browser.get(SETTINGS).await.expect(200));
    let fields = [("action", "start"), ("code", &app.code(0)), ("current", PASSWORD)];
    let done = browser.submit(SETTINGS, &fields).await.expect(200);
    let user = User { two_step: true, ..user };
    Enrolled { user, app, recovery: recovery_codes(&done), browser: after(server, &done) }
}

/// A browser that has given the right password.
async fn half_way(server: &TestServer, name: &str) -> Client {
    let reply = server.anonymous.log_in(name, PASSWORD).await.expect(303);
    assert!(reply.location().starts_with(SECOND_STEP));
    after(server, &reply)
}

async fn enter(browser: &Client, code: &str) -> Reply {
    browser.submit(SECOND_STEP, &[("code", code), ("next", "/-/stats")]).await
}

async fn yourls(server: &TestServer, name: &str) -> Reply {
    let fields =
        [("action", "db-stats"), ("format", "json"), ("username", name), ("password", PASSWORD)];
    server.anonymous.submit("/yourls-api.php", &fields).await
}

#[tokio::test]
async fn turning_it_on_takes_the_password_and_a_code_and_ends_other_logins() {
    let server = TestServer::start().await;
    let user = server.user("member", Role::Member).await;
    let (here, elsewhere) = (server.browser(&user).await, server.browser(&user).await);
    let app = App::scan(&here.get(SETTINGS).await);
    assert_eq!(app.0, App::scan(&here.get(SETTINGS).await).0);
    assert_ne!(app.0, App::scan(&elsewhere.get(SETTINGS).await).0);
    let start = async |code: String, current| {
        here.submit(SETTINGS, &[("action", "start"), ("code", &code), ("current", current)]).await
    };
    start(app.code(0), "wrong").await.expect(422);
    start(app.code(5), PASSWORD).await.expect(422);
    let done = start(app.code(0), PASSWORD).await.expect(200);
    assert_eq!(recovery_codes(&done).len(), 10);
    assert!(is_logged_in(&after(&server, &done)).await && !is_logged_in(&elsewhere).await);
}

#[tokio::test]
async fn a_second_tap_shows_the_same_recovery_codes_although_the_first_ended_the_login() {
    let server = TestServer::start().await;
    let browser = server.logged_in("member", Role::Member).await;
    let page = browser.get(SETTINGS).await;
    let (once, code) =
        (between(&page.text, "name=\"once\" value=\"", "\""), App::scan(&page).code(0));
    let fields = [("once", once), ("action", "start"), ("code", &code), ("current", PASSWORD)];
    let mut shown = Vec::new();
    for _ in 0..2 {
        let sent = browser.submit(SETTINGS, &fields).await.expect(303);
        shown.push(recovery_codes(&after(&server, &sent).get(sent.location()).await.expect(200)));
    }
    assert_eq!(shown[0], shown[1]);
}

#[tokio::test]
async fn a_password_alone_gives_nothing_and_each_code_works_once() {
    let server = TestServer::start().await;
    let Enrolled { app, recovery, .. } = enrol(&server, "member").await;
    let first = server.anonymous.log_in("member", PASSWORD).await;
    let as_session = first.cookie().replace("snowlink_pending", "snowlink_session");
    assert!(!is_logged_in(&server.anonymous.with("cookie", as_session)).await);

    let (browser, code) = (after(&server, &first), app.code(1));
    assert!(enter(&browser, &app.code(4)).await.expect(422).text.contains("code is wrong"));
    let passed = enter(&browser, &format!(" {} {} ", &code[..3], &code[3..])).await.expect(303);
    assert_eq!(passed.location(), "/-/stats");
    assert!(is_logged_in(&after(&server, &passed)).await);
    assert!(enter(&browser, &recovery[0]).await.location().contains("done=too-slow"));

    let sibling = server.sibling().await;
    let browser = half_way(&sibling, "member").await;
    assert!(enter(&browser, &code).await.expect(422).text.contains("used already"));
    enter(&browser, &recovery[0].to_uppercase().replace('-', " ")).await.expect(303);
    enter(&half_way(&server, "member").await, &recovery[0]).await.expect(422);
}

#[tokio::test]
async fn guessing_codes_is_slowed_across_logins_and_recovery_codes_still_work() {
    let server = TestServer::start().await;
    let Enrolled { app, recovery, .. } = enrol(&server, "member").await;
    for _ in 0..2 {
        let browser = half_way(&server, "member").await;
        for _ in 0..5 {
            enter(&browser, &app.code(9)).await.expect(422);
        }
    }
    let browser = half_way(&server, "member").await;
    assert!(enter(&browser, &app.code(1)).await.expect(429).text.contains("in 5 minutes"));
    server.database.sql("UPDATE users SET next_code_at = 0").await;
    enter(&browser, &app.code(9)).await.expect(422);
    assert!(enter(&browser, &app.code(1)).await.expect(429).text.contains("in 10 minutes"));
    enter(&browser, &recovery[0]).await.expect(303);
}

#[tokio::test]
async fn neither_a_reset_link_nor_yourls_gets_round_it() {
    let server = TestServer::start().await;
    let Enrolled { user, .. } = enrol(&server, "member").await;
    server.user("plain", Role::Member).await;
    yourls(&server, "plain").await.expect(200);
    assert!(yourls(&server, "member").await.expect(403).text.contains("Use an API key"));

    let link = server.app.accounts.reset_link(&Caller::operator(), &user).await.unwrap();
    let reset = server.anonymous.submit(path_of(&link), &[("password", "a new password")]).await;
    assert!(reset.location().starts_with(SECOND_STEP));
    assert!(!is_logged_in(&after(&server, &reset)).await);
}

#[tokio::test]
async fn renewing_the_recovery_codes_and_turning_it_off_take_a_code() {
    let server = TestServer::start().await;
    let Enrolled { app, recovery, browser, .. } = enrol(&server, "member").await;
    let change = async |action, code: &str| {
        browser.submit(SETTINGS, &[("action", action), ("code", code)]).await
    };
    change("renew", "").await.expect(422);
    let fresh = recovery_codes(&change("renew", &app.code(1)).await.expect(200));
    change("stop", &recovery[0]).await.expect(422);
    let stopped = change("stop", &fresh[0]).await.expect(303);
    assert!(is_logged_in(&after(&server, &stopped)).await);
    assert_eq!(server.anonymous.log_in("member", PASSWORD).await.location(), "/-/");
    assert_eq!(server.database.count("recovery_codes").await, 0);
}

#[tokio::test]
async fn an_administrator_or_the_shell_resets_it() {
    let server = TestServer::start().await;
    let chief = server.logged_in("chief", Role::Admin).await;
    let (one, two) = (enrol(&server, "one").await, enrol(&server, "two").await);
    let (path, reset) = (page_of(&one.user), ("action", "reset-two-step"));
    assert!(chief.submit(&path, &[reset]).await.expect(200).text.contains("make sure"));
    assert!(is_logged_in(&one.browser).await);
    chief.submit(&path, &[reset, CONFIRMED]).await.expect(303);

    assert!(server.database.run(&["user", "list"]).await.ok().ends_with("two    member  two-step"));
    server.database.run(&["user", "reset-two-step", "two"]).await.ok();
    for Enrolled { user, browser, .. } in [one, two] {
        assert!(!is_logged_in(&browser).await);
        assert_eq!(server.anonymous.log_in(&user.name, PASSWORD).await.location(), "/-/");
    }
}

#[tokio::test]
async fn where_it_is_required_every_way_in_leads_to_setting_it_up() {
    let before = TestServer::start().await;
    let user = before.user("member", Role::Member).await;
    let earlier = before.anonymous.log_in("member", PASSWORD).await;
    let server = TestServer::on(before.database.clone(), &["--require-two-step", "true"]).await;
    assert!(!is_logged_in(&after(&server, &earlier)).await);
    yourls(&server, "member").await.expect(403);
    let key = server.client(Scope::Write, Some(&user)).await;
    key.create(json!({ "url": "example.com" })).await;

    let invitation =
        server.app.accounts.invite(&Caller::operator(), Role::Admin, "").await.unwrap();
    let fields = [("name", "newcomer"), ("password", PASSWORD)];
    let joined = server.anonymous.submit(path_of(&invitation), &fields).await;
    assert!(
        joined.location().starts_with(SECOND_STEP) && !is_logged_in(&after(&server, &joined)).await
    );

    let browser = half_way(&server, "member").await;
    let app = App::scan(&browser.get(SECOND_STEP).await.expect(200));
    let done = enter(&browser, &app.code(0)).await.expect(200);
    let browser = after(&server, &done);
    assert!(is_logged_in(&browser).await);
    let stopped = browser.submit(SETTINGS, &[("action", "stop"), ("code", &app.code(1))]).await;
    assert!(stopped.location().starts_with(SECOND_STEP) && !is_logged_in(&browser).await);
}

#[tokio::test]
async fn the_address_of_a_refused_set_up_shows_its_secret_to_no_other_browser() {
    let server = TestServer::with(&["--require-two-step", "true"]).await;
    server.user("member", Role::Member).await;
    let browser = half_way(&server, "member").await;
    let page = browser.get(SECOND_STEP).await;
    let (once, app) = (between(&page.text, "name=\"once\" value=\"", "\""), App::scan(&page));
    let refused = browser.submit(SECOND_STEP, &[("once", once), ("code", &app.code(5))]).await;
    assert_eq!(App::scan(&browser.get(refused.location()).await.expect(422)).0, app.0);
    let elsewhere = server.anonymous.get(refused.location()).await.expect(303);
    assert!(elsewhere.location().starts_with("/-/login?"));
}
