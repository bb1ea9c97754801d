//! The readers of dumps, workbooks and logs, on seeded random files. `PARSER_CASES` sets how many.

use std::io::{Cursor, Read};

use proptest::{collection::vec, prelude::*, sample::Index, sample::select};
use serde_json::Value;
use zip::ZipArchive;

use super::{
    counts,
    dumps::{DUMP, gzipped},
    import, upload,
    workbooks::{WORKBOOKS, zipped},
};
use crate::support::{Edits, TestServer, mangled, parser_cases, samples};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "'", "''", "\"", "`", "\\", "(", ")", "),(", ";", ",", "--", "#", "/*", "*/", "\n", "\r", " ", "0x", "NULL", "VALUES",
    "<", ">", "&", "&#0;", "-1", "4294967296", "1e400", "XFD1048577", "a", "é", "中", "😀", "%", "_", "{", "}",
];

/// Each file costs a request, so there are fewer than there are texts for a parser.
fn cases() -> u32 {
    parser_cases() / 50
}

fn edits() -> impl Strategy<Value = Edits> {
    vec((any::<Index>(), 0..6_usize, select([PIECES, &[""; 10]].concat())), 1..4)
}

async fn assert_read_or_refused(files: impl IntoIterator<Item = Vec<u8>>) {
    let server = TestServer::start().await;
    for (case, file) in files.into_iter().enumerate() {
        let reply = upload(&server.admin, "", file).await;
        assert!(matches!(reply.status, 200 | 422), "case {case}: {}", reply.text);
    }
}

#[tokio::test]
async fn any_text_in_a_dump_is_read_as_it_was_written() {
    let title = vec(select(PIECES), 0..12).prop_map(|pieces| format!("[{}]", pieces.concat()));
    let between = select(vec!["", " ", "\n", "/* ';) */", "-- ';)\n", "# ';)\r\n"]);
    let rows = samples(cases(), (title, between, select(vec!["\\'", "''"])));
    let values = rows.iter().enumerate().map(|(at, (title, gap, quote))| {
        let escaped = title.replace('\\', "\\\\").replace('\'', quote).replace('\r', "\\r");
        format!("{gap}({gap}'c{at}','https://example.com/',{gap}'{escaped}'{gap},NULL,'',0){gap}")
    });
    let dump = format!("INSERT INTO url VALUES {};", Vec::from_iter(values).join(","));
    let table = rows.iter().enumerate().map(|(at, (title, ..))| {
        serde_json::json!({"code": format!("c{at}"), "url": "example.com", "title": title})
    });

    let mut titles = Vec::new();
    for file in [dump, Value::from_iter(table).to_string()] {
        let server = TestServer::start().await;
        assert_eq!(counts(&import(&server.admin, file).await), [rows.len() as u64, 0, 0]);
        let export = server.admin.get("/api/v1/export?format=jsonl").await.text;
        let title = |line| serde_json::from_str::<Value>(line).unwrap()["title"].take();
        titles.push(Vec::from_iter(export.lines().map(title)));
    }
    assert_eq!(titles[0], titles[1]);
}

#[tokio::test]
async fn a_dump_that_is_cut_off_among_its_links_never_passes_for_whole() {
    let start = DUMP.find("INSERT INTO `go_url`").unwrap();
    let length = DUMP.rfind("UNLOCK TABLES;").unwrap() - start;
    let server = TestServer::start().await;
    for cut in samples(cases(), any::<Index>()) {
        let reply = upload(&server.admin, "", &DUMP.as_bytes()[..start + cut.index(length)]).await;
        assert!(reply.expect_problem(422, "file").contains("cut off"));
    }
}

#[tokio::test]
async fn a_mangled_dump_or_log_is_read_or_refused() {
    let rows = DUMP.lines().filter(|line| line.starts_with(['(', 'I'])).collect::<Vec<_>>();
    let log = "1,2021-03-04 05:06:07,spring,https://blog.example/a,\"curl/7, x\",192.0.2.1,FR\n";
    let files = vec![DUMP.into(), rows.join("\n").into(), gzipped(DUMP), log.repeat(2).into()];
    let files = samples(cases(), (select(files), edits()));
    assert_read_or_refused(files.into_iter().map(|(file, edits)| mangled(&file, edits))).await;
}

#[tokio::test]
async fn a_mangled_workbook_is_read_or_refused() {
    let parts = WORKBOOKS.map(|workbook| {
        let mut archive = ZipArchive::new(Cursor::new(workbook)).unwrap();
        let read = |position| {
            let (mut part, mut bytes) = (archive.by_index(position).unwrap(), Vec::new());
            part.read_to_end(&mut bytes).unwrap();
            (part.name().unwrap().to_string(), bytes)
        };
        let count = ZipArchive::new(Cursor::new(workbook)).unwrap().len();
        Vec::from_iter((0..count).map(read))
    });
    let names =
        vec!["content.xml", "sheets/sheet2.xml", "sheet2.xml.rels", "Strings.xml", "book.xml"];
    let file = |(name, edits): (&str, Edits)| {
        let mut parts = parts[usize::from(name == "content.xml")].clone();
        let (_, part) = parts.iter_mut().find(|part| part.0.ends_with(name)).unwrap();
        *part = mangled(part, edits);
        zipped(&parts)
    };
    let inside = samples(cases(), (select(names), edits())).into_iter().map(file);
    let outside = samples(cases(), (select(WORKBOOKS.to_vec()), edits()));
    let outside = outside.into_iter().map(|(workbook, edits)| mangled(workbook, edits));
    assert_read_or_refused(inside.chain(outside)).await;
}
