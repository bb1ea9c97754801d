//! What holds for every form: it acts once, its answer can be shown again, and it outlasts a login.

use snowlink::model::account::Role;

use crate::support::{Client, PASSWORD, Reply, TestServer, between, project_files};

/// The token of the forms on a page.
async fn token(client: &Client, path: &str) -> String {
    let page = client.get(path).await.expect(200).text;
    between(&page, "name=\"once\" value=\"", "\"").to_owned()
}

async fn follow(client: &Client, reply: Reply) -> Reply {
    client.get(reply.expect(303).location()).await
}

fn secret_in(page: &Reply) -> &str {
    between(&page.text, "data-copy=\"", "\"")
}

#[test]
fn every_posted_form_carries_the_token() {
    // Repeating the first two does no harm. A gate and an upload have tokens of their own.
    let exempt = ["/-/logout", "/-/language", "snowlink_form", "multipart/form-data"];
    let mut forms = 0;
    for (path, template) in project_files("templates") {
        for form in template.split("<form").skip(1).filter_map(|it| it.split("</form>").next()) {
            if form.contains(r#"method="post""#) && !exempt.iter().any(|it| form.contains(it)) {
                assert!(form.contains("ui::once()"), "a form in {}", path.display());
                forms += 1;
            }
        }
    }
    assert!(forms > 20);
}

#[tokio::test]
async fn a_form_sent_twice_to_two_nodes_acts_once_and_both_see_its_secret() {
    let first = TestServer::start().await;
    let second = first.sibling().await;
    let user = first.user("member", Role::Member).await;
    let session = first.app.accounts.start_session(&user).await.unwrap();
    let [here, there] = [&first, &second]
        .map(|node| node.anonymous.with("cookie", format!("snowlink_session={session}")));
    let keys = first.database.count("api_keys").await;

    let once = token(&here, "/-/tools/keys").await;
    let fields = [("once", &*once), ("name", "script"), ("scope", "read")];
    let (one, other) =
        tokio::join!(here.submit("/-/tools/keys", &fields), there.submit("/-/tools/keys", &fields));
    let address = one.location().to_owned();
    let (one, other) = (follow(&there, one).await.expect(200), follow(&here, other).await);
    assert_eq!(secret_in(&one), secret_in(&other));
    assert_eq!(first.database.count("api_keys").await, keys + 1);
    assert_ne!(token(&here, &address).await, token(&here, &address).await);

    let elsewhere = first.browser(&user).await.get(&address).await.expect(200);
    assert!(!elsewhere.text.contains(secret_in(&one)));
    let again = token(&here, "/-/tools/keys").await;
    here.submit("/-/tools/keys", &[("once", &again), ("name", "script"), ("scope", "read")]).await;
    assert_eq!(first.database.count("api_keys").await, keys + 2);
}

#[tokio::test]
async fn a_refusal_keeps_its_status_and_what_was_typed() {
    let server = TestServer::start().await;
    let once = token(&server.anonymous, "/").await;
    let sent = server.anonymous.submit("/", &[("once", &once), ("url", "not an address")]).await;
    assert!(
        follow(&server.anonymous, sent)
            .await
            .expect(422)
            .text
            .contains(r#"value="not an address""#)
    );
}

#[tokio::test]
async fn a_form_outlasts_its_login_but_only_for_its_own_user_and_browser() {
    let server = TestServer::start().await;
    let (user, other) =
        (server.user("member", Role::Member).await, server.user("other", Role::Member).await);
    let once = token(&server.browser(&user).await, "/-/").await;
    let lapsed = server
        .anonymous
        .submit("/", &[("once", &once), ("url", "example.com/typed")])
        .await
        .expect(303);
    assert!(lapsed.location().starts_with("/-/login?next=%2F-%2Fresume"));
    assert_eq!(server.database.count("url_mappings").await, 0);

    server.browser(&user).await.get("/-/resume").await.expect(303);
    for (user, status) in [(other, 303), (user, 200)] {
        let fields = [("name", &*user.name), ("password", PASSWORD), ("next", "/-/resume")];
        let login = server.anonymous.submit("/-/login", &fields).await.expect(303);
        let browser =
            server.anonymous.with("cookie", format!("{}; {}", login.cookie(), lapsed.cookie()));
        let page = follow(&browser, login).await.expect(status);
        assert_eq!(page.text.contains(r#"name="url" value="example.com/typed""#), status == 200);
    }
}
