//! `snowlink import --verify`.

use serde_json::json;

use super::{assert_remarks, counts, dumps::DUMP, import, upload};
use crate::support::TestServer;

#[tokio::test]
async fn each_short_link_that_does_not_lead_to_its_target_is_listed_and_nothing_changes() {
    let server = TestServer::start().await;
    let codes = ["fine", "edited", "off", "locked", "deleted", "ended", "never"];
    let file = |codes: &[&str]| {
        let rows = codes.iter().map(|code| format!("s.example/{code},example.com\n"));
        format!("short url,url\n{}", String::from_iter(rows))
    };
    import(&server.admin, file(&codes[..6])).await;
    for (code, edit) in [
        ("edited", json!({"url": "https://example.org/"})),
        ("off", json!({"disabled": true})),
        ("locked", json!({"password": "open sesame"})),
        ("ended", json!({"expires_at": "2020-01-01T00:00:00Z"})),
    ] {
        server.admin.edit(code, edit).await;
    }
    server.admin.delete("/api/v1/links/deleted").await.expect(204);
    let before = server.database.run(&["export", "--json"]).await.ok();

    let report = upload(&server.admin, "verify=true", file(&codes)).await.expect(200).json();
    assert_eq!(counts(&report), [0, 1, 6]);
    let reasons = [
        (3, "https://example.org/ instead"),
        (4, "disabled"),
        (5, "password"),
        (6, "deleted"),
        (7, "expired"),
        (8, "No link"),
    ];
    assert_remarks(&report["refusals"], &reasons);
    let run = server.database.run_with_input(&["import", "-", "--verify"], &file(&codes)).await;
    assert!(run.out.contains("line 8 (never): fails: s.example/never: "), "{}", run.out);
    assert!(run.code == Some(1) && run.err.contains("6 short links"), "{run:?}");
    assert_eq!(server.database.run(&["export", "--json"]).await.ok(), before);
}

#[tokio::test]
async fn a_protected_link_passes_once_it_has_a_password_again() {
    let server = TestServer::start().await;
    import(&server.admin, DUMP).await;
    let verify =
        async || upload(&server.admin, "verify=true", DUMP).await.json()["refusals"].take();
    assert_eq!(verify().await[0]["code"], "payroll");
    server.admin.edit("payroll", json!({"disabled": false})).await;
    assert!(verify().await[0]["reason"].as_str().unwrap().contains("an open link"));
    server.admin.edit("payroll", json!({"password": "open sesame"})).await;
    server.database.run_with_input(&["import", "-", "--verify"], DUMP).await.ok();
}

#[tokio::test]
async fn a_domain_that_was_registered_after_the_import_is_noticed() {
    let server = TestServer::start().await;
    let file = "short url,url\ngo.example/menu,example.com\n";
    import(&server.admin, file).await;
    server.admin.add_domain("go.example").await;
    let report = upload(&server.admin, "verify=true", file).await.json();
    assert_remarks(&report["refusals"], &[(2, "No link")]);
}

#[tokio::test]
async fn a_member_learns_nothing_of_a_link_that_they_cannot_see() {
    let server = TestServer::start().await;
    server.admin.create(json!({"url": "https://example.com/plan", "slug": "x"})).await;
    let member = server.member("member").await;
    for guess in ["example.com/plan", "example.org"] {
        let report = upload(&member, "verify=true", format!("code,url\nx,{guess}\n")).await.json();
        assert_remarks(&report["refusals"], &[(2, "Another link has this code")]);
    }
}

#[tokio::test]
async fn a_log_does_not_pass_for_verified() {
    let server = TestServer::start().await;
    let log = "code,click time\nunknown,2021-01-01T00:00:00Z\n";
    upload(&server.admin, "verify=true", log).await.expect_problem(422, "verify");
}
