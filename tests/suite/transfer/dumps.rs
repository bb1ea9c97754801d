//! YOURLS databases, as MariaDB's `mysqldump` and phpMyAdmin write them.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use serde_json::json;

use super::{assert_fields, click_counts, clicks_of, counts, has_note, import, upload};
use crate::support::TestServer;

/// Written by `mysqldump` of MariaDB 10.11.
pub(super) const DUMP: &str = include_str!("samples/yourls-mariadb.sql");

const PHPMYADMIN: &str = "-- phpMyAdmin SQL Dump\r\n\r\nSET SQL_MODE = \"NO_AUTO_VALUE_ON_ZERO\";\r\n\
    START TRANSACTION;\r\n\r\n\
    CREATE TABLE `links` (\r\n  `keyword` varchar(100) NOT NULL DEFAULT '',\r\n  `url` text\r\n);\r\n\
    INSERT INTO `links` (`url`, `keyword`, `title`, `timestamp`, `ip`, `clicks`) VALUES\r\n\
    ('https://example.com/a', 'a', 'It''s (one)', '2020-02-03 04:05:06', '192.0.2.1', 7),\r\n\
    (0x68747470733a2f2f6578616d706c652e636f6d2f62, _binary 'b', NULL, '0000-00-00 00:00:00', '', 0),\r\n\
    (CONCAT('https://', 'example.com/c'), 'c', NULL, NULL, '', 0);\r\n\
    ALTER TABLE `links`\r\n  ADD PRIMARY KEY (`keyword`);\r\nCOMMIT;\r\n";

pub(super) fn gzipped(text: &str) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(text.as_bytes()).unwrap();
    packer.finish().unwrap()
}

#[tokio::test]
async fn a_dump_brings_links_and_clicks_once_whether_gzipped_or_not() {
    let server = TestServer::start().await;
    let dry = upload(&server.admin, "dry_run=true", DUMP).await.expect(200).json();
    assert_eq!(server.database.count("url_mappings").await + server.database.clicks().await, 0);
    for report in [dry, import(&server.admin, gzipped(DUMP)).await] {
        assert_eq!((counts(&report), click_counts(&report)), ([4, 0, 0], [4, 0, 1]), "{report}");
        assert_fields(&report, json!({"source": "yourls", "complete": true}));
    }
    let again = import(&server.admin, DUMP).await;
    assert_eq!((counts(&again), click_counts(&again)), ([0, 4, 0], [0, 4, 1]));

    let spring = json!({"url": "https://example.com/spring?a=(1);b=2", "clicks": 5,
        "title": "It's \"spring\"; (50% off) \\ -- /* 春 🌸 */", "created_at": "2021-03-01T09:00:00Z"});
    assert_fields(&server.admin.link("spring").await, spring);
    assert_fields(&server.admin.link("Ab").await, json!({"title": "Two\nlines", "clicks": 0}));
    assert_fields(&server.admin.link("ab").await, json!({"url": "https://example.com/lower"}));
    let clicks = clicks_of(&server, "spring").await;
    assert_eq!(clicks.len(), 3);
    let latest = json!({"at": "2021-03-05T23:59:59Z", "referrer": null, "country": "NA"});
    assert_fields(&clicks[0], latest);
    assert_eq!(clicks_of(&server, "Ab").await[0]["bot"], true);
}

#[tokio::test]
async fn a_link_that_a_plugin_protected_never_arrives_open() {
    let list = r#"{\"payroll\":\"open sesame\"}"#;
    for (value, disabled) in
        [(list, 1), (r#"a:1:{s:7:\"payroll\";s:1:\"x\";}"#, 1), ("{payroll: ?", 4), ("null", 0)]
    {
        let server = TestServer::start().await;
        let report = import(&server.admin, DUMP.replace(list, value)).await;
        assert_eq!(server.database.count("url_mappings WHERE disabled").await, disabled, "{value}");
        assert_eq!(server.anonymous.visit("payroll").await.status == 302, disabled == 0);
        assert!(has_note(&report, "does not come along: password-protection."), "{report}");
    }
}

#[tokio::test]
async fn a_list_of_passwords_protects_the_keywords_from_zero_on() {
    let dump = DUMP.replace(r#"{\"payroll\":\"open sesame\"}"#, r#"[\"open sesame\"]"#);
    let server = TestServer::start().await;
    import(&server.admin, dump.replace("('payroll'", "('0'")).await;
    assert_eq!(server.admin.link("0").await["state"], "disabled");
}

#[tokio::test]
async fn phpmyadmins_dump_names_its_columns_and_a_row_that_is_no_data_fails_alone() {
    let server = TestServer::start().await;
    let report = import(&server.admin, PHPMYADMIN).await;
    assert_eq!((counts(&report), &report["refusals"][0]["line"]), ([2, 0, 1], &json!(13)));
    assert!(has_note(&report, "no table of options"), "{report}");
    assert_fields(&server.admin.link("a").await, json!({"title": "It's (one)", "clicks": 7}));
    assert_eq!(server.anonymous.visit("b").await.location(), "https://example.com/b");
}

#[tokio::test]
async fn a_dump_of_data_alone_is_read_by_its_tables_names() {
    let statements = DUMP.split_inclusive(";\n").filter(|it| !it.contains("CREATE TABLE"));
    let report = import(&TestServer::start().await.admin, String::from_iter(statements)).await;
    assert_eq!((counts(&report), click_counts(&report)), ([4, 0, 0], [4, 0, 1]));
}

#[tokio::test]
async fn a_dump_that_is_cut_off_or_unclear_is_refused_whole() {
    let up_to = |text| DUMP[..DUMP.rfind(text).unwrap()].into();
    let packed = gzipped(DUMP);
    let cases: [(Vec<u8>, _); 7] = [
        (
            r#"[{"type":"header","comment":"Export to JSON plugin for PHPMyAdmin"}]"#.into(),
            "as SQL",
        ),
        (up_to("('payroll'"), "cut off"),
        (up_to("Payroll"), "cut off"),
        (up_to("UNLOCK TABLES"), "cut off"),
        (packed[..packed.len() - 20].into(), "gzip file is damaged"),
        (up_to("-- Table structure for table `go_log`"), "no rows of a YOURLS"),
        ([DUMP, PHPMYADMIN].concat().into(), "Both “go_url” and “links”"),
    ];
    let server = TestServer::start().await;
    for (file, cause) in cases {
        let detail = upload(&server.admin, "", file).await.expect_problem(422, "file");
        assert!(detail.contains(cause), "{detail}");
    }
    assert_eq!(server.database.count("url_mappings").await, 0);
}

#[tokio::test]
async fn the_clicks_of_a_refused_row_do_not_go_to_the_link_that_has_its_code() {
    let server = TestServer::start().await;
    server.admin.create(json!({"url": "example.org", "slug": "spring"})).await;
    let report = import(&server.admin, DUMP).await;
    assert_eq!((counts(&report), click_counts(&report)), ([3, 0, 1], [1, 0, 4]));
    assert_eq!(server.admin.link("spring").await["clicks"], 0);
}

#[tokio::test]
async fn a_later_dump_adds_only_what_happened_since_also_to_a_link_that_has_moved() {
    let server = TestServer::start().await;
    import(&server.admin, DUMP).await;
    server.anonymous.visit("spring").await.expect(302);
    server.flush().await;
    server.admin.add_domain("go.example").await;
    server.admin.post("/api/v1/move", json!({"to": "go.example", "q": "spring"})).await.expect(200);
    let click =
        "(6,'2021-04-01 00:00:00','spring','direct','Mozilla/5.0 Gecko/1 Firefox/86.0','','')";
    let later = DUMP.replace("'DE');", &format!("'DE'),{click};")).replace("200',5)", "200',6)");
    let report = import(&server.admin, later).await;
    assert_eq!((counts(&report), click_counts(&report)), ([0, 4, 0], [1, 4, 1]));
    assert!(has_note(&report, "stay there: go.example"), "{report}");
    assert_eq!(server.admin.link("spring?domain=go.example").await["clicks"], 7);

    let other = import(&server.admin, "code,url\nspring,example.org\n").await;
    assert_eq!(counts(&other), [1, 0, 0]);
}

#[tokio::test]
async fn phpmyadmins_csv_of_all_tables_is_refused_by_name() {
    let rows = [
        "click_id,click_time,shorturl,referrer,user_agent,ip_address,country_code\n",
        "1,2021-03-04 05:06:07,a,direct,curl,192.0.2.1,FR\n",
        "option_id,option_name,option_value\n",
        "2,db_version,506\n",
        "keyword,url,title,timestamp,ip,clicks\n",
        "a,https://example.com/a,A,2020-01-01 10:00:00,192.0.2.1,1\n",
    ];
    let without_headers = String::from_iter(rows.into_iter().skip(1).step_by(2));
    let server = TestServer::start().await;
    for file in [rows.concat(), rows[2..].concat(), without_headers] {
        let detail = upload(&server.admin, "", file).await.expect_problem(422, "file");
        assert!(detail.contains("CSV of all tables") && detail.contains("as SQL"), "{detail}");
    }
    assert_eq!(server.database.count("url_mappings").await, 0);
}
