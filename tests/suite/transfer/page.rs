//! The import page: a file is kept, checked, corrected and imported.

use reqwest::{Method, multipart};
use snowlink::model::account::Role;

use super::workbooks::WORKBOOKS;
use crate::support::{Client, Reply, TestServer, eventually};

pub(super) async fn submit(browser: &Client, file: impl AsRef<[u8]>) -> Reply {
    let part = multipart::Part::bytes(file.as_ref().to_vec()).file_name("links.csv");
    let form = multipart::Form::new().part("file", part);
    Reply::to(browser.request(Method::POST, "/-/tools/transfer").multipart(form)).await
}

/// A member's browser, and the page of the file that they have sent.
async fn sent(server: &TestServer, file: impl AsRef<[u8]>) -> (Client, String) {
    let browser = server.logged_in("member", Role::Member).await;
    let path = submit(&browser, file).await.expect(303).location().to_owned();
    (browser, path)
}

/// Presses Import, and returns the report's page.
async fn import(browser: &Client, path: &str, fields: &[(&str, &str)]) -> String {
    browser.submit(path, &[fields, &[("import", "yes")]].concat()).await.expect(303);
    let read = async || browser.get(path).await.expect(200).text;
    eventually("the import ends", async || read().await.contains("id=\"report\"")).await;
    read().await
}

#[tokio::test]
async fn a_large_file_is_checked_on_one_node_and_imported_once_on_another() {
    let server = TestServer::start().await;
    let file = format!("code,url\nx,example.com\n{}y,<b>\n", " \n".repeat(600_000));
    let (mut browser, path) = sent(&server, &file).await;
    let check = browser.get(&path).await.expect(200).text;
    assert!(check.contains("1 to add, 0 already here, 1 not taken") && !check.contains("<b>"));
    assert_eq!(server.database.count("url_mappings").await, 0);

    let sibling = server.sibling().await;
    browser.origin.clone_from(&sibling.anonymous.origin);
    for _ in 0..2 {
        let report = import(&browser, &path, &[]).await;
        assert!(report.contains("1 added, 0 already here, 1 not taken") && !report.contains("<b>"));
    }
    eventually("the file goes", async || server.database.count("upload_parts").await == 0).await;
}

#[tokio::test]
async fn a_question_stands_in_place_of_the_button_until_a_column_is_corrected() {
    let server = TestServer::start().await;
    let (browser, path) = sent(&server, "Slashtag,Destination\nmenu,example.com\n").await;
    let check = browser.get(&path).await.expect(200).text;
    assert!(check.contains("looks like a column of codes") && !check.contains("name=\"import\""));
    assert!(check.contains(r#"value="code" selected"#) && !check.contains("typed_codes"));

    let columns = [("column:Slashtag", "code"), ("column:Destination", "url")];
    let corrected = browser.submit(&path, &columns).await.expect(303);
    assert!(browser.get(corrected.location()).await.text.contains("name=\"import\""));
    import(&browser, &path, &columns).await;
    server.anonymous.visit("menu").await.expect(302);
}

#[tokio::test]
async fn another_sheet_is_read_by_its_own_columns() {
    let server = TestServer::start().await;
    let (browser, path) = sent(&server, WORKBOOKS[0]).await;
    let fields = [("shown_sheet", ""), ("column:Clicks", "clicks"), ("sheet", "Old")];
    let chosen = browser.submit(&path, &fields).await.expect(303);
    assert!(browser.get(chosen.location()).await.text.contains("1 to add, 0 already here"));
}

#[tokio::test]
async fn a_kept_file_is_its_senders_alone_and_makes_way_for_newer_ones() {
    let server = TestServer::start().await;
    let (browser, path) = sent(&server, "example.com\n").await;
    let other = server.logged_in("other", Role::Admin).await;
    other.get(&path).await.expect(404);
    for _ in 0..4 {
        submit(&browser, "example.org\n").await.expect(303);
    }
    assert_eq!(server.database.count("uploads").await, 3);
    assert!(browser.get(&path).await.expect(404).text.contains("no longer kept"));
}
