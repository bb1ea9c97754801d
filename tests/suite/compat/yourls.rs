//! YOURLS's API.

use reqwest::{Method, multipart::Form};
use serde_json::{Value, json};
use snowlink::model::account::{Role, Scope};

use crate::support::{Client, Database, PASSWORD, Process, Reply, TestServer, eventually};

const API: &str = "/yourls-api.php";
const SHORTEN: &str = "action=shorturl&url=https://example.com/";

struct Yourls {
    client: Client,
    credentials: String,
}

impl Yourls {
    fn new(server: &TestServer, credentials: &str) -> Self {
        Self { client: server.anonymous.clone(), credentials: credentials.into() }
    }

    async fn with_key(server: &TestServer, scope: Scope) -> Self {
        Self::new(server, &format!("signature={}", server.key(scope, None).await))
    }

    async fn get(&self, query: &str) -> Reply {
        self.client.get(&format!("{API}?{}&{query}", self.credentials)).await
    }

    async fn json(&self, query: &str, status: u16) -> Value {
        self.get(&format!("format=json&{query}")).await.expect(status).json()
    }
}

#[tokio::test]
async fn a_link_is_made_by_get_form_or_multipart_also_under_a_base_path() {
    let server = TestServer::with(&["--base-url", "https://sho.rt/s"]).await;
    let key = server.key(Scope::Write, None).await;
    let url = format!("https://example.com/?a=%2f&b={}", "%41".repeat(10_000));
    let fields = |keyword| {
        let fixed = [("signature", &*key), ("action", "shorturl"), ("format", "simple")];
        [&fixed[..], &[("url", &*url), ("keyword", keyword)]].concat()
    };
    let part = |form: Form, (name, value): (_, &str)| form.text(name, value.to_owned());
    let request = |method| server.anonymous.request(method, "/s/yourls-api.php");
    for (keyword, request) in [
        ("a", request(Method::GET).query(&fields("a"))),
        ("b", request(Method::POST).form(&fields("b"))),
        ("c", request(Method::POST).multipart(fields("c").into_iter().fold(Form::new(), part))),
    ] {
        assert_eq!(
            Reply::to(request).await.expect(200).text,
            format!("https://sho.rt/s/{keyword}")
        );
        assert_eq!(server.anonymous.visit(keyword).await.location(), url);
    }
    let expand = "action=expand&format=simple&shorturl=https://sho.rt/s/a";
    assert_eq!(Yourls::new(&server, &format!("signature={key}")).get(expand).await.text, url);

    let huge = "a".repeat(256 * 1024);
    let huge = request(Method::POST).multipart(Form::new().text("url", huge));
    assert!(Reply::to(huge).await.expect(413).text.contains("<errorCode>413</errorCode>"));
}

#[tokio::test]
async fn a_repeated_url_answers_200_with_what_the_caller_may_know() {
    let server = TestServer::start().await;
    let writer = Yourls::with_key(&server, Scope::Write).await;
    let first = writer.json(&format!("{SHORTEN}&title=Plan"), 200).await;
    assert_eq!([&first["status"], &first["statusCode"]], ["success", "200"]);
    server.anonymous.visit(first["url"]["keyword"].as_str().unwrap()).await.expect(302);
    server.flush().await;

    let creator = Yourls::with_key(&server, Scope::Create).await;
    for (client, told) in
        [(&writer, json!(["Plan", 1])), (&creator, json!(["https://example.com/", 0]))]
    {
        let again = client.json(SHORTEN, 200).await;
        assert_eq!(
            [&again["status"], &again["code"], &again["statusCode"]],
            ["fail", "error:url", "200"]
        );
        assert_eq!(again["shorturl"], first["shorturl"]);
        assert_eq!(json!([again["url"]["title"], again["url"]["clicks"]]), told);
    }

    let typed = format!("{SHORTEN}typed&keyword=typed");
    assert_eq!(writer.json(&typed, 200).await["status"], "success");
    assert_eq!(writer.json(&typed, 200).await["code"], "error:url");
    assert_eq!(writer.json(&format!("{SHORTEN}typed"), 200).await["url"]["keyword"], "typed");
    assert_eq!(creator.json(&format!("{SHORTEN}typed"), 200).await["status"], "success");
}

#[tokio::test]
async fn characters_that_a_keyword_cannot_have_are_dropped() {
    let server = TestServer::start().await;
    let client = Yourls::with_key(&server, Scope::Write).await;
    let made = client.json(&format!("{SHORTEN}&keyword=.my+link/2%3F"), 200).await;
    assert_eq!(made["url"]["keyword"], "mylink2");
    let generated = client.json(&format!("{SHORTEN}other&keyword=%3F%21"), 200).await;
    let visit = server.anonymous.visit(generated["url"]["keyword"].as_str().unwrap()).await;
    assert_eq!(visit.location(), "https://example.com/other");
}

#[tokio::test]
async fn refusals_carry_the_codes_that_clients_look_for() {
    let server = TestServer::start().await;
    server.admin.create(json!({"url": "example.org", "slug": "taken"})).await;
    let client = Yourls::with_key(&server, Scope::Write).await;
    for (query, status, code) in [
        ("action=shorturl".into(), 400, "nourl"),
        ("action=shorturl&url=javascript:1".into(), 400, "nourl"),
        (format!("action=shorturl&url={}/taken", server.anonymous.origin), 400, "noloop"),
        (format!("{SHORTEN}&keyword=healthz"), 400, "keyword"),
        (format!("{SHORTEN}&keyword=taken"), 200, "keyword"),
        ("action=expand&shorturl=missing".into(), 404, "not_found"),
        ("action=url-stats&shorturl=%00".into(), 404, "not_found"),
        ("action=stats&limit=5001".into(), 400, "invalid"),
        ("action=stats&start=-1".into(), 400, "invalid"),
        (String::new(), 400, "invalid"),
    ] {
        let answer = client.json(&query, status).await;
        assert_eq!(
            [&answer["status"], &answer["code"]],
            ["fail", &format!("error:{code}")],
            "{query}"
        );
    }
    client.get(&format!("{SHORTEN}&keyword=taken&format=simple")).await.expect(400);
}

#[tokio::test]
async fn text_stays_text_in_every_format() {
    let server = TestServer::start().await;
    let title = "</title><b>&\"短\u{ffff}";
    server
        .admin
        .create(json!({"url": "https://example.com/?a&b", "slug": "a", "title": title}))
        .await;
    let client = Yourls::with_key(&server, Scope::Read).await;
    let expand = async |format: &str, media_type: &str| {
        let reply = client.get(&format!("action=expand&shorturl=a&{format}")).await.expect(200);
        assert_eq!(reply.header("content-type"), format!("{media_type}; charset=utf-8"));
        assert_eq!(reply.header("x-content-type-options"), "nosniff");
        assert_eq!(reply.header("cache-control"), "no-store");
        reply.text
    };
    let xml = expand("", "application/xml").await;
    assert!(xml.contains("<title>&lt;/title&gt;&lt;b&gt;&amp;\"短\u{fffd}</title>"), "{xml}");
    assert!(xml.contains("<longurl>https://example.com/?a&amp;b</longurl>"), "{xml}");
    let json = expand("format=json", "application/json").await;
    assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["title"], title);
    let script = expand("format=jsonp&callback=$.done_1", "application/javascript").await;
    assert_eq!(script, format!("$.done_1({json})"));
    assert_eq!(expand("format=simple", "text/plain").await, "https://example.com/?a&b");

    for callback in ["", "alert(1)//", "%3Cscript%3E", &"a".repeat(129)] {
        let reply = client.get(&format!("action=version&format=jsonp&callback={callback}")).await;
        assert_eq!(reply.expect(400).json()["errorCode"], "400");
    }
    assert!(client.get("action=version").await.text.contains("<version>1.10.4</version>"));
}

#[tokio::test]
async fn statistics_rank_the_links_that_the_caller_may_see() {
    let server = TestServer::start().await;
    let owner = server.member("owner").await;
    for number in 0..11 {
        owner.create(json!({"url": "example.com", "slug": format!("n{number}")})).await;
    }
    server.admin.create(json!({"url": "example.com", "slug": "hidden"})).await;
    for code in ["n3", "n3", "n5", "hidden"] {
        server.anonymous.visit(code).await.expect(302);
    }
    server.flush().await;

    let client = Yourls::new(&server, &format!("username=owner&password={PASSWORD}"));
    let ranked = async |query: &str| {
        let stats = client.json(&format!("action=stats&{query}"), 200).await;
        let links = stats["links"].as_object().cloned().unwrap_or_default();
        let code =
            |it: &Value| it["shorturl"].as_str().unwrap().rsplit('/').next().unwrap().to_owned();
        links.values().map(code).collect::<Vec<_>>()
    };
    eventually("clicks rank the links", async || ranked("limit=2").await == ["n3", "n5"]).await;
    assert_eq!(ranked("filter=bottom&start=9&limit=5").await, ["n5", "n3"]);
    assert_eq!(ranked("filter=last&limit=1").await, ["n10"]);
    assert_eq!(ranked("filter=rand&limit=20").await.len(), 11);
    assert_eq!(ranked("").await.len(), 0);
    let xml = client.get("action=stats&limit=11").await.text;
    assert!(xml.find("<link_2>").unwrap() < xml.find("<link_10>").unwrap(), "{xml}");

    let totals = json!({"total_links": 11, "total_clicks": 3});
    assert_eq!(client.json("action=db-stats", 200).await["db-stats"], totals);
    assert_eq!(client.json("action=url-stats&shorturl=n3", 200).await["link"]["clicks"], 2);
    client.json("action=expand&shorturl=hidden", 404).await;
}

#[tokio::test]
async fn wrong_or_missing_credentials_are_refused_also_on_this_machine() {
    let server = TestServer::start().await;
    let user = server.user("owner", Role::Admin).await;
    let timed = format!("signature={}&timestamp=1800000000", server.key(Scope::Admin, None).await);
    for (credentials, advice) in [
        ("", "snowlink key create"),
        ("signature=wrong", "unknown"),
        ("username=owner&password=wrong", "wrong"),
        ("username=owner", "wrong"),
        (&timed, "Send the API key itself"),
    ] {
        let client =
            Yourls { client: server.browser(&user).await, credentials: credentials.into() };
        let answer = client.json(SHORTEN, 403).await;
        assert!(answer["message"].as_str().unwrap().contains(advice), "{answer}");
    }
    Yourls::with_key(&server, Scope::Read).await.json(SHORTEN, 403).await;
    assert_eq!(server.database.count("url_mappings").await, 0);
}

#[tokio::test]
async fn a_public_server_lets_anyone_shorten_and_nothing_else() {
    let server = TestServer::with(&["--public"]).await;
    let anonymous = Yourls::new(&server, "");
    assert_eq!(anonymous.json(&format!("{SHORTEN}&keyword=a"), 200).await["status"], "success");
    for client in [anonymous, Yourls::with_key(&server, Scope::Create).await] {
        for action in ["expand", "url-stats", "stats", "db-stats"] {
            client.json(&format!("action={action}&shorturl=a"), 403).await;
        }
    }
}

#[tokio::test]
async fn keys_and_passwords_in_query_strings_never_reach_the_log() {
    let database = Database::new().await;
    let key = database.admin_key().await;
    let mut process = Process::serve(&database, &[("SNOWLINK_LOG_LEVEL", "debug")]).await;
    for (path, status) in [
        (format!("{API}?signature={key}&{SHORTEN}"), 200),
        (format!("{API}?signature={key}&action=unknown"), 400),
        (format!("{API}?signature={key}x"), 403),
        (format!("{API}?username=owner&password={key}"), 403),
        (format!("{API}/?signature={key}"), 404),
        (format!("/rest/v3/short-urls/shorten?apiKey={key}&longUrl=example.com"), 200),
        (format!("/rest/v3/missing?apiKey={key}"), 404),
    ] {
        process.anonymous.get(&path).await.expect(status);
    }
    process.terminate().await;
    let log = process.log();
    assert!(log.contains(API) && log.contains("/short-urls/shorten"), "{log}");
    assert!(!log.contains(&key), "{log}");
}

#[tokio::test]
async fn a_keyword_is_expanded_in_the_domain_that_the_key_is_held_to() {
    let server = TestServer::start().await;
    server.admin.add_domain("go.example").await;
    let create = ["key", "create", "--name", "held", "--domain", "go.example"];
    let key = server.database.run(&create).await.ok();
    let yourls = Yourls::new(&server, &format!("signature={key}"));
    yourls.json(&format!("{SHORTEN}&keyword=menu"), 200).await;
    for short in ["menu", "go.example/menu/", "https://go.example/%256Denu%2B"] {
        let answer = yourls.json(&format!("action=expand&shorturl={short}"), 200).await;
        assert_eq!(answer["longurl"], "https://example.com/", "{short}");
    }
}
