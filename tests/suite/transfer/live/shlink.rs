//! A running Shlink.

use axum::http::StatusCode;
use serde_json::{Value, json};

use super::{Call, OldServer};
use crate::{
    support::{BROWSER, Database, TestServer, eventually},
    transfer::{assert_fields, assert_remarks, click_counts, clicks_of, counts, has_note},
};

const TABLET: &str = "Mozilla/5.0 (iPad; CPU OS 17_0 like Mac OS X) AppleWebKit/605.1.15 \
    (KHTML, like Gecko) Version/17.0 Mobile/15E148 Safari/604.1";

#[derive(Default)]
struct Shlink {
    /// Each with its visits, oldest first.
    links: Vec<(Value, Vec<Value>)>,
    rules: Vec<Value>,
    /// Calls whose path ends like this are answered 503 from this page on, so many times.
    outage: Option<(&'static str, usize, u32)>,
    /// Each call for visits brings the link this many new ones.
    visits_per_call: usize,
    visit_calls: usize,
    /// The oldest link goes just before the second page of links is asked for.
    deletes_meanwhile: bool,
}

impl Shlink {
    fn add(&mut self, code: &str, visits: usize, more: Value) {
        let host = more["domain"].as_str().unwrap_or("s.example");
        let mut link = json!({
            "shortCode": code, "shortUrl": format!("https://{host}/{code}"), "domain": null,
            "longUrl": format!("https://example.com/{code}"), "title": null, "tags": [],
            "dateCreated": "2020-01-02T03:04:05+01:00", "crawlable": false, "forwardQuery": true,
            "meta": {"validSince": null, "validUntil": null, "maxVisits": null},
            "hasRedirectRules": false,
        });
        link.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        self.links.push((link, Vec::new()));
        add_visits(&mut self.links.last_mut().unwrap().1, visits);
    }

    fn answer(&mut self, call: &Call) -> Result<Value, StatusCode> {
        if let Some((end, page, times @ 1..)) = &mut self.outage
            && call.path.ends_with(*end)
            && call.number("page").unwrap_or(1) >= *page
        {
            *times -= 1;
            return Err(StatusCode::SERVICE_UNAVAILABLE);
        }
        let path = call.path.strip_prefix("/rest/v3/").ok_or(StatusCode::NOT_FOUND)?;
        Ok(match path.split('/').collect::<Vec<_>>()[..] {
            ["domains"] => json!({"domains": {
                "defaultRedirects": {"baseUrlRedirect": "https://example.com/home"},
                "data": [
                    {"domain": "s.example", "isDefault": true, "redirects": {}},
                    {"domain": "go.example", "isDefault": false, "redirects": {
                        "invalidShortUrlRedirect": "https://example.com/lost?path={ORIGINAL_PATH}",
                        "regular404Redirect": "https://example.com/other",
                    }},
                ],
            }}),
            ["short-urls"] => {
                if call.number("page") == Some(2) && std::mem::take(&mut self.deletes_meanwhile) {
                    self.links.remove(0);
                }
                let links = self.links.iter().map(|(link, visits)| {
                    let mut link = link.clone();
                    link["visitsSummary"] = json!({"total": visits.len(), "bots": 0});
                    link
                });
                json!({"shortUrls": page(links, call)})
            }
            ["short-urls", _, "redirect-rules"] => json!({"redirectRules": self.rules}),
            ["short-urls", code, "visits"] => {
                let name = (json!(code), json!(call.query.get("domain")));
                let is_named =
                    |link: &Value| (&link["shortCode"], &link["domain"]) == (&name.0, &name.1);
                let (_, visits) = self.links.iter_mut().find(|it| is_named(&it.0)).unwrap();
                self.visit_calls += 1;
                let answer = json!({"visits": page(visits.iter().rev().cloned(), call)});
                add_visits(visits, self.visits_per_call);
                answer
            }
            _ => return Err(StatusCode::NOT_FOUND),
        })
    }

    async fn serve(self) -> OldServer<Self> {
        OldServer::start(self, Self::answer).await
    }
}

/// Each three look the same, and fall into one second.
fn add_visits(visits: &mut Vec<Value>, count: usize) {
    let visit = |at: usize| {
        let date = jiff::Timestamp::from_second(1_600_000_000 + at as i64 / 3).unwrap();
        json!({"date": date.to_string(), "referer": "https://blog.example/a", "userAgent": BROWSER,
            "visitLocation": {"countryCode": "DE", "regionName": "Bavaria", "cityName": "Munich"}})
    };
    visits.extend((visits.len()..visits.len() + count).map(visit));
}

fn page(items: impl ExactSizeIterator<Item = Value>, call: &Call) -> Value {
    let (total, size) = (items.len(), call.number("itemsPerPage").unwrap());
    let data = Vec::from_iter(items.skip((call.number("page").unwrap_or(1) - 1) * size).take(size));
    json!({"data": data, "pagination": {"pagesCount": total.div_ceil(size), "totalItems": total}})
}

fn with_visits(visits: usize) -> Shlink {
    let mut shlink = Shlink::default();
    shlink.add("menu", visits, json!({}));
    shlink
}

#[tokio::test]
async fn links_domains_limits_rules_and_visits_arrive() {
    let mut shlink = Shlink::default();
    shlink.add("menu", 2, json!({"title": "Menu", "tags": ["a", "b"], "crawlable": true}));
    shlink.add("menu", 1, json!({"domain": "go.example", "longUrl": "https://example.org/"}));
    shlink.add(
        "Few",
        2,
        json!({"meta": {"maxVisits": 3, "validUntil": "2099-01-01T00:00:00+00:00"}}),
    );
    shlink.add("over", 0, json!({"domain": "go.example", "meta": {"validUntil": "2021-01-01"}}));
    shlink.add("app", 0, json!({"hasRedirectRules": true}));
    let rule = |priority: u8, kind: &str, value: &str| {
        let conditions = json!([{"type": kind, "matchKey": null, "matchValue": value}]);
        let url = format!("https://example.com/{value}");
        json!({"longUrl": url, "priority": priority, "conditions": conditions})
    };
    shlink.rules = vec![
        rule(3, "device", "windows"),
        rule(4, "device", "mobile"),
        rule(1, "language", "es"),
        rule(2, "geolocation-city-name", "Lyon"),
    ];
    let (old, server) = (shlink.serve().await, TestServer::start().await);

    let dry = old.import("shlink", &server.database, &["--dry-run"]).await;
    assert_eq!(server.database.count("url_mappings").await, 0);
    assert_eq!(server.database.count("domains WHERE name <> '' OR root_url IS NOT NULL").await, 0);
    for report in [dry, old.import("shlink", &server.database, &[]).await] {
        assert_eq!((counts(&report), click_counts(&report)), ([5, 0, 0], [5, 0, 0]), "{report}");
        assert_fields(
            &report,
            json!({"registered_domains": ["go.example"], "ignored_columns": []}),
        );
        assert!(report["changes"][0]["reason"].as_str().unwrap().contains("Rule 2"), "{report}");
        assert!(
            !has_note(&report, "register-domains") && !has_note(&report, "s.example"),
            "{report}"
        );
        assert!(has_note(&report, "go.example had one redirect for unknown codes"), "{report}");
    }

    let menu = json!({"title": "Menu", "tags": ["a", "b"], "clicks": 2, "noindex": false,
        "created_at": "2020-01-02T02:04:05Z"});
    assert_fields(&server.admin.link("menu").await, menu);
    let click = json!({"at": "2020-09-13T12:26:40Z", "referrer": "https://blog.example/a",
        "user_agent": BROWSER, "country": "DE"});
    assert_fields(&clicks_of(&server, "menu").await[0], click);
    let (own, other) = (&server.anonymous, &server.anonymous.with("host", "go.example"));
    let is_known = async || other.get("/nothing").await.status == 302;
    eventually("the server hears of the domain", is_known).await;
    for (visitor, path, target) in [
        (own, "/", "https://example.com/home"),
        (other, "/", "https://example.com/home"),
        (other, "/nothing", "https://example.com/lost?path=%2Fnothing"),
        (other, "/menu?a=1", "https://example.org/?a=1"),
        (own, "/app", "https://example.com/windows"),
        (&own.with("accept-language", "es"), "/app", "https://example.com/es"),
        (&own.with("user-agent", TABLET), "/app", "https://example.com/mobile"),
        (other, "/over", "https://example.com/lost?path=%2Fover"),
        (own, "/Few", "https://example.com/Few"),
        (own, "/Few", ""),
    ] {
        assert_eq!(visitor.get(path).await.location(), target, "{path}");
    }
}

#[tokio::test]
async fn a_second_run_takes_only_what_is_new_and_leaves_edits_made_here() {
    let mut shlink = with_visits(4500);
    shlink.add("quiet", 2, json!({}));
    shlink.add("edited", 0, json!({}));
    shlink.add("few", 1, json!({"meta": {"maxVisits": 2}}));
    let (old, server) = (shlink.serve().await, TestServer::start().await);
    old.import("shlink", &server.database, &[]).await;
    server.admin.edit("edited", json!({"title": "Ours"})).await;
    {
        let mut shlink = old.data.lock();
        shlink.add("new", 1, json!({}));
        add_visits(&mut shlink.links[0].1, 10);
        add_visits(&mut shlink.links[3].1, 1);
        shlink.links[1].0["longUrl"] = "https://example.org/".into();
        shlink.links[2].0["longUrl"] = "https://example.org/".into();
        shlink.visit_calls = 0;
    }
    let before = old.import("shlink", &server.database, &["--verify"]).await;
    assert_eq!(counts(&before), [0, 2, 3]);

    let report = old.import("shlink", &server.database, &[]).await;
    assert_eq!((counts(&report), click_counts(&report)[0]), ([1, 3, 1], 12), "{report}");
    assert_eq!(
        [&report["changes"][0]["code"], &report["refusals"][0]["code"]],
        ["quiet", "edited"]
    );
    assert_eq!(old.data.lock().visit_calls, 3);
    for (code, expected) in [
        ("menu", json!({"clicks": 4510})),
        ("quiet", json!({"url": "https://example.org/", "clicks": 2})),
        ("edited", json!({"url": "https://example.com/edited"})),
        ("few", json!({"state": "ended"})),
    ] {
        assert_fields(&server.admin.link(code).await, expected);
    }
}

#[tokio::test]
async fn visits_that_arrive_meanwhile_neither_hide_nor_double_any() {
    let old = Shlink { visits_per_call: 7, ..with_visits(4500) }.serve().await;
    let server = TestServer::start().await;
    assert_eq!(click_counts(&old.import("shlink", &server.database, &[]).await), [4500, 0, 0]);
    old.data.lock().visits_per_call = 0;
    old.import("shlink", &server.database, &[]).await;
    assert_eq!(server.database.clicks().await, 4521);
}

#[tokio::test]
async fn a_short_outage_is_waited_out_and_a_long_one_is_mended_by_the_next_run() {
    let mut shlink = with_visits(2500);
    (0..600).for_each(|at| shlink.add(&format!("c{at}"), 0, json!({})));
    let (old, server) = (shlink.serve().await, TestServer::start().await);
    let run = async |outage| {
        old.data.lock().outage = Some(outage);
        old.import("shlink", &server.database, &[]).await
    };
    let report = run(("short-urls", 2, u32::MAX)).await;
    assert_fields(&report, json!({"added": 500, "missing": 101, "complete": false}));

    let report = run(("visits", 2, u32::MAX)).await;
    assert_fields(&report, json!({"added": 101, "missing": 0, "complete": false}));
    assert!(has_note(&report, "stopped early") && click_counts(&report)[0] == 2000, "{report}");

    let report = run(("", 1, 2)).await;
    assert_eq!((click_counts(&report)[0], &report["complete"]), (500, &json!(true)), "{report}");
    assert_eq!(server.database.clicks().await, 2500);
    assert_eq!(server.admin.link("menu").await["clicks"], 2500);
}

#[tokio::test]
async fn what_is_deleted_at_the_source_hides_no_other_link_or_visit() {
    let mut shlink = Shlink { deletes_meanwhile: true, ..Shlink::default() };
    (0..510).for_each(|at| shlink.add(&format!("c{at}"), if at == 1 { 5 } else { 0 }, json!({})));
    let (old, server) = (shlink.serve().await, TestServer::start().await);
    old.import("shlink", &server.database, &[]).await;
    server.admin.link("c500").await;

    {
        let visits = &mut old.data.lock().links[0].1;
        add_visits(visits, 4);
        visits.drain(..6);
    }
    assert_eq!(click_counts(&old.import("shlink", &server.database, &[]).await), [3, 0, 0]);
}

#[tokio::test]
async fn addresses_that_answer_otherwise_here_are_named_by_every_run() {
    let mut shlink = with_visits(0);
    shlink.add("menu", 0, json!({"domain": "go.example"}));
    let from = |start: &str| json!({"domain": "go.example", "meta": {"validSince": start}});
    shlink.add("soon", 0, from("2099-01-01T00:00:00+00:00"));
    shlink.add("begun", 0, from("2020-01-01T00:00:00+00:00"));
    shlink.add("app", 0, json!({"hasRedirectRules": true}));
    let conditions = json!([{"type": "language", "matchValue": "es-ES"}]);
    shlink.rules = vec![json!({"longUrl": "https://example.com/es", "conditions": conditions})];
    let (old, database) = (shlink.serve().await, Database::new().await);
    for flags in [&["--dry-run"][..], &[], &[], &["--verify"]] {
        let report = old.import("shlink", &database, flags).await;
        let changes = &report["changes"];
        assert_remarks(changes, &[(0, "to https://example.com/lost?path=%2Fsoon"), (0, "es-ES")]);
        assert_eq!(
            [&changes[0]["value"], &changes[1]["value"]],
            ["https://go.example/soon", "https://s.example/app"]
        );
        assert!(has_note(&report, "1 in all, beginning with: go.example/app."), "{report}");
        assert_eq!(report["complete"], true);
    }
}

#[tokio::test]
async fn links_that_came_before_the_base_url_had_its_path_get_their_codes_and_are_not_doubled() {
    let mut shlink = Shlink::default();
    for code in ["menu", "renamed"] {
        shlink.add(code, 2, json!({"shortUrl": format!("https://s.example/go/{code}")}));
    }
    let (old, server) = (shlink.serve().await, TestServer::start().await);
    old.import("shlink", &server.database, &[]).await;
    server.admin.edit("go%2Frenamed", json!({"slug": "chosen"})).await;
    add_visits(&mut old.data.lock().links[0].1, 1);
    let run = async |flags: &[&str]| {
        let flags = [flags, &["--base-url", "https://s.example/go"]].concat();
        old.import("shlink", &server.database, &flags).await
    };
    assert_eq!(counts(&run(&["--verify"]).await), [0, 0, 2]);
    for flags in [&["--dry-run"][..], &[]] {
        let report = run(flags).await;
        assert_eq!(counts(&report), [0, 2, 0], "{report}");
        assert_remarks(&report["changes"], &[(0, "“go/menu”"), (0, "“go/renamed”")]);
        assert!(!has_note(&report, "no longer lists"), "{report}");
        assert!(has_note(&report, "go.example/go/menu"), "{report}");
    }
    assert_eq!(counts(&run(&["--verify"]).await), [0, 2, 0]);
    assert_fields(&run(&[]).await, json!({"added": 0, "changed": 0}));
    assert_fields(&server.admin.link("menu").await, json!({"code": "menu", "clicks": 3}));
    assert_fields(&server.admin.link("renamed").await, json!({"code": "chosen", "clicks": 2}));
}

#[tokio::test]
async fn a_base_path_that_is_removed_changed_or_put_back_doubles_no_link() {
    let mut shlink = Shlink::default();
    shlink.add("menu", 2, json!({"shortUrl": "https://s.example/go/eat/menu"}));
    let (old, database) = (shlink.serve().await, Database::new().await);
    for (base, code, changed) in [
        ("/go", "eat/menu", 0),
        ("", "go/eat/menu", 1),
        ("/go/eat", "menu", 1),
        ("/go", "eat/menu", 1),
        ("/other", "go/eat/menu", 1),
        ("/other", "go/eat/menu", 0),
    ] {
        let base_url = format!("https://s.example{base}");
        for flags in [&["--base-url", &base_url, "--dry-run"][..], &["--base-url", &base_url]] {
            let report = old.import("shlink", &database, flags).await;
            assert_fields(&report, json!({"changed": changed, "refused": 0}));
            assert!(!has_note(&report, "no longer lists"), "{report}");
            assert!(has_note(&report, "orphan visits and server settings"), "{report}");
        }
        let links = "url_mappings WHERE url IS NOT NULL";
        assert_eq!(database.count(links).await, 1, "{base}");
        assert_eq!(database.count(&format!("{links} AND code = '{code}'")).await, 1, "{base}");
        assert_eq!(database.clicks().await, 2);
    }
}
