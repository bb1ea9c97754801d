//! Who may import and export what, through the API and the page.

use serde_json::json;
use snowlink::model::account::{Role, Scope};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use super::{assert_remarks, counts, import, page::submit, upload};
use crate::support::TestServer;

const FILE: &str = "code,url\nx,https://example.com/\n";

#[tokio::test]
async fn importing_needs_write_and_exporting_needs_read() {
    let server = TestServer::start().await;
    upload(&server.anonymous, "", FILE).await.expect(401);
    server.anonymous.get("/api/v1/export").await.expect(401);
    let cases = [(Scope::Create, 403, 403), (Scope::Read, 403, 200), (Scope::Write, 200, 200)];
    for (scope, importing, exporting) in cases {
        let client = server.client(scope, None).await;
        upload(&client, "", FILE).await.expect(importing);
        client.get("/api/v1/export").await.expect(exporting);
    }
    upload(&server.admin, "trusted=true", FILE).await.expect(422);
    server.admin.get("/api/v1/export?lossless=true").await.expect(422);
}

#[tokio::test]
async fn the_page_needs_a_login_and_a_viewer_can_only_download() {
    let server = TestServer::start().await;
    for path in ["/-/tools/transfer", "/-/tools/transfer/export"] {
        assert!(server.anonymous.get(path).await.location().starts_with("/-/login"));
    }
    assert!(submit(&server.anonymous, FILE).await.location().starts_with("/-/login"));
    let viewer = server.logged_in("viewer", Role::Viewer).await;
    assert!(!viewer.get("/-/tools/transfer").await.expect(200).text.contains("type=\"file\""));
    submit(&viewer, FILE).await.expect(403);
    let download = viewer.get("/-/tools/transfer/export").await.expect(200);
    assert!(download.text.starts_with("\u{feff}code,"));
    assert_eq!(server.database.count("url_mappings").await, 0);
}

#[tokio::test]
async fn links_belong_to_the_uploader_and_are_exported_only_to_those_who_see_them() {
    let server = TestServer::start().await;
    let owner = server.member("owner").await;
    let other = server.member("other").await;
    let line = json!({"code": "x", "short_url": "", "url": "example.com/own", "created_at": null, "owner": "other"});
    import(&owner, line.to_string()).await;
    for (client, sees) in [(&owner, true), (&server.admin, true), (&other, false)] {
        assert_eq!(client.get("/api/v1/export").await.text.contains("example.com/own"), sees);
    }
}

#[tokio::test]
async fn a_member_can_neither_test_nor_shadow_nor_extend_anothers_link() {
    let server = TestServer::start().await;
    server
        .admin
        .create(json!({"url": "https://example.com/", "slug": "promo", "password": "pw"}))
        .await;
    let member = server.member("member").await;
    let file = "code,url,aliases\npromo,https://example.com/,mine\nPROMO,example.org,\npromo.,example.org,\n";
    assert_eq!(counts(&import(&member, file).await), [0, 0, 3]);
    assert_eq!(server.database.count("url_mappings").await, 1);
}

#[tokio::test]
async fn password_hashes_neither_leave_nor_enter_over_http() {
    let server = TestServer::start().await;
    server
        .admin
        .create(json!({"url": "https://example.com/", "slug": "x", "password": "pw"}))
        .await;
    for format in ["csv", "jsonl"] {
        let export = server.admin.get(&format!("/api/v1/export?format={format}")).await.expect(200);
        assert!(export.text.contains("example.com") && !export.text.contains("argon2"));
    }
    let lossless = server.database.run(&["export", "--json"]).await.ok();
    assert!(lossless.contains("argon2"));
    let second = TestServer::start().await;
    assert_remarks(&import(&second.admin, lossless).await["changes"], &[(1, "protected")]);
    let link = second.admin.link("x").await;
    assert_eq!((&link["state"], &link["has_password"]), (&json!("disabled"), &json!(false)));
}

#[tokio::test]
async fn an_upload_over_the_limit_is_refused_before_it_is_sent() {
    let server = TestServer::start().await;
    let member = server.user("member", Role::Member).await;
    let key = server.key(Scope::Write, None).await;
    let session = server.app.accounts.start_session(&member).await.unwrap();
    for path in ["/api/v1/import", "/-/tools/transfer"] {
        let head = format!(
            "POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {key}\r\n\
             Cookie: snowlink_session={session}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
            (256 << 20) + 1
        );
        let mut socket = TcpStream::connect(server.app.settings.listen).await.unwrap();
        socket.write_all(head.as_bytes()).await.unwrap();
        let mut answer = String::new();
        socket.read_to_string(&mut answer).await.unwrap();
        assert!(
            answer.starts_with("HTTP/1.1 413") && answer.contains("snowlink import"),
            "{answer}"
        );
    }
}
