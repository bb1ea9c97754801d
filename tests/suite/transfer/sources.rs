//! Each other shortener's export, in the shape that it has there.

use serde_json::json;

use super::{assert_fields, assert_remarks, counts, has_note, import, upload};
use crate::support::TestServer;

/// Imports a sample twice, and returns the server and the first report.
async fn imported(file: &str, source: &str, rows: u64) -> (TestServer, serde_json::Value) {
    let server = TestServer::start().await;
    let report = import(&server.admin, file).await;
    assert_eq!(
        (report["source"].as_str(), counts(&report)),
        (Some(source), [rows, 0, 0]),
        "{report}"
    );
    assert_eq!(counts(&import(&server.admin, file).await), [0, rows, 0]);
    (server, report)
}

#[tokio::test]
async fn shlink_codes_that_differ_only_in_case_both_redirect() {
    let (server, report) = imported(include_str!("samples/shlink.csv"), "shlink", 2).await;
    let expected = json!({"created_at": "2024-03-15T13:23:45Z", "title": "Café menu",
        "tags": ["news", "spring"], "clicks": 1234, "domain": null});
    assert_fields(&server.admin.link("Ab3").await, expected);
    assert_eq!(server.anonymous.visit("Ab3").await.location(), "https://example.com/a?x=1,2");
    assert_eq!(server.anonymous.visit("ab3").await.location(), "https://example.com/b");
    server.anonymous.visit("AB3").await.expect(404);
    assert_eq!(report["unregistered_domains"], json!(["s.example"]));
}

#[tokio::test]
async fn shlinks_import_format_gives_the_code_in_a_short_url() {
    let file = "Long URL;Short URL;Tags\nhttps://example.com/a;https://s.example/a1;one,two\n";
    let (server, _) = imported(file, "shlink", 1).await;
    assert_fields(&server.admin.link("a1").await, json!({"tags": ["one", "two"]}));
}

#[tokio::test]
async fn a_yourls_dump_is_read_with_or_without_its_header() {
    let file = include_str!("samples/yourls.csv");
    for file in [file, file.split_once('\n').unwrap().1] {
        let (server, report) = imported(file, "yourls", 2).await;
        let expected = json!({"title": "Docs, the \"good\" part", "clicks": 25310,
            "created_at": "2021-06-25T09:30:00Z"});
        assert_fields(&server.admin.link("docs").await, expected);
        server.anonymous.visit("007").await.expect(302);
        assert_eq!(report["ignored_columns"], json!(["ip"]));
    }
}

#[tokio::test]
async fn the_yourls_plugins_slashes_are_not_part_of_the_code() {
    let (server, _) = imported(include_str!("samples/yourls-plugin.csv"), "yourls", 2).await;
    assert_fields(&server.admin.link("blog").await, json!({"code": "blog", "clicks": 4500}));
}

#[tokio::test]
async fn both_of_bitlys_links_redirect_and_a_blocked_one_does_not() {
    let (server, report) = imported(include_str!("samples/bitly.csv"), "bitly", 3).await;
    let expected = json!({"aliases": ["3xYzAbC"], "clicks": 1500, "title": "Sale"});
    assert_fields(&server.admin.link("spring-sale").await, expected);
    for code in ["spring-sale", "3xYzAbC"] {
        assert_eq!(server.anonymous.visit(code).await.location(), "https://example.com/sale");
    }
    server.anonymous.visit("4Hidden").await.expect(302);
    assert_eq!(server.admin.link("5Block").await["state"], "disabled");
    assert_remarks(&report["changes"], &[(4, "“Blocked”")]);
}

#[tokio::test]
async fn a_custom_bitlink_on_a_registered_domain_is_a_link_there() {
    let server = TestServer::start().await;
    server.admin.add_domain("go.example").await;
    let file =
        "Bitlink,Custom Bitlink,Long URL,Clicks\nbit.ly/x1,go.example/sale,example.com/s,8\n";
    assert_eq!(counts(&import(&server.admin, file).await), [2, 0, 0]);
    assert_eq!(server.admin.link("sale?domain=go.example").await["clicks"], 8);
    assert_eq!(server.admin.link("x1").await["clicks"], 0);
}

#[tokio::test]
async fn dubs_guarding_apostrophe_is_removed() {
    let (server, _) = imported(include_str!("samples/dub.csv"), "dub", 2).await;
    let expected = json!({"title": "=1+1", "tags": ["a|b", "press"], "clicks": 4200});
    assert_fields(&server.admin.link("launch").await, expected);
    assert_eq!(server.anonymous.visit("docs/中文").await.location(), "https://example.com/zh");
}

#[tokio::test]
async fn kutts_protected_and_banned_links_arrive_disabled() {
    let (server, report) = imported(include_str!("samples/kutt.json"), "kutt", 3).await;
    let expected = json!({"title": "Café", "clicks": 9, "state": "active",
        "expires_at": "2099-01-01T00:00:00Z", "created_at": "2023-04-15T06:07:08Z"});
    assert_fields(&server.admin.link("open").await, expected);
    for code in ["secret", "spam"] {
        assert_eq!(server.admin.link(code).await["state"], "disabled");
        assert_eq!(server.anonymous.visit(code).await.location(), "");
    }
    assert_remarks(&report["changes"], &[(6, "protected"), (7, "banned")]);
}

#[tokio::test]
async fn pages_of_an_api_may_be_joined_in_one_file() {
    let page = |code| json!({"data": [{"address": code, "target": "https://example.com/"}]});
    imported(&format!("{}{}\n{}", page("a"), page("b"), page("c")), "kutt", 3).await;
}

#[tokio::test]
async fn chhotos_expiry_is_unix_seconds_and_zero_is_never() {
    let (server, _) = imported(include_str!("samples/chhoto.json"), "chhoto", 2).await;
    let expected = json!({"expires_at": "2100-01-01T00:00:00Z", "title": "A note", "clicks": 5});
    assert_fields(&server.admin.link("calm-otter").await, expected);
    assert_eq!(server.admin.link("ever").await["expires_at"], json!(null));
}

#[tokio::test]
async fn a_list_keeps_the_commas_and_semicolons_in_its_urls() {
    let rows = "https://example.com/a,b;c\n\n# a comment\nexample.org/bare\n";
    for file in [rows.to_owned(), format!("My links\nURL\n{rows}")] {
        let (server, _) = imported(&file, "list", 2).await;
        let listed = server.admin.get("/api/v1/links?sort=oldest").await.json();
        assert_eq!(listed["links"][0]["url"], "https://example.com/a,b;c");
        assert_eq!(listed["links"][1]["url"], "https://example.org/bare");
    }
}

#[tokio::test]
async fn a_url_column_with_an_unknown_name_is_found_by_its_content() {
    let (server, _) = imported("Slug;Seite;Title\nx;https://example.com/x;Hi\n", "table", 1).await;
    assert_fields(
        &server.admin.link("x").await,
        json!({"url": "https://example.com/x", "title": "Hi"}),
    );
}

#[tokio::test]
async fn shlinks_links_forward_the_query_and_default_is_no_domain() {
    let file = "domain,shortCode,longUrl\nDEFAULT,x,https://example.com/\n";
    let (server, report) = imported(file, "shlink", 1).await;
    assert_eq!(report["unregistered_domains"], json!([]));
    assert_eq!(server.anonymous.get("/x?a=1").await.location(), "https://example.com/?a=1");
}

#[tokio::test]
async fn shlinks_api_answer_keeps_limits_and_visits() {
    let link = json!({"shortCode": "x", "longUrl": "https://example.com/", "forwardQuery": false,
        "meta": {"validUntil": "2099-01-01T00:00:00+00:00", "maxVisits": 9},
        "visitsSummary": {"total": 4, "bots": 1}});
    let answer = json!({"shortUrls": {"data": [link], "pagination": {"currentPage": 1}}});
    let (server, _) = imported(&answer.to_string(), "shlink", 1).await;
    let expected = json!({"expires_at": "2099-01-01T00:00:00Z", "max_clicks": 9, "clicks": 4,
        "forward_query": false});
    assert_fields(&server.admin.link("x").await, expected);
}

#[tokio::test]
async fn yourls_may_lack_an_address_or_give_a_whole_short_link() {
    for file in [
        "link,mailto:a@example.com,Mail,2021-06-25 09:30:00,,3\n",
        "source,target,hits\nhttps://s.example/link,https://example.com/,3\n",
    ] {
        let (server, _) = imported(file, "yourls", 1).await;
        assert_eq!(server.admin.link("link").await["clicks"], 3);
    }
}

#[tokio::test]
async fn shlinks_web_export_has_encoded_codes_and_its_base_path() {
    let file = "createdAt,domain,shortCode,shortUrl,longUrl,title,tags,visits\n\
        ,example.net,s/th%C3%A9,https://example.net/s/th%C3%A9,https://example.com/tea,,,4\n";
    for flags in [&[][..], &["--base-url", "https://example.net/s"]] {
        let server = TestServer::with(flags).await;
        assert_eq!(counts(&import(&server.admin, file).await), [1, 0, 0]);
        assert_eq!(server.anonymous.get("/s/thé").await.location(), "https://example.com/tea");
    }
}

#[tokio::test]
async fn a_page_of_an_answer_says_how_many_links_are_missing_and_which_had_rules() {
    let link = |at| {
        let code = format!("c{at}");
        json!({"shortCode": code, "longUrl": "https://example.com/", "hasRedirectRules": at == 3})
    };
    let pagination = json!({"currentPage": 1, "totalItems": 240});
    let data = Vec::from_iter((0..10).map(link));
    let page = json!({"shortUrls": {"data": data, "pagination": pagination}}).to_string();
    let server = TestServer::start().await;
    let run = server.database.run_with_input(&["import", "-"], &page).await;
    assert_eq!(run.code, Some(1));
    assert!(run.out.contains("lacks 230 of its links"), "{}", run.out);
    assert!(run.out.contains("(c3): changed: https://example.com/: It had rules"), "{}", run.out);

    let twice = import(&server.admin, page.repeat(2)).await;
    assert_fields(&twice, json!({"missing": 230, "complete": false}));
}

#[tokio::test]
async fn an_answer_is_complete_once_it_has_all_its_pages() {
    let page = |skip: u32| {
        let link = json!({"address": format!("c{skip}"), "target": "https://example.com/"});
        json!({"total": 2, "limit": 1, "skip": skip, "data": [link]}).to_string()
    };
    let server = TestServer::start().await;
    assert_fields(&import(&server.admin, page(0)).await, json!({"missing": 1, "complete": false}));
    let both = import(&server.admin, page(0) + &page(1)).await;
    assert_fields(&both, json!({"missing": 0, "complete": true}));

    let ours = server.admin.get("/api/v1/links?limit=1").await.text;
    let report = import(&server.admin, ours).await;
    assert!(report["complete"] == false && has_note(&report, "more pages follow"), "{report}");
}

#[tokio::test]
async fn dubs_links_match_in_any_case_and_forward_the_query() {
    let file = "Short link,Destination URL,Expired URL\n\
        https://d.example/GalaNight,https://example.com/gala,https://example.com/over\n";
    let (server, _) = imported(file, "dub", 1).await;
    let reply = server.anonymous.get("/galanight?a=1").await;
    assert_eq!(reply.location(), "https://example.com/gala?a=1");
    assert_eq!(server.admin.link("GalaNight").await["fallback_url"], "https://example.com/over");
}

#[tokio::test]
async fn polrs_disabled_and_secret_links_arrive_disabled() {
    let file = "id,short_url,long_url,clicks,secret_key,is_disabled\n\
        1,plain,https://example.com/,3,,0\n2,stopped,https://example.com/,0,,1\n\
        3,private,https://example.com/,0,9f3c,0\n";
    let (server, report) = imported(file, "polr", 3).await;
    for (code, state) in [("plain", "active"), ("stopped", "disabled"), ("private", "disabled")] {
        assert_eq!(server.admin.link(code).await["state"], state);
    }
    assert_remarks(&report["changes"], &[(4, "protected")]);
}

#[tokio::test]
async fn golinks_short_and_long_are_the_code_and_the_target() {
    let (server, _) =
        imported(r#"{"Short":"cal","Long":"https://example.com/c"}"#, "table", 1).await;
    assert_eq!(server.anonymous.visit("cal").await.location(), "https://example.com/c");
}

#[tokio::test]
async fn kutts_times_stay_in_utc_whatever_zone_is_given() {
    let file = r#"{"address": "a", "target": "example.com", "expire_in": "2099-01-01 00:00:00"}"#;
    let server = TestServer::start().await;
    let report = upload(&server.admin, "tz=Asia/Tokyo", file).await.expect(200).json();
    assert!(has_note(&report, "time zone was not used"), "{report}");
    assert_eq!(server.admin.link("a").await["expires_at"], "2099-01-01T00:00:00Z");
}

#[tokio::test]
async fn a_title_reads_as_yourls_shows_it_and_another_programs_stays_as_it_is() {
    let server = TestServer::start().await;
    let titles = [
        ("Tom &amp; Jerry&#8217;s caf&eacute; &#x2014; &lt;3", "Tom & Jerry’s café — <3"),
        ("It&amp;#039;s", "It's"),
        ("https://example.com/?a=1&copy=2&reg", "https://example.com/?a=1&copy=2&reg"),
        ("R&D; &copyright; &; & more", "R&D; &copyright; &; & more"),
    ];
    for (at, (stored, shown)) in titles.into_iter().enumerate() {
        for (column, expected) in [("keyword", shown), ("code", stored)] {
            let file = format!("{column},url,title\n{column}{at},https://example.com/,{stored}\n");
            assert_eq!(import(&server.admin, file).await["changed"], 0);
            assert_eq!(server.admin.link(&format!("{column}{at}")).await["title"], expected);
        }
    }
}

#[tokio::test]
async fn the_report_says_if_a_file_cannot_show_which_links_were_closed() {
    let server = TestServer::start().await;
    for (file, expected) in [
        (include_str!("samples/yourls.csv"), [true, false]),
        (include_str!("samples/dub.csv"), [true, false]),
        (include_str!("samples/shlink.csv"), [false, true]),
        (include_str!("samples/yourls-mariadb.sql"), [false, false]),
        (include_str!("samples/kutt.json"), [false, false]),
    ] {
        let report = upload(&server.admin, "dry_run=true", file).await.expect(200).json();
        let notes = ["had a password", "visit limits"].map(|words| has_note(&report, words));
        assert_eq!(notes, expected, "{report}");
    }
}

#[tokio::test]
async fn a_tables_owners_are_named_as_not_read() {
    let server = TestServer::start().await;
    let report = import(&server.admin, "url,code,owner\nexample.com,a,admin\n").await;
    assert_fields(&report, json!({"added": 1, "ignored_columns": ["owner"]}));
}
