//! What becomes of a row, given what is here already.

use serde_json::json;

use super::{assert_fields, assert_remarks, counts, import, upload};
use crate::support::TestServer;

#[tokio::test]
async fn an_import_neither_overwrites_a_link_nor_revives_a_deleted_one() {
    let server = TestServer::start().await;
    for slug in ["same", "other", "gone"] {
        server
            .admin
            .create(json!({"url": "https://example.com/", "slug": slug, "title": "Mine"}))
            .await;
    }
    server.admin.delete("/api/v1/links/gone").await.expect(204);
    let file =
        "code,url,title\nsame,https://example.com/,New\nother,example.org,New\ngone,example.org,\n";
    let report = import(&server.admin, file).await;
    assert_eq!(counts(&report), [0, 1, 2]);
    assert_remarks(&report["refusals"], &[(3, "Another link"), (4, "deleted")]);
    for code in ["same", "other"] {
        let expected = json!({"url": "https://example.com/", "title": "Mine"});
        assert_fields(&server.admin.link(code).await, expected);
    }
    server.anonymous.visit("gone").await.expect(410);
}

#[tokio::test]
async fn rows_without_a_code_that_say_different_things_are_each_added_once() {
    let server = TestServer::start().await;
    let file = "url,title,expires,disabled\n\
        example.com/a,,2020-01-01,\nexample.com/a,,,yes\nexample.com/a,Flyer,,\n\
        example.com/a,Poster,,\nexample.com/a,Flyer,,\n";
    let report = import(&server.admin, file).await;
    assert_eq!(counts(&report), [4, 1, 0]);
    assert_remarks(&report["skipped"], &[(6, "has all that it says")]);
    assert_eq!(counts(&import(&server.admin, file).await), [0, 5, 0]);
    assert_eq!(server.database.count("url_mappings").await, 4);
}

#[tokio::test]
async fn a_row_without_a_code_is_not_dropped_for_a_link_that_does_not_work() {
    let server = TestServer::start().await;
    server.admin.create(json!({"url": "https://example.com/off", "disabled": true})).await;
    server.admin.create(json!({"url": "https://example.com/on", "title": "Mine"})).await;
    let report = import(&server.admin, "https://example.com/off\nhttps://example.com/on\n").await;
    assert_eq!(counts(&report), [1, 1, 0]);
    assert_eq!(report["skipped"][0]["value"], "https://example.com/on");
}

#[tokio::test]
async fn a_row_that_an_earlier_import_made_is_here_also_after_an_edit() {
    let server = TestServer::start().await;
    let file = "url,title\nexample.com,Flyer\n";
    import(&server.admin, file).await;
    let listed = server.admin.get("/api/v1/links").await.json();
    let path = format!("/api/v1/links/{}", listed["links"][0]["code"].as_str().unwrap());
    server.admin.patch(&path, json!({"title": "Leaflet", "disabled": true})).await.expect(200);
    assert_eq!(counts(&import(&server.admin, file).await), [0, 1, 0]);
}

#[tokio::test]
async fn a_row_that_is_here_with_other_settings_is_listed_with_them() {
    let server = TestServer::start().await;
    import(&server.admin, "code,url\na,example.com\nb,example.com\n").await;
    let file = "code,url,expires\na,example.com,2099-01-01\nb,example.com,\n";
    let report = import(&server.admin, file).await;
    assert_remarks(&report["skipped"], &[(2, "differs in: expires_at"), (3, "here already")]);
    assert_eq!(report["skipped"][0]["code"], "a");
    assert_eq!(server.admin.link("a").await["expires_at"], json!(null));
}

#[tokio::test]
async fn a_file_sent_twice_at_once_is_added_once() {
    let server = TestServer::start().await;
    let file: String = (0..1500).map(|at| format!("https://example.com/{at}\n")).collect();
    tokio::join!(import(&server.admin, &file), import(&server.admin, &file));
    assert_eq!(server.database.count("url_mappings").await, 1500);
}

#[tokio::test]
async fn a_dry_run_stores_nothing_and_reports_what_the_import_then_does() {
    let server = TestServer::start().await;
    let rows: String = (0..21_000).map(|at| format!("c{at},example.com/{at}\n")).collect();
    let file = format!("code,url\n{rows}c0,example.com/0\nc1,example.org\n,example.com/2\n");
    let mut dry = upload(&server.admin, "dry_run=true", &file).await.expect(200).json();
    assert_eq!(counts(&dry), [21_000, 2, 1]);
    assert_eq!(server.database.count("url_mappings").await, 0);
    dry["dry_run"] = false.into();
    assert_eq!(import(&server.admin, &file).await, dry);
}

#[tokio::test]
async fn domains_that_share_a_code_stop_the_import_until_one_is_registered() {
    let server = TestServer::start().await;
    let file = "Short link,Destination URL,Password\na.example/x,example.com/a,\n\
        b.example/x,example.com/b,\nb.example/y,example.com/c,\n";
    for file in [file, &file.replace("example.com/b,", "example.com/a,yes")] {
        let detail = upload(&server.admin, "", file).await.expect_problem(422, "file");
        assert!(
            detail.contains("“b.example/x” in line 3") && detail.contains("line 2"),
            "{detail}"
        );
    }
    server.admin.add_domain("b.example").await;
    assert_eq!(counts(&import(&server.admin, file).await), [3, 0, 0]);
    assert_eq!(server.database.count("url_mappings").await, 3);
    for (host, target) in [("a.example", "a"), ("b.example", "b")] {
        let reply = server.anonymous.with("host", host).visit("x").await;
        assert_eq!(reply.location(), format!("https://example.com/{target}"));
    }
}

#[tokio::test]
async fn a_protected_row_does_not_pass_for_an_open_link_of_another_domain() {
    let server = TestServer::start().await;
    import(&server.admin, "short url,url\na.example/x,example.com\na.example/y,example.com\n")
        .await;
    let file = "short url,url,password\nb.example/x,example.com,yes\nb.example/y,example.org,\n";
    let report = import(&server.admin, file).await;
    assert_remarks(&report["refusals"], &[(2, "an open link"), (3, "b.example go while")]);
}

#[tokio::test]
async fn a_ban_survives_an_export_and_no_other_letter_case_gets_round_it() {
    let (first, second) = (TestServer::start().await, TestServer::start().await);
    let owner = first.member("owner").await;
    owner.create(json!({"url": "https://example.com/", "slug": "Promo"})).await;
    first
        .database
        .sql("UPDATE url_mappings SET banned = TRUE, disabled = TRUE, special = TRUE")
        .await;
    assert_eq!(counts(&import(&owner, "code,url\npromo,example.com\n").await), [0, 0, 1]);

    let export = first.database.run(&["export", "--json"]).await.ok();
    second.database.run_with_input(&["import", "-"], &export).await.ok();
    import(&second.admin, include_str!("samples/kutt.json")).await;
    assert_eq!(second.database.count("url_mappings WHERE banned AND disabled").await, 2);
}

#[tokio::test]
async fn running_again_adds_an_alias_that_a_crash_left_out() {
    let server = TestServer::start().await;
    let file = include_str!("samples/bitly.csv");
    import(&server.admin, file).await;
    server.database.sql("DELETE FROM url_mappings WHERE alias_of IS NOT NULL").await;
    assert_eq!(counts(&import(&server.admin, file).await), [0, 3, 0]);
    assert_eq!(server.admin.link("spring-sale").await["aliases"], json!(["3xYzAbC"]));
}

#[tokio::test]
async fn a_second_code_that_is_taken_is_reported_and_the_link_is_kept() {
    let server = TestServer::start().await;
    server.admin.create(json!({"url": "https://example.org/", "slug": "3xYzAbC"})).await;
    let report = import(&server.admin, include_str!("samples/bitly.csv")).await;
    assert_eq!(counts(&report), [3, 0, 1]);
    assert_eq!(report["refusals"][0]["value"], "3xYzAbC");
    assert_eq!(server.anonymous.visit("3xYzAbC").await.location(), "https://example.org/");
}

#[tokio::test]
async fn a_bad_title_or_tag_is_mended_and_reported() {
    let server = TestServer::start().await;
    let tags = json!(["a,b", "t".repeat(101)]);
    let row = json!({"code": "x", "url": "example.com", "title": "a\0b".repeat(400), "tags": tags});
    let report = import(&server.admin, row.to_string()).await;
    assert_remarks(&report["changes"], &[(1, "title"), (1, "tags")]);
    let expected = json!({"title": "a b".repeat(400)[..1000], "tags": ["a b", "t".repeat(100)]});
    assert_fields(&server.admin.link("x").await, expected);
}

#[tokio::test]
async fn the_report_counts_every_refusal_but_keeps_only_the_first() {
    let file = format!("url\n{}", "nonsense\n".repeat(1500));
    let report = import(&TestServer::start().await.admin, file).await;
    assert_eq!(counts(&report), [0, 0, 1500]);
    assert_eq!(report["refusals"].as_array().unwrap().len(), 1000);
}

#[tokio::test]
async fn a_row_without_a_code_whose_total_has_grown_is_the_same_link() {
    let server = TestServer::start().await;
    let file = |totals: [u32; 4]| {
        let rows = ["Flyer", "Poster", "Poster", ""].into_iter().zip(totals);
        let rows = rows.map(|(title, clicks)| format!("example.com/{title},{title},{clicks}\n"));
        format!("url,title,clicks\n{}", String::from_iter(rows))
    };
    for (totals, expected) in [([5, 6, 7, 0], [4, 0, 0]), ([8, 7, 9, 2], [0, 4, 0])] {
        assert_eq!(counts(&import(&server.admin, file(totals)).await), expected);
    }
    let listed = server.admin.get("/api/v1/links").await.json();
    let links = listed["links"].as_array().unwrap().iter();
    let mut totals = Vec::from_iter(links.map(|link| link["clicks"].as_u64().unwrap()));
    totals.sort_unstable();
    assert_eq!(totals, [2, 7, 8, 9]);
}
