//! Files as people save them, and files that cannot be read.

use serde_json::json;

use super::{assert_fields, assert_remarks, counts, import, upload};
use crate::support::TestServer;

#[tokio::test]
async fn a_file_saved_in_any_usual_way_gives_the_same_link() {
    let clean = "code,url,title,clicks\nCODE,https://example.com/,Café 中文,1234\n";
    let ways = [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace(',', ";").replace("1234", "1.234"),
        clean.replace(',', "\t").replace("1234", "1\u{202f}234"),
        clean.replace("1234", "\"1,234\""),
        clean.replace("code,url,title", " Short Code , LONG_URL ,\"Title (optional)\""),
        clean.replace('\n', "\n\n,,,\n"),
        clean.replace("1234", "1.234E+03"),
        clean.trim_end().to_owned(),
        format!("\u{feff}{clean}"),
        format!("Links\nExported from https://example.org, in March\n\n{clean}"),
        format!("sep=;\n{}", clean.replace(',', ";")),
    ];
    let numbered = ways.iter().enumerate().map(|(at, way)| {
        way.replacen("\nCODE", &format!("\nc{at}"), 1).replacen("\rCODE", &format!("\rc{at}"), 1)
    });
    let mut files: Vec<_> = numbered.map(String::into_bytes).collect();
    let wide = format!("\u{feff}{}", clean.replace("CODE", &format!("c{}", files.len())));
    files.push(wide.encode_utf16().flat_map(u16::to_le_bytes).collect());

    let server = TestServer::start().await;
    for (at, file) in files.iter().enumerate() {
        let report = import(&server.admin, file).await;
        assert_eq!(counts(&report), [1, 0, 0], "way {at}: {report}");
        let expected = json!({"url": "https://example.com/", "title": "Café 中文", "clicks": 1234});
        assert_fields(&server.admin.link(&format!("c{at}")).await, expected);
    }
}

#[tokio::test]
async fn dates_may_be_spelled_in_many_ways() {
    let spellings = [
        "2024-03-15T14:30:00Z",
        "2024-03-15 15:30:00+01:00",
        "2024-03-15 14:30:00 +0000 UTC",
        "2024-03-15 14:30 UTC",
        "2024/3/15 14:30",
        "15.03.2024 14:30",
        "3/15/24 14:30:00",
        "3/15/2024 2:30\u{202f}PM",
        "March 15th, 2024 at 2:30 pm",
        "15-Mar-2024 14:30",
        "Fri, 15 Mar 2024 09:30:00 -0500",
        "Fri Mar 15 2024 22:30:00 GMT+0800 (China Standard Time)",
        "2024年3月15日 14:30",
        "1710513000",
        "1710513000000",
        "45366.6041666667",
    ];
    let rows = spellings.iter().enumerate().map(|(at, date)| format!("d{at};example.com;{date}\n"));
    let server = TestServer::start().await;
    let report =
        import(&server.admin, format!("code;url;created\n{}", String::from_iter(rows))).await;
    assert_remarks(&report["refusals"], &[]);
    for (at, spelling) in spellings.iter().enumerate() {
        let link = server.admin.link(&format!("d{at}")).await;
        assert_eq!(link["created_at"], "2024-03-15T14:30:00Z", "{spelling}");
    }
}

#[tokio::test]
async fn an_ambiguous_date_stops_the_import_until_the_order_is_given() {
    let server = TestServer::start().await;
    let file = "code,url,created\na,example.com,2024-01-01\nb,example.com,01/02/2024 09:00\n";
    let detail = upload(&server.admin, "", file).await.expect_problem(422, "date_order");
    assert!(detail.contains("01/02/2024") && detail.contains("line 3"), "{detail}");
    assert_eq!(server.database.count("url_mappings").await, 0);

    upload(&server.admin, "date_order=mdy&tz=Asia/Tokyo", file).await.expect(200);
    assert_eq!(server.admin.link("b").await["created_at"], "2024-01-02T00:00:00Z");
}

#[tokio::test]
async fn a_later_date_settles_the_order_of_an_earlier_one() {
    let server = TestServer::start().await;
    import(&server.admin, "code,url,created\na,example.com,01/02/2024\nb,example.com,2/25/2024\n")
        .await;
    assert_eq!(server.admin.link("a").await["created_at"], "2024-01-02T00:00:00Z");
}

#[tokio::test]
async fn a_file_that_is_not_unicode_needs_its_encoding() {
    let server = TestServer::start().await;
    let table = b"code,url,title\r\na,example.com,Plain\r\nb,example.com,Caf\xe9\r\n".as_slice();
    let document = b"[\n{\"url\": \"example.com\",\n\"title\": \"Caf\xe9\"}]".as_slice();
    for file in [table, document] {
        let detail = upload(&server.admin, "", file).await.expect_problem(422, "encoding");
        assert!(detail.contains("Line 3"), "{detail}");
    }
    upload(&server.admin, "encoding=morse", table).await.expect_problem(422, "encoding");
    assert_eq!(server.database.count("url_mappings").await, 0);

    upload(&server.admin, "encoding=windows-1252", table).await.expect(200);
    assert_eq!(server.admin.link("b").await["title"], "Café");
}

#[tokio::test]
async fn a_broken_file_is_refused_whole_with_its_cause() {
    let endless = format!("url,title\nexample.com,\"{}", "x".repeat(9 << 20));
    let cases = [
        ("", "empty"),
        ("name,age\nmember,3\n", "No column of targets"),
        ("PK\x03\x04\x14\0\0\0", "workbook is damaged"),
        ("%PDF\0\0", "neither text nor"),
        (
            "url,title\nexample.com,ok\nexample.org,\"open\nexample.net,lost\n",
            "line 3 is never closed",
        ),
        (&endless, "longer than 8 MiB"),
        ("[{\"url\": \"example.com\"},\n{\"url\": ", "not valid JSON"),
    ];
    let server = TestServer::start().await;
    for (file, cause) in cases {
        let detail = upload(&server.admin, "", file).await.expect_problem(422, "file");
        assert!(detail.contains(cause), "{detail}");
    }
    assert_eq!(server.database.count("url_mappings").await, 0);
}

#[tokio::test]
async fn each_row_not_taken_has_its_true_line_and_a_reason() {
    let file = "Title\n\ncode,url,title,created,clicks\n\
        ok,example.com,\"two\nlines\",,\n\n\
        a,javascript:alert(1),,,\n\
        healthz,example.com,,,\n\
        b,example.com,,yesterday,\n\
        c,example.com,,,1.5\n\
        d,example.com,one,two,2024-01-01,3";
    let expected = [
        (7, "not allowed"),
        (8, "server uses"),
        (9, "“created”"),
        (10, "“clicks”"),
        (11, "more cells"),
    ];
    for file in ["\n", "\r\n", "\r"].map(|line_break| file.replace('\n', line_break)) {
        let report = import(&TestServer::start().await.admin, file).await;
        assert_eq!(counts(&report), [1, 0, 5]);
        assert_remarks(&report["refusals"], &expected);
    }
}

#[tokio::test]
async fn rows_may_end_in_another_line_break_than_their_cells_hold() {
    let server = TestServer::start().await;
    let file = "code,url,title\ra,example.com,\"two\nlines\"\rb,example.org,one\r";
    assert_eq!(counts(&import(&server.admin, file).await), [2, 0, 0]);
    assert_eq!(server.admin.link("a").await["title"], "two\nlines");
}

#[tokio::test]
async fn lists_and_json_count_lines_of_any_length_and_ending() {
    let long = format!("https://example.com/{}", "x".repeat(20_000));
    let files = [
        format!("{long}\n\nnonsense"),
        format!("{{\"url\": \"{long}\"}}\n\n{{\"url\": \"nonsense\"}}\n"),
        format!("[{{\"url\": \"{long}\"}},\n\n{{\"url\":\n\"nonsense\"}}]"),
    ];
    let server = TestServer::start().await;
    for line_break in ["\n", "\r\n", "\r"] {
        for file in &files {
            let report = import(&server.admin, file.replace('\n', line_break)).await;
            assert_remarks(&report["refusals"], &[(3, "not an address")]);
        }
    }
}

#[tokio::test]
async fn a_broken_line_of_json_lines_fails_alone() {
    let file = "{\"url\": \"example.com/a\"}\n{\"url\": \n\n{\"url\": \"example.com/b\"}";
    let report = import(&TestServer::start().await.admin, file).await;
    assert_eq!(counts(&report), [2, 0, 1]);
    assert_remarks(&report["refusals"], &[(2, "not a JSON object")]);
}

#[tokio::test]
async fn json_behind_a_comment_is_named() {
    let file = "// Saved from https://s.example\n\n[{\"url\": \"https://example.com/\"}]\n";
    let detail =
        upload(&TestServer::start().await.admin, "", file).await.expect_problem(422, "file");
    assert!(detail.contains("behind a comment"), "{detail}");
}
