//! Files that could be misread: each row is taken as it was meant, or reported.

use serde_json::json;

use super::{assert_remarks, counts, import, upload};
use crate::support::TestServer;

#[tokio::test]
async fn a_row_that_may_be_damaged_is_reported() {
    let cases = [
        (
            "code,url,title\na,example.com,\"One\nb,example.org,Two\nc,example.net,5\"\n",
            2,
            "runs on",
        ),
        ("title,url\n\"One,example.com\nA \"b\" c,example.org\n", 2, "runs on"),
        ("a,www.example.com\ncode,url\n", 1, "above the header"),
        ("code,url,title\na,https://example.com/cu", 2, "ends in the middle"),
    ];
    let server = TestServer::start().await;
    for (file, line, reason) in cases {
        assert_remarks(&import(&server.admin, file).await["refusals"], &[(line, reason)]);
    }
    assert_eq!(server.database.count("url_mappings").await, 0);
}

#[tokio::test]
async fn no_row_is_lost_to_a_guess() {
    let cases = [
        (
            "slug,Zieladresse\na,mailto:a@example.com\nb,www.example.com\nc,https://example.com\n",
            [3, 0, 0],
        ),
        ("slug,Zieladresse\na,nonsense\nb,https://example.com\n", [1, 0, 1]),
        ("example.org/1\nurl\nexample.org/2\n", [2, 0, 0]),
        ("My links,,\ncode,url,title\na,example.com\n", [1, 0, 0]),
        ("url,visits.total\nhttps://example.com,5\n", [1, 0, 0]),
        ("url,title\nexample.com,\"One, two\nhttps://example.org\"\n", [1, 0, 0]),
    ];
    let server = TestServer::start().await;
    for (file, expected) in cases {
        let report = upload(&server.admin, "dry_run=true", file).await.expect(200).json();
        assert_eq!(counts(&report), expected, "{file}");
    }
}

#[tokio::test]
async fn a_comma_in_a_lists_title_does_not_cut_its_urls() {
    for title in ["# links, exported in March", "My bookmarks, March", "Links, March"] {
        let server = TestServer::start().await;
        let file = format!("{title}\nhttps://example.com/map/@48.85,2.35\nhttps://example.com/\n");
        assert_eq!(import(&server.admin, file).await["added"], 2, "{title}");
        assert_eq!(server.database.count("url_mappings WHERE url LIKE '%,2.35'").await, 1);
    }
}

#[tokio::test]
async fn columns_without_a_header_need_one() {
    let server = TestServer::start().await;
    for file in [
        "https://example.com/a,promo\nhttps://example.com/b,sale\n",
        "https://example.com/a;;\nhttps://example.com/b;;\n",
        "link,mailto:a@example.com\nb,https://example.com/b\n",
    ] {
        let detail = upload(&server.admin, "", file).await.expect_problem(422, "file");
        assert!(detail.contains("Add a header line"), "{detail}");
    }
}

#[tokio::test]
async fn a_table_whose_header_is_too_far_down_is_not_read_as_a_list() {
    let server = TestServer::start().await;
    let file = format!("{}url,code\nhttps://example.com/,a\n", "A note\n".repeat(40));
    upload(&server.admin, "", &*file).await.expect_problem(422, "file");
}

#[tokio::test]
async fn a_first_number_that_may_be_a_year_needs_the_order() {
    let server = TestServer::start().await;
    let file = "code,url,created,expires\na,example.com,24-03-05,30-06-15\n";
    upload(&server.admin, "", file).await.expect_problem(422, "date_order");
    upload(&server.admin, "date_order=ymd", file).await.expect(200);
    assert_eq!(server.admin.link("a").await["expires_at"], "2030-06-15T00:00:00Z");

    import(&server.admin, "code,url,created\nb,example.com,24-03-05\nc,example.com,99-03-05\n")
        .await;
    assert_eq!(server.admin.link("b").await["created_at"], "2024-03-05T00:00:00Z");
}

#[tokio::test]
async fn the_usual_stand_ins_for_no_expiry_mean_never() {
    let server = TestServer::start().await;
    let file = "code,url,expires\na,example.com,0001-01-01T00:00:00Z\n\
        b,example.com,1970-01-01 00:00:00\nc,example.com,9999-12-31 23:59:59\n";
    upload(&server.admin, "tz=America/New_York", file).await.expect(200);
    assert_eq!(server.database.count("url_mappings WHERE expires_at IS NULL").await, 3);
}

#[tokio::test]
async fn a_row_with_too_many_items_is_refused_alone() {
    let many_keys: serde_json::Map<_, _> = (0..1001).map(|at| (at.to_string(), json!(0))).collect();
    let lines = [
        json!({"url": "example.com", "unread": vec![json!({"a": 0}); 1001]}),
        json!({"url": "example.org", "tags": "a|".repeat(1001)}),
        json!({"url": "example.org", "tags": vec!["a"; 1001]}),
        json!({"url": "example.org", "rules": vec![0; 1001]}),
        json!(many_keys),
    ];
    let file = lines.map(|line| line.to_string()).join("\n");
    let report = import(&TestServer::start().await.admin, file).await;
    assert_eq!(counts(&report), [1, 0, 4]);
    assert_remarks(
        &report["refusals"],
        &[(2, "000 items"), (3, "000 items"), (4, "000 items"), (5, "JSON")],
    );
}

#[tokio::test]
async fn a_row_of_totals_is_named_and_is_no_failure() {
    let file = "code,url,clicks\na,example.com,3\ntotal,example.org,4\nTotal,,7\n";
    let report = import(&TestServer::start().await.admin, file).await;
    assert_eq!(counts(&report), [2, 0, 0]);
    assert_remarks(&report["skipped"], &[(4, "row of totals")]);
}
