//! Set-up, invitations, logins and passwords, through the pages.

mod resets;
mod two_step;
mod users;

use snowlink::model::account::{Caller, Role, User};

use crate::support::{Client, PASSWORD, TestServer, path_of};

const CONFIRMED: (&str, &str) = ("confirmed", "yes");

async fn is_logged_in(client: &Client) -> bool {
    client.get("/-/account").await.status == 200
}

fn page_of(user: &User) -> String {
    format!("/-/admin/users/{}", user.id)
}

#[tokio::test]
async fn the_setup_link_makes_one_administrator_and_then_no_setup_link_works() {
    let server = TestServer::start().await;
    let link = async || server.app.accounts.setup_link().await.unwrap();
    let (first, second) = (link().await.unwrap(), link().await.unwrap());
    let join = async |link: &str, password| {
        server.anonymous.submit(path_of(link), &[("name", "chief"), ("password", password)]).await
    };
    assert!(join(&first, "short").await.expect(422).text.contains("8 or more"));
    let browser =
        server.anonymous.with("cookie", join(&first, PASSWORD).await.expect(303).cookie());
    browser.get("/-/admin/users").await.expect(200);
    for spent in [&*first, &second, "/-/setup/guess"] {
        join(spent, PASSWORD).await.expect(410);
    }
    assert_eq!(link().await, None);
}

#[tokio::test]
async fn an_invitation_works_once_and_gives_its_role() {
    let server = TestServer::start().await;
    let chief = server.logged_in("chief", Role::Admin).await;
    let page = chief.submit("/-/admin/users", &[("role", "viewer")]).await.expect(200).text;
    let path = &page[page.find("/-/join/").unwrap()..][..48];
    let join =
        async |name| server.anonymous.submit(path, &[("name", name), ("password", PASSWORD)]).await;
    join("CHIEF").await.expect(409);
    join("guest").await.expect(303);
    join("gatecrasher").await.expect(410);
    assert_eq!(
        server.app.accounts.user_named(&Caller::operator(), "guest").await.unwrap().role,
        Role::Viewer
    );
}

#[tokio::test]
async fn a_login_sets_a_guarded_cookie_whose_token_is_not_stored() {
    let server = TestServer::with(&["--base-url", "https://sho.example/s"]).await;
    server.user("Member", Role::Member).await;
    let reply = server.anonymous.log_in(" member ", PASSWORD).await.expect(303);
    for attribute in ["HttpOnly", "SameSite=Lax", "Secure", "Path=/s"] {
        assert!(reply.header("set-cookie").contains(attribute), "{attribute}");
    }
    assert_eq!(server.database.count("sessions WHERE length(token_hash) = 32").await, 1);
    assert_eq!(server.database.count("users WHERE password_hash LIKE '$argon2id$%'").await, 1);

    let browser = server.anonymous.with("cookie", reply.cookie());
    assert!(is_logged_in(&browser).await);
    browser.get("/api/v1/links").await.expect(401);
    browser.submit("/-/logout", &[]).await.expect(303);
    assert!(!is_logged_in(&browser).await);
}

#[tokio::test]
async fn a_login_leads_back_to_the_page_asked_for_but_never_to_another_site() {
    let server = TestServer::start().await;
    server.user("member", Role::Member).await;
    assert_eq!(
        server.anonymous.get("/-/stats?range=week").await.location(),
        "/-/login?next=%2F-%2Fstats%3Frange%3Dweek"
    );
    for (next, location) in [
        ("/-/stats?range=week", "/-/stats?range=week"),
        ("//other.example", "/-/"),
        ("/\\other.example", "/-/"),
        ("/code", "/-/"),
    ] {
        let fields = [("name", "member"), ("password", PASSWORD), ("next", next)];
        assert_eq!(server.anonymous.submit("/-/login", &fields).await.location(), location);
    }
}

#[tokio::test]
async fn guessing_is_throttled_across_nodes_without_locking_the_user_out() {
    let server = TestServer::with(&["--trusted-proxies", "127.0.0.1"]).await;
    let other = server.sibling().await;
    server.user("member", Role::Member).await;
    let unknown = server.anonymous.log_in("nobody", "wrong").await.expect(403).text;
    assert!(unknown.contains("The name or password is wrong"));
    for node in [&server, &other].repeat(5) {
        node.anonymous.log_in("member", "wrong").await.expect(403);
    }
    server.anonymous.log_in("member", PASSWORD).await.expect(429);
    server
        .anonymous
        .with("x-forwarded-for", "192.0.2.1")
        .log_in("member", PASSWORD)
        .await
        .expect(303);
}

#[tokio::test]
async fn changing_a_password_or_disabling_a_user_ends_their_logins() {
    let server = TestServer::start().await;
    let user = server.user("member", Role::Member).await;
    let (here, elsewhere) = (server.browser(&user).await, server.browser(&user).await);
    let change = async |current| {
        here.submit("/-/account/password", &[("current", current), ("password", "new password")])
            .await
    };
    change("wrong").await.expect(422);
    let renewed = server.anonymous.with("cookie", change(PASSWORD).await.expect(303).cookie());
    assert_eq!(
        [is_logged_in(&here).await, is_logged_in(&elsewhere).await, is_logged_in(&renewed).await],
        [false, false, true]
    );

    for disabled in [true, false] {
        server.app.accounts.set_disabled(&Caller::operator(), user.id, disabled).await.unwrap();
        assert!(!is_logged_in(&renewed).await);
        server.anonymous.log_in("member", "new password").await.expect(if disabled {
            403
        } else {
            303
        });
    }
}

#[tokio::test]
async fn the_last_administrator_stays() {
    let server = TestServer::start().await;
    let user = server.user("chief", Role::Admin).await;
    let (chief, path) = (server.browser(&user).await, page_of(&user));
    for change in [("role", "member"), ("action", "disable")] {
        chief.submit(&path, &[change, CONFIRMED]).await.expect(409);
    }
    server.user("deputy", Role::Admin).await;
    chief.submit(&path, &[("role", "member"), CONFIRMED]).await.expect(303);
    chief.get("/-/admin/users").await.expect(403);
}

#[tokio::test]
async fn a_form_sent_from_another_site_is_refused() {
    let server = TestServer::start().await;
    let member = server.logged_in("member", Role::Member).await;
    for (name, value) in [
        ("origin", "https://other.example"),
        ("sec-fetch-site", "cross-site"),
        ("sec-fetch-site", "same-site"),
    ] {
        let refused =
            member.with(name, value).submit("/", &[("url", "example.com")]).await.expect(403);
        assert!(refused.text.contains("another site"));
    }
    assert_eq!(server.database.count("url_mappings").await, 0);
    member.with("origin", &member.origin).submit("/", &[("url", "example.com")]).await.expect(303);
}

#[tokio::test]
async fn an_invitation_ends_with_its_makers_rights() {
    let server = TestServer::start().await;
    let (accounts, leaver) = (&server.app.accounts, server.user("leaver", Role::Admin).await);
    server.user("chief", Role::Admin).await;
    let link = accounts.invite(&Caller::user(&leaver), Role::Admin, "").await.unwrap();
    accounts.set_disabled(&Caller::operator(), leaver.id, true).await.unwrap();
    server
        .anonymous
        .submit(path_of(&link), &[("name", "again"), ("password", PASSWORD)])
        .await
        .expect(410);
}
