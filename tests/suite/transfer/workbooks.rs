//! `.xlsx` and `.ods` files.

use std::io::{Cursor, Write};

use serde_json::json;
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use super::{assert_fields, assert_remarks, counts, has_note, import, upload};
use crate::support::TestServer;

/// One workbook, as LibreOffice saves it in each format. The sheet `Notes` comes before `Links`, and
/// `Old` after it.
pub(super) const WORKBOOKS: [&[u8]; 2] =
    [include_bytes!("samples/links.xlsx"), include_bytes!("samples/links.ods")];

pub(super) fn zipped(parts: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        let quickly = SimpleFileOptions::default().compression_level(Some(1));
        archive.start_file(name.as_ref(), quickly).unwrap();
        archive.write_all(content.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[tokio::test]
async fn dates_are_typed_and_a_hyperlink_is_the_target() {
    for workbook in WORKBOOKS {
        let server = TestServer::start().await;
        let report = upload(&server.admin, "tz=Europe/Berlin", workbook).await.expect(200).json();
        assert_eq!(counts(&report), [4, 0, 1], "{report}");
        assert_remarks(&report["refusals"], &[(9, "not an address")]);
        assert_remarks(&report["skipped"], &[(10, "totals")]);
        for (code, expected) in [
            (
                "menu",
                json!({"url": "https://example.com/menu?a=1&b=2#top", "title": "Café & bar",
                "created_at": "2024-02-01T08:30:00Z", "clicks": 1234}),
            ),
            ("formula", json!({"url": "https://example.com/formula", "title": "A linked title"})),
            (
                "2024",
                json!({"url": "https://example.com/typed", "created_at": "2024-07-03T22:00:00Z"}),
            ),
            ("plain", json!({"url": "https://example.com/plain", "title": "Two\nlines"})),
        ] {
            assert_fields(&server.admin.link(code).await, expected);
        }
    }
}

#[tokio::test]
async fn other_sheets_with_links_are_named_and_can_be_chosen() {
    for workbook in WORKBOOKS {
        let server = TestServer::start().await;
        let report = import(&server.admin, workbook).await;
        assert!(has_note(&report, "“Links” was read. These have URLs too: Old."), "{report}");
        let detail =
            upload(&server.admin, "sheet=New", workbook).await.expect_problem(422, "sheet");
        assert!(detail.contains("Links, Notes, Old"), "{detail}");
        assert_eq!(upload(&server.admin, "sheet=Old", workbook).await.json()["complete"], true);
        assert_eq!(server.anonymous.visit("old").await.location(), "https://example.com/old");
    }
}

#[tokio::test]
async fn a_workbook_that_is_too_large_or_none_is_refused_with_the_cause() {
    let repeated = format!(
        r#"<table:table><table:table-row table:number-rows-repeated="1000000">
        <table:table-cell table:number-columns-repeated="100"><text:p>{}</text:p></table:table-cell>
        </table:table-row></table:table>"#,
        "x".repeat(5000)
    );
    let cases = [
        (zipped(&[("content.xml", vec![b' '; 33 << 20])]), "more than 32 MiB"),
        (zipped(&[("content.xml", repeated)]), "more than 32 MiB"),
        (zipped(&[("links.csv", "url")]), "Unpack it"),
        (WORKBOOKS[0][..2000].into(), "damaged"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".into(), "old .xls format"),
    ];
    let server = TestServer::start().await;
    for (file, cause) in cases {
        let detail = upload(&server.admin, "", file).await.expect_problem(422, "file");
        assert!(detail.contains(cause), "{detail}");
    }
}

#[tokio::test]
async fn a_code_keeps_the_zeros_that_it_shows_and_a_sheet_left_out_is_a_gap() {
    let row = |first: &str, second: &str| {
        format!(
            "<table:table-row><table:table-cell {first}</text:p></table:table-cell>\
            <table:table-cell><text:p>{second}</text:p></table:table-cell></table:table-row>"
        )
    };
    let rows = row("><text:p>code", "url")
        + &row(r#"office:value="7"><text:p>007"#, "example.com")
        + &row(r#"office:value="12"><text:p>A-012"#, "example.com")
        + &row(r#"office:value="5678"><text:p>5,678"#, "example.com");
    let sheet = |name| format!(r#"<table:table table:name="{name}">{rows}</table:table>"#);
    let server = TestServer::start().await;
    let report = import(&server.admin, zipped(&[("content.xml", sheet("A") + &sheet("B"))])).await;
    assert_fields(&report, json!({"added": 3, "refused": 0, "complete": false}));
    for code in ["007", "A-012", "5678"] {
        server.anonymous.visit(code).await.expect(302);
    }
}

#[tokio::test]
async fn a_number_is_read_as_it_shows_if_it_is_a_code_and_by_its_value_if_it_is_a_count() {
    let cases = [
        ("000", 7, "007"),
        ("000", 1234, "1234"),
        ("&quot;A&quot;\\-000", 12, "A-012"),
        ("00-00;@", 12345, "123-45"),
        ("#,##0", 5678, "5678"),
    ];
    let text = |text: &str| format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#);
    let mut rows = format!("<row>{}</row>", ["code", "clicks", "url"].map(text).concat());
    let (mut formats, mut styles) = (String::new(), String::new());
    for ((format, number, _), style) in cases.into_iter().zip(1..) {
        formats += &format!(r#"<numFmt numFmtId="20{style}" formatCode="{format}"/>"#);
        styles += &format!(r#"<xf numFmtId="20{style}"/>"#);
        let cell = format!(r#"<c s="{style}"><v>{number}</v></c>"#);
        rows += &format!("<row>{cell}{cell}{}</row>", text("https://example.com/"));
    }
    let mut sample = ZipArchive::new(Cursor::new(WORKBOOKS[0])).unwrap();
    let parts = (0..sample.len()).map(|at| {
        let part = sample.by_index(at).unwrap();
        let name = part.name().unwrap().to_string();
        let content = match &*name {
            "xl/worksheets/sheet1.xml" => {
                format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")
            }
            "xl/styles.xml" => format!(
                "<styleSheet><numFmts>{formats}</numFmts>\
                <cellXfs><xf numFmtId=\"0\"/>{styles}</cellXfs></styleSheet>"
            ),
            _ => std::io::read_to_string(part).unwrap(),
        };
        (name, content)
    });
    let server = TestServer::start().await;
    let report = upload(&server.admin, "sheet=Notes", zipped(&Vec::from_iter(parts))).await;
    assert_eq!(counts(&report.expect(200).json()), [5, 0, 0]);
    for (_, number, code) in cases {
        assert_fields(&server.admin.link(code).await, json!({"code": code, "clicks": number}));
    }
}
