//! Links that set a forgotten password.

use snowlink::model::account::{Caller, Role};

use super::{is_logged_in, page_of};
use crate::support::{PASSWORD, TestServer, between, path_of};

const NEW: &[(&str, &str)] = &[("password", "a new password")];

#[tokio::test]
async fn a_reset_link_sets_the_password_once_on_any_node_and_ends_other_logins() {
    let server = TestServer::start().await;
    let sibling = server.sibling().await;
    let other = &sibling.anonymous;
    let chief = server.logged_in("chief", Role::Admin).await;
    let user = server.user("member", Role::Member).await;
    let earlier = server.browser(&user).await;
    assert!(server.anonymous.get("/-/login").await.text.contains("Ask an administrator"));

    let page = chief.submit(&page_of(&user), &[("action", "reset-password")]).await.expect(200);
    let link = path_of(between(&page.text, "data-copy=\"", "\""));
    // A mail scanner opens it first.
    assert!(other.get(link).await.expect(200).text.contains("member"));
    other.log_in("member", PASSWORD).await.expect(303);
    assert!(
        other.submit(link, &[("password", "short")]).await.expect(422).text.contains("8 or more")
    );

    let done = other.submit(link, NEW).await.expect(303);
    assert!(is_logged_in(&other.with("cookie", done.cookie())).await);
    assert!(!is_logged_in(&earlier).await);
    other.submit(link, NEW).await.expect(410);
    other.log_in("member", PASSWORD).await.expect(403);
    other.log_in("member", NEW[0].1).await.expect(303);
}

#[tokio::test]
async fn a_reset_link_ends_with_whatever_should_outdate_it() {
    let server = TestServer::start().await;
    let (accounts, operator) = (&server.app.accounts, &Caller::operator());
    server.user("chief", Role::Admin).await;
    let maker = server.user("maker", Role::Admin).await;
    let user = server.user("member", Role::Member).await;
    for event in ["newer link", "new password", "a day", "disabling", "maker demoted"] {
        let link = accounts.reset_link(&Caller::user(&maker), &user).await.unwrap();
        server.anonymous.get(path_of(&link)).await.expect(200);
        match event {
            "newer link" => drop(accounts.reset_link(operator, &user).await.unwrap()),
            "new password" => accounts.reset_password(operator, user.id, PASSWORD).await.unwrap(),
            "a day" => drop(server.database.sql("UPDATE password_resets SET expires_at = 1").await),
            "disabling" => {
                accounts.set_disabled(operator, user.id, true).await.unwrap();
                accounts.set_disabled(operator, user.id, false).await.unwrap();
            }
            _ => accounts.set_role(operator, maker.id, Role::Member).await.unwrap(),
        }
        assert_eq!(server.anonymous.submit(path_of(&link), NEW).await.status, 410, "{event}");
    }
}

#[tokio::test]
async fn an_open_browser_does_not_reset_its_own_users_password() {
    let server = TestServer::start().await;
    let user = server.user("chief", Role::Admin).await;
    let chief = server.browser(&user).await;
    assert!(!chief.get(&page_of(&user)).await.expect(200).text.contains("reset-password"));
    chief.submit(&page_of(&user), &[("action", "reset-password")]).await.expect(403);

    let link = server.database.run(&["user", "reset-link", "chief"]).await.ok();
    server.anonymous.submit(path_of(&link), NEW).await.expect(303);
}
