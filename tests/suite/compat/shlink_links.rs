//! Links and domains through Shlink's API.

use reqwest::Method;
use serde_json::{Value, json};
use snowlink::model::account::Scope;

use super::{column, invalid, read, refused, shlink};
use crate::support::{Client, Reply, TestServer, eventually};

const TARGET: &str = "https://example.com/a?b=%2f#c";

async fn create(client: &Client, mut link: Value) -> Value {
    link.as_object_mut().unwrap().entry("longUrl").or_insert(TARGET.into());
    client.post("/short-urls", link).await.expect(200).json()
}

async fn codes(client: &Client, query: &str) -> String {
    column(&read(client, &format!("/short-urls?{query}")).await["shortUrls"], "shortCode").concat()
}

#[tokio::test]
async fn a_new_link_has_shlinks_shape_and_forwards_the_query() {
    let server = TestServer::start().await;
    let client = shlink(&server, Scope::Write, None).await;
    let fields = json!({
        "pathPrefix": "x-", "customSlug": "one", "title": "T", "tags": ["News"], "maxVisits": 5,
        "validSince": "2020-01-01T02:00:00+02:00", "validUntil": null, "domain": "", "crawlable": true,
    });
    let mut link = create(&client, fields).await;
    assert_eq!(read(&client, "/short-urls/x-one").await, link);
    assert!(link["dateCreated"].take().as_str().unwrap().ends_with("+00:00"));
    let expected = json!({
        "shortCode": "x-one", "shortUrl": format!("{}/x-one", server.anonymous.origin),
        "longUrl": TARGET, "dateCreated": null, "tags": ["news"], "domain": null, "title": "T",
        "visitsSummary": {"total": 0, "nonBots": 0, "bots": 0},
        "meta": {"validSince": "2020-01-01T00:00:00+00:00", "validUntil": null, "maxVisits": 5},
        "crawlable": true, "forwardQuery": true, "hasRedirectRules": false,
    });
    assert_eq!(link, expected);

    let short = create(&client, json!({"shortCodeLength": "5", "maxVisits": ""})).await;
    let code = short["shortCode"].as_str().unwrap();
    assert_eq!(code.len(), 5);
    let visit = server.anonymous.visit(&format!("{code}?d=1")).await;
    assert_eq!(visit.location(), "https://example.com/a?b=%2f&d=1#c");
}

#[tokio::test]
async fn a_link_can_be_made_by_a_form() {
    let server = TestServer::start().await;
    let client = shlink(&server, Scope::Write, None).await;
    let fields = [
        ("longUrl", TARGET),
        ("customSlug", "form"),
        ("tags[]", "a"),
        ("tags[]", "b c"),
        ("maxVisits", "3"),
        ("forwardQuery", "false"),
        ("title", ""),
    ];
    let link = client.submit("/short-urls", &fields).await.expect(200).json();
    let told =
        json!([link["longUrl"], link["tags"], link["meta"]["maxVisits"], link["forwardQuery"]]);
    assert_eq!(told, json!([TARGET, ["a", "b-c"], 3, false]));

    // This is how curl sends JSON unless it is told otherwise.
    let mislabelled = client.with("content-type", "application/x-www-form-urlencoded");
    let request = mislabelled.request(Method::POST, "/short-urls");
    Reply::to(request.body(json!({"longUrl": TARGET}).to_string())).await.expect(200);
}

#[tokio::test]
async fn a_slug_may_have_spaces_slashes_and_emoji() {
    let server = TestServer::start().await;
    let client = shlink(&server, Scope::Write, None).await;
    for (slug, code) in [(" my link ", "my-link"), ("/team/hr/", "team/hr"), ("🔥👍🏽", "🔥👍🏽")]
    {
        assert_eq!(create(&client, json!({"customSlug": slug})).await["shortCode"], code);
        assert_eq!(server.anonymous.visit(code).await.location(), TARGET);
    }
}

#[tokio::test]
async fn a_link_is_kept_from_search_engines_unless_it_is_crawlable() {
    let server = TestServer::start().await;
    let client = shlink(&server, Scope::Write, None).await;
    assert_eq!(create(&client, json!({"customSlug": "a"})).await["crawlable"], false);
    assert_eq!(server.anonymous.visit("a").await.header("x-robots-tag"), "noindex");
    client.patch("/short-urls/a", json!({"crawlable": true})).await.expect(200);
    assert_eq!(server.anonymous.visit("a").await.header("x-robots-tag"), "");
}

#[tokio::test]
async fn an_apps_scheme_is_refused_with_the_setting_that_allows_it() {
    let link = json!({"longUrl": "app://open/item"});
    let server = TestServer::start().await;
    let reply = shlink(&server, Scope::Write, None).await.post("/short-urls", link.clone()).await;
    let problem = refused(reply, 400, "invalid-data");
    assert!(problem["detail"].as_str().unwrap().contains("SNOWLINK_ALLOWED_SCHEMES"), "{problem}");

    let server = TestServer::with(&["--allowed-schemes", "https,app"]).await;
    create(&shlink(&server, Scope::Write, None).await, link).await;
}

#[tokio::test]
async fn bad_input_is_refused_under_shlinks_names() {
    let server = TestServer::start().await;
    let client = shlink(&server, Scope::Write, None).await;
    for (element, value) in [
        ("longUrl", json!("javascript:alert(1)")),
        ("customSlug", json!("a?b")),
        ("pathPrefix", json!("x-")),
        ("maxVisits", json!(0)),
        ("maxVisits", json!("many")),
        ("validUntil", json!("soon")),
        ("shortCodeLength", json!(2)),
        ("domain", json!("unknown.example")),
    ] {
        let mut link = json!({"longUrl": TARGET});
        link[element] = value;
        invalid(client.post("/short-urls", link).await, element);
    }
    for element in ["orderBy", "page", "tagsMode", "startDate", "apiKeyName"] {
        invalid(client.get(&format!("/short-urls?{element}=x")).await, element);
    }
    assert_eq!(codes(&client, "").await, "");

    create(&client, json!({"customSlug": "a"})).await;
    let again = client.post("/short-urls", json!({"longUrl": TARGET, "customSlug": "a"})).await;
    assert_eq!(refused(again, 400, "non-unique-slug")["customSlug"], "a");
    let missing = client.get("/short-urls/a?domain=unknown.example").await;
    let missing = refused(missing, 404, "short-url-not-found");
    assert_eq!([&missing["shortCode"], &missing["domain"]], ["a", "unknown.example"]);
}

#[tokio::test]
async fn find_if_exists_gives_only_a_link_that_fits() {
    let server = TestServer::start().await;
    let client = shlink(&server, Scope::Write, None).await;
    let find = async |client: &Client, mut link: Value| {
        link["findIfExists"] = true.into();
        create(client, link).await["shortCode"].take()
    };
    server.admin.create(json!({"url": TARGET, "password": "open sesame", "slug": "locked"})).await;
    server.admin.create(json!({"url": TARGET, "disabled": true, "slug": "off"})).await;
    let mut found = vec![json!("locked"), json!("off")];
    for link in [
        json!({}),
        json!({"tags": ["a"]}),
        json!({"maxVisits": 2}),
        json!({"validUntil": "2090-01-01T00:00:00Z"}),
        json!({"customSlug": "typed"}),
    ] {
        let code = find(&client, link.clone()).await;
        assert!(!found.contains(&code), "{link} gave {code}");
        assert_eq!(find(&client, link).await, code);
        found.push(code);
    }
    let member = shlink(&server, Scope::Write, Some("member")).await;
    assert!(!found.contains(&find(&member, json!({})).await));
}

#[tokio::test]
async fn a_key_that_only_creates_learns_nothing_more_of_a_found_link() {
    let server = TestServer::start().await;
    server.admin.create(json!({"url": TARGET, "slug": "typed"})).await;
    let once = server.admin.create(json!({"url": TARGET, "max_clicks": 1})).await;
    let code = server.admin.create(json!({"url": TARGET, "title": "Plan", "tags": ["hr"]})).await;
    server.anonymous.visit(&code).await.expect(302);
    server.flush().await;
    let client = shlink(&server, Scope::Create, None).await;
    let link = create(&client, json!({"findIfExists": true})).await;
    assert_eq!(link["shortCode"], code);
    let told = json!([link["title"], link["tags"], link["visitsSummary"]["total"]]);
    assert_eq!(told, json!([null, [], 0]));
    let limited = create(&client, json!({"findIfExists": true, "maxVisits": 1})).await;
    assert_ne!(limited["shortCode"], once);
}

#[tokio::test]
async fn an_edit_keeps_what_it_does_not_name_and_what_shlink_does_not_know() {
    let server = TestServer::start().await;
    let link = json!({
        "url": TARGET, "slug": "a", "title": "T", "tags": ["x"], "max_clicks": 3, "shared": true,
        "password": "open sesame", "fallback_url": "https://example.com/over", "forward_path": true,
        "redirect_status": 307, "rules": [{"when": {"device": "tablet"}, "url": TARGET}],
    });
    server.admin.create(link).await;
    let mut expected = server.admin.link("a").await;
    let client = shlink(&server, Scope::Write, None).await;
    let edit = json!({"longUrl": "https://example.org/", "maxVisits": null, "password": null});
    client.patch("/short-urls/a", edit).await.expect(200);
    (expected["url"], expected["max_clicks"]) = ("https://example.org/".into(), Value::Null);
    assert_eq!(server.admin.link("a").await, expected);

    client.delete("/short-urls/a").await.expect(204);
    server.anonymous.visit("a").await.expect(410);
}

#[tokio::test]
async fn lists_filter_sort_and_page() {
    let server = TestServer::start().await;
    let client = shlink(&server, Scope::Admin, None).await;
    client.patch("/domains/redirects", json!({"domain": "go.example"})).await.expect(200);
    for link in [
        json!({"customSlug": "c", "longUrl": "https://example.com/2", "tags": ["x"], "title": "Zebra"}),
        json!({"customSlug": "a", "longUrl": "https://example.com/4", "tags": ["x", "y"], "maxVisits": 1}),
        json!({"customSlug": "d", "longUrl": "https://example.com/1", "tags": ["y"], "title": "ant", "validUntil": "2020-01-01"}),
        json!({"customSlug": "b", "longUrl": "https://example.com/3", "domain": "go.example"}),
    ] {
        create(&client, link).await;
    }
    server.database.sql("UPDATE url_mappings SET created_at = 86400500 WHERE code = 'c'").await;
    server.database.sql("UPDATE url_mappings SET used_clicks = 1 WHERE code = 'a'").await;
    for (query, expected) in [
        ("", "bdac"),
        ("orderBy=dateCreated-ASC", "cadb"),
        ("orderBy=shortCode-ASC", "abcd"),
        ("orderBy=longUrl-DESC", "abcd"),
        ("orderBy=title-DESC", "cdba"),
        ("searchTerm=zeb", "c"),
        ("tags[]=x&tags[]=Y", "dac"),
        ("tags%5B0%5D=x&tags%5B1%5D=y&tagsMode=all", "a"),
        ("excludeTags[]=x&excludeTags[]=y", "b"),
        ("excludeTags[]=x&excludeTags[]=y&excludeTagsMode=all", "bdc"),
        ("domain=go.example", "b"),
        ("domain=DEFAULT", "dac"),
        ("endDate=1970-01-02T00:00:00%2B00:00", "c"),
        ("startDate=1970-01-02T00:00:01Z", "bda"),
        ("excludeMaxVisitsReached=true", "bdc"),
        ("excludePastValidUntil=true&excludeMaxVisitsReached=false", "bac"),
        ("itemsPerPage=-1", "bdac"),
        ("itemsPerPage=3&page=2", "c"),
        ("itemsPerPage=9000000000000&page=4000000000", ""),
    ] {
        assert_eq!(codes(&client, query).await, expected, "{query}");
    }
    let page = read(&client, "/short-urls?itemsPerPage=2&page=2&tags[]=x&tags[]=y").await;
    let expected = json!({
        "currentPage": 2, "pagesCount": 2, "itemsPerPage": 2, "itemsInCurrentPage": 1, "totalItems": 3,
    });
    assert_eq!(page["shortUrls"]["pagination"], expected);

    for _ in 0..2 {
        server.anonymous.visit("c").await.expect(302);
    }
    let bot = server.anonymous.with("user-agent", "Googlebot/2.1").with("host", "go.example");
    for _ in 0..3 {
        bot.visit("b").await.expect(302);
    }
    server.flush().await;
    assert_eq!(codes(&client, "orderBy=visits-DESC").await, "bcda");
    let leads = async || codes(&client, "orderBy=nonBotVisits-DESC").await.starts_with('c');
    eventually("the link that most people visited leads", leads).await;
}

#[tokio::test]
async fn the_single_step_call_takes_its_key_from_the_query_and_can_answer_text() {
    let server = TestServer::start().await;
    let key = server.key(Scope::Create, None).await;
    let path = format!("/rest/v2/short-urls/shorten?apiKey={key}&longUrl=https://example.com/");
    let reply = server.anonymous.get(&format!("{path}&format=txt")).await.expect(200);
    assert!(reply.header("content-type").starts_with("text/plain"));
    let visit = server.anonymous.get(reply.text.strip_prefix(&server.anonymous.origin).unwrap());
    assert_eq!(visit.await.location(), "https://example.com/");
    assert_eq!(read(&server.anonymous, &path).await["longUrl"], "https://example.com/");
}

#[tokio::test]
async fn a_code_with_slashes_is_reached_by_way_of_its_encoded_form() {
    let server = TestServer::start().await;
    server.admin.create(json!({"url": TARGET, "slug": "a"})).await;
    server.database.sql("UPDATE url_mappings SET code = 'a/b/c', folded = NULL").await;
    let client = shlink(&server, Scope::Read, None).await;
    let reply = client.get("/short-urls/a/b/c/visits?page=1").await.expect(307);
    assert_eq!(reply.location(), "/rest/v3/short-urls/a%2Fb%2Fc/visits?page=1");
    assert_eq!(read(&client, "/short-urls/a%2Fb%2Fc").await["shortCode"], "a/b/c");
}

#[tokio::test]
async fn domain_redirects_are_set_one_at_a_time() {
    let server = TestServer::start().await;
    let client = shlink(&server, Scope::Admin, None).await;
    let set = async |field: &str, url: &str| {
        client.patch("/domains/redirects", json!({"domain": "Go.example", field: url})).await
    };
    set("baseUrlRedirect", "https://example.com/home").await.expect(200);
    set("invalidShortUrlRedirect", "https://example.com/lost").await.expect(200);
    invalid(set("regular404Redirect", "https://example.com/other").await, "regular404Redirect");
    invalid(set("baseUrlRedirect", "javascript:1").await, "baseUrlRedirect");

    let visitor = server.anonymous.with("host", "go.example");
    assert_eq!(visitor.get("/").await.location(), "https://example.com/home");
    assert_eq!(visitor.visit("missing").await.location(), "https://example.com/lost");
    let domains = read(&client, "/domains").await["domains"].take();
    assert_eq!(column(&domains, "domain"), [server.app.base_url.authority(), "go.example"]);
    assert_eq!(domains["data"][0]["isDefault"], true);
    assert_eq!(domains["data"][1]["redirects"]["baseUrlRedirect"], "https://example.com/home");
}

#[tokio::test]
async fn a_domains_redirects_are_told_the_domain_and_the_path() {
    let server = TestServer::start().await;
    let redirects = json!({
        "domain": "go.example",
        "baseUrlRedirect": "https://example.com/{DOMAIN}/{ORIGINAL_PATH}",
        "invalidShortUrlRedirect": "https://example.com/{ORIGINAL_PATH}?at={DOMAIN}&path={ORIGINAL_PATH}",
    });
    let client = shlink(&server, Scope::Admin, None).await;
    client.patch("/domains/redirects", redirects).await.expect(200);
    let visitor = server.anonymous.with("host", "go.example");
    for (path, expected) in [
        ("/", "https://example.com/go.example/"),
        ("/a/b&c", "https://example.com/a/b&c?at=go.example&path=%2Fa%2Fb%26c"),
        (
            "//other.example",
            "https://example.com//other.example?at=go.example&path=%2F%2Fother.example",
        ),
    ] {
        assert_eq!(visitor.get(path).await.location(), expected);
    }
}

#[tokio::test]
async fn simultaneous_calls_with_find_if_exists_make_one_link() {
    let server = TestServer::start().await;
    let key = server.key(snowlink::model::account::Scope::Write, None).await;
    let client = server.anonymous.with("x-api-key", key);
    let link = json!({ "longUrl": "https://example.com/", "findIfExists": true });
    let calls = (0..16).map(|_| client.post("/rest/v3/short-urls", link.clone()));
    assert!(futures_util::future::join_all(calls).await.iter().all(|reply| reply.status == 200));
    assert_eq!(server.database.count("url_mappings").await, 1);
}
