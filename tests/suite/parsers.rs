//! The parsers, on text made of the pieces most likely to trip them. `PARSER_CASES` sets how many.

use axum::http::{HeaderMap, HeaderValue};
use proptest::{prelude::*, sample::select};
use snowlink::{
    http::client_address,
    id::{Coder, base62},
    model::{
        click::client::Client,
        language,
        link::{
            options::Options,
            reading::{Reading, Tail},
        },
        paging::Cursor,
        site::parse_host,
        slug::{encode_path, parse_exact_code, parse_slug},
        target::Target,
        time::Time,
    },
};

use crate::support::{TestServer, for_all, mangled, parser_cases, samples, upload};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "http:", "https://", "HTTP://", "mailto:", "javascript:", "//", "/", "\\", "@", ":", "?", "#", ".", "..", "%", "%2e",
    "%40", "%5c", "[", "]", "[::1]", "::", "example.com", "a", "Z", "0x7f", "127.0.0.1", "80", "65536", "xn--", "-", "_",
    "+", " ", "\t", "\n", "\0", "é", "ß", "İ", "。", "／", "＠", "：", "\u{ad}", "\u{200d}", "\u{301}", "\u{202e}", "中", "😀",
    ",", ";", ";q=", "0.5", "NaN", "en", "es-MX", "*", "=", "&", "2027-03-28T02:30", "9999-12-31", "-009999",
];

fn for_all_texts(property: impl Fn(&str)) {
    let piece = prop_oneof![9 => select(PIECES).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    for_all(parser_cases(), prop::collection::vec(piece, 0..10), |pieces| {
        property(&pieces.concat())
    });
}

#[test]
fn an_accepted_target_is_printable_ascii_stable_and_means_what_was_typed() {
    let schemes = ["http", "https", "mailto"].map(String::from);
    for_all_texts(|text| {
        for text in
            [text.to_owned(), format!("https://{text}"), format!("https://example.com/{text}")]
        {
            let Ok(target) = Target::parse("url", &text, &schemes) else { continue };
            let (parsed, stored) = (target.parsed().clone(), target.into_string());
            assert!(stored.bytes().all(|byte| byte.is_ascii_graphic()), "{text:?}");
            assert!(schemes.iter().any(|scheme| scheme == parsed.scheme()), "{text:?}");
            assert_eq!(
                Target::parse("url", &stored, &schemes).unwrap().into_string(),
                stored,
                "{text:?}"
            );
            if let (Ok(typed), true) = (url::Url::parse(text.trim()), text.starts_with("https://"))
            {
                assert_eq!(
                    (typed.host(), typed.port()),
                    (parsed.host(), parsed.port()),
                    "{text:?}"
                );
            }
        }
    });
}

#[test]
fn forwarding_never_changes_the_host() {
    let options = Options { forward_path: true, forward_query: true, ..Options::default() };
    for_all_texts(|text| {
        for target in ["https://example.com", "https://example.com?a", "https://example.com#a"] {
            let forwarded =
                url::Url::parse(&options.forward(target, &format!("/{text}"), text)).unwrap();
            assert_eq!(forwarded.host_str(), Some("example.com"), "{text:?}");
        }
    });
}

#[test]
fn an_accepted_slug_or_code_survives_the_trip_through_a_url() {
    for_all_texts(|text| {
        let slug = parse_slug(text).ok();
        if let Some(code) = slug.clone() {
            let readings = Reading::of_path(&encode_path(&format!("{code}。")));
            assert!(readings.contains(&Reading { code, tail: Tail::Nothing }), "{text:?}");
        }
        for code in slug.into_iter().chain(parse_exact_code(text)) {
            let url =
                url::Url::parse(&format!("https://sho.example/{}", encode_path(&code))).unwrap();
            assert_eq!(
                percent_encoding::percent_decode_str(&url.path()[1..]).decode_utf8().unwrap(),
                code
            );
        }
    });
}

#[test]
fn a_decoded_code_encodes_to_itself() {
    let coder = Coder::new(&[7; 32]).unwrap();
    let check = |text: &str| {
        assert!(coder.unscramble(text).is_none_or(|id| coder.scramble(id) == text));
        let significant = |code: &str| code.trim_start_matches('0').to_owned();
        assert!(
            base62::decode(text)
                .is_none_or(|id| significant(&base62::encode(id)) == significant(text))
        );
    };
    for_all_texts(check);
    for_all(500, "[0-9A-Za-z]{0,13}", |text: String| check(&text));
}

#[test]
fn the_client_address_is_never_taken_from_what_the_client_wrote() {
    let (proxies, proxy) = (["127.0.0.1/32".parse().unwrap()], [127, 0, 0, 1].into());
    for_all_texts(|text| {
        let Ok(value) = HeaderValue::try_from(format!("{text}, 192.0.2.1")) else { return };
        let headers = HeaderMap::from_iter([("x-forwarded-for".parse().unwrap(), value)]);
        assert_eq!(client_address(&proxies, &headers, proxy).to_string(), "192.0.2.1");
        assert_eq!(client_address(&[], &headers, proxy), proxy);
    });
}

#[test]
fn the_other_parsers_answer_anything_without_a_panic() {
    let zone = jiff::tz::TimeZone::get("Europe/Berlin").unwrap();
    for_all_texts(|text| {
        assert!(language::favourite(text).is_none_or(language::is_tag));
        assert!(language::is_within(text, text));
        assert!(
            parse_host("host", text).ok().is_none_or(|it| parse_host("host", &it).ok() == Some(it))
        );
        assert!(
            text.parse::<Cursor>().ok().is_none_or(|it| it.to_string().parse().ok() == Some(it))
        );
        assert!(
            Time::parse_in(text, &zone)
                .ok()
                .is_none_or(|it| it.to_string().parse().ok() == Some(it))
        );
        assert!(Client::classify(text).bot);
    });
}

#[tokio::test]
async fn a_mangled_import_file_is_imported_or_refused_with_a_reason() {
    #[rustfmt::skip]
    const FILES: &[&str] = &[
        "createdAt,domain,shortCode,shortUrl,longUrl,title,tags,visits\n2026-03-01T10:00:00+01:00,a.example,x,https://a.example/x,https://example.com/,\"A, b\",a|b,12\n",
        "Link;Custom Link;Date created;Destination URL;Engagements\r\nbit.ly/x;bit.ly/y;13/02/2026 1:05 PM;example.com;1.234\r\n",
        "k,https://example.com/,Title,2026-01-01 00:00:00,,3\n",
        "# A list\nhttps://example.com/a,b\nexample.com\n",
        r#"{"data": [{"address": "k", "target": "https://example.com/", "expire_in": null, "visit_count": 1, "password": true}]}"#,
        r#"[{"shortlink": "c", "longlink": "https://example.com/", "hits": 2, "expiry_time": 1900000000}]"#,
    ];
    let extra = ["\"", "{", "}", "\r", "\u{feff}", "99999999999999999999", "1e400", "-1", "null"];
    let edit =
        (any::<prop::sample::Index>(), 0..8_usize, select([PIECES, &extra, &[""; 20]].concat()));
    let inputs = (select(FILES), prop::collection::vec(edit, 1..5));
    let server = TestServer::start().await;
    for (file, edits) in samples(parser_cases() / 20, inputs) {
        let file = mangled(file.as_bytes(), edits);
        let reply = upload(&server.admin, "", &file).await;
        assert!(
            matches!(reply.status, 200 | 400 | 422),
            "{:?}: {}",
            String::from_utf8_lossy(&file),
            reply.text
        );
    }
}
