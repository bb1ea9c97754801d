//! Countries, from a downloaded database or a trusted proxy.

use std::io::Write;

use axum::{Router, routing::get};
use serde_json::json;
use snowlink::model::{account::Role, time::Time};

use crate::{
    statistics::rows,
    support::{Database, TestServer, eventually, serve},
};

fn text(text: &str) -> Vec<u8> {
    [&[0x40 | text.len() as u8], text.as_bytes()].concat()
}

fn map(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let pairs = entries.iter().flat_map(|(key, value)| [text(key), value.to_vec()].concat());
    Vec::from_iter([0xe0 | entries.len() as u8].into_iter().chain(pairs))
}

fn database() -> Vec<u8> {
    database_of(&[("country", &map(&[("iso_code", &text("DE"))]))])
}

/// The smallest MMDB file: 128.0.0.0/1 has this record, and nothing else has any.
fn database_of(record: &[(&str, &[u8])]) -> Vec<u8> {
    let metadata = map(&[
        ("binary_format_major_version", &[0xa1, 2]),
        ("binary_format_minor_version", &[0xa0]),
        ("build_epoch", &[0x01, 0x02, 1]),
        ("database_type", &text("DBIP-Country-Lite")),
        ("description", &map(&[("en", &text("Test"))])),
        ("ip_version", &[0xa1, 4]),
        ("languages", &[0x00, 0x04]),
        ("node_count", &[0xc1, 1]),
        ("record_size", &[0xa1, 24]),
    ]);
    let (tree, record) = ([0, 0, 1, 0, 0, 17], map(record));
    [&tree[..], &[0; 16], &record, b"\xab\xcd\xefMaxMind.com", &metadata].concat()
}

async fn countries(server: &TestServer, visits: &[(&'static str, &str)]) -> serde_json::Value {
    let code = server.admin.create(json!({ "url": "example.com" })).await;
    for (name, value) in visits {
        server.anonymous.with(name, value).visit(&code).await.expect(302);
    }
    server.flush().await;
    server.admin.get("/api/v1/stats").await.json()["countries"].take()
}

async fn stats_page(server: &TestServer) -> String {
    server.logged_in("chief", Role::Admin).await.get("/-/stats").await.text
}

#[tokio::test]
async fn a_downloaded_database_gives_countries_and_a_bad_download_replaces_nothing() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&database()).unwrap();
    let gzipped = gzip.finish().unwrap();
    // Only last month's edition is out.
    let today = Time::now().wall_clock(&jiff::tz::TimeZone::UTC).date();
    let last_month = today.first_of_month().yesterday().unwrap().strftime("/%Y-%m.gz").to_string();
    let files = Router::new()
        .route(&last_month, get(async || gzipped))
        .route("/page", get(async || "<html>"));
    let origin = serve(files).await;

    let here = Database::sqlite();
    let download =
        async |path| here.run(&["geo", "download", "--url", &format!("{origin}/{path}")]).await;
    let file = here.folder().join(download("{month}.gz").await.ok());
    assert!(download("page").await.failure().contains("not a gzipped MMDB"));
    assert!(download("missing").await.failure().contains("404"));

    let server = TestServer::with(&[
        "--geo-database",
        file.to_str().unwrap(),
        "--trusted-proxies",
        "127.0.0.1",
    ])
    .await;
    let addresses = ["192.0.2.1", "203.0.113.1", "127.0.0.2", "2001:db8::1", "127.0.0.3"]
        .map(|it| ("x-forwarded-for", it));
    assert_eq!(rows(&countries(&server, &addresses).await), [("unknown", 3), ("DE", 2)]);
    assert!(stats_page(&server).await.contains("IP Geolocation by DB-IP"));
}

#[tokio::test]
async fn a_downloaded_city_database_gives_regions_and_cities() {
    let named = |name| map(&[("names", &map(&[("en", &text(name))]))]);
    let list_of_one = [&[0x01, 0x04][..], &named("Bavaria")].concat();
    let country = map(&[("iso_code", &text("DE"))]);
    let cities = database_of(&[
        ("city", &named("Munich")),
        ("country", &country),
        ("subdivisions", &list_of_one),
    ]);
    let origin = serve(Router::new().route("/dbip-city-lite", get(async || cities))).await;
    let (here, url) = (Database::sqlite(), format!("{origin}/dbip-country-lite"));
    let file =
        here.folder().join(here.run(&["geo", "download", "--cities", "--url", &url]).await.ok());

    let flags = ["--geo-database", file.to_str().unwrap(), "--trusted-proxies", "127.0.0.1"];
    let server = TestServer::with(&flags).await;
    countries(&server, &[("x-forwarded-for", "192.0.2.1")]).await;
    let stats = server.admin.get("/api/v1/stats?region=Bavaria, DE").await.json();
    assert_eq!(rows(&stats["cities"]), [("Munich, Bavaria, DE", 1)]);
}

#[tokio::test]
async fn the_country_header_counts_only_from_a_trusted_proxy() {
    for (proxy, country) in [("127.0.0.1", "JP"), ("192.0.2.1", "unknown")] {
        let server =
            TestServer::with(&["--country-header", "CF-IPCountry", "--trusted-proxies", proxy])
                .await;
        assert_eq!(countries(&server, &[("cf-ipcountry", "jp")]).await[0]["name"], country);
    }
}

#[tokio::test]
async fn without_a_source_the_page_says_how_to_get_one() {
    let server = TestServer::start().await;
    countries(&server, &[("cf-ipcountry", "JP")]).await;
    assert!(stats_page(&server).await.contains("snowlink geo download"));
}

#[tokio::test]
async fn a_flat_layout_gives_countries_and_a_file_without_any_is_refused() {
    let here = Database::sqlite();
    let lite = database_of(&[("country", &text("Canada")), ("country_code", &text("CA"))]);
    for file in [lite, database_of(&[("country", &text("CA"))])] {
        let path = here.write_file("flat.mmdb", file);
        let server = TestServer::with(&["--geo-database", path.to_str().unwrap()]).await;
        assert_eq!(server.app.geo.country([192, 0, 2, 1].into()), "CA".parse().ok());
    }
    here.write_file("snowlink-geo.mmdb", database_of(&[("asn", &text("AS174"))]));
    let refusal = here.run(&["--listen", "127.0.0.1:0"]).await.failure();
    assert!(refusal.contains("it has no countries"), "{refusal}");
}

#[tokio::test]
async fn a_server_downloads_a_file_that_is_missing_or_a_month_old() {
    let edition = |code| database_of(&[("country_code", &text(code))]);
    let url = serve(Router::new().route("/", get(async move || edition("JP")))).await;
    let here = Database::sqlite();
    let path = here.folder().join("countries.mmdb");
    let flags = ["--geo-refresh=true", "--geo-url", &url, "--geo-database", path.to_str().unwrap()];
    let server = TestServer::with(&flags).await;
    let is_in = |code: &str| server.app.geo.country([192, 0, 2, 1].into()) == code.parse().ok();
    eventually("the file is downloaded", async || is_in("JP")).await;

    for (days, country) in [(29, "FR"), (31, "JP")] {
        here.write_file("countries.mmdb", edition("FR"));
        let then = std::time::SystemTime::now() - std::time::Duration::from_secs(days * 24 * 3600);
        std::fs::File::options().write(true).open(&path).unwrap().set_modified(then).unwrap();
        server.app.geo.load().await.unwrap();
        server.app.geo.refresh(&url).await.unwrap();
        assert!(is_in(country), "after {days} days");
    }
}
