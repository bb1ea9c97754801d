use crate::support::*;
use serde_json::json;
use snowlink::model::account::*;

#[tokio::test]
async fn smoke() {
    let s = TestServer::start().await;
    let u = s.user("ann", Role::Member).await;
    let ann = s.client(Scope::Write, Some(&u)).await;
    let code = ann.create(json!({"url": "example.com/a", "tags": ["x"], "title": "T"})).await;
    assert_eq!(
        s.anonymous.with("referer", "https://www.a.example/x?y").visit(&code).await.location(),
        "https://example.com/a"
    );
    s.anonymous.visit("nope").await.expect(404);
    s.flush().await;
    println!(
        "{}",
        ann.patch(&format!("/api/v1/links/{code}"), json!({"slug": "Abc", "max_clicks": 3}))
            .await
            .expect(200)
            .text
    );
    s.anonymous.visit("abc.").await.expect(302);
    s.flush().await;
    for p in [
        "links?q=exa&tag=x&state=active&sort=clicks&domain=127.0.0.1",
        "stats",
        "stats?tag=x&format=csv",
        "links/abc/stats",
        "links/abc/clicks",
        "links/abc/history",
        "tags",
    ] {
        println!("{}", ann.get(&format!("/api/v1/{p}")).await.expect(200).text);
    }
    println!("{}", s.admin.get("/api/v1/unknown-codes").await.expect(200).text);
    println!("{}", s.admin.get("/api/v1/stats").await.expect(200).text);
    ann.post("/api/v1/links", json!({"url": "a.b", "pasword": "x"}))
        .await
        .expect_problem(422, "pasword");
    ann.post("/api/v1/links", json!({"url": "a.b", "reuse": true})).await.expect(201);
    ann.post("/api/v1/links", json!({"url": "a.b", "reuse": true})).await.expect(200);
    ann.delete("/api/v1/links/abc/clicks").await.expect(204);
    ann.delete("/api/v1/links/abc").await.expect(204);
    s.anonymous.visit("abc").await.expect(410);
    ann.create(json!({"url": "a.b", "slug": "abc"})).await;
    s.anonymous.submit("/-/login", &[("name", "Ann"), ("password", PASSWORD)]).await.expect(303);
    s.anonymous.get("/api/openapi.json").await.expect(200);
    s.app.analytics.compact(snowlink::model::time::Time::now().plus(1 << 30)).await.unwrap();
    s.app.analytics.expire(snowlink::model::time::Time::now().plus(1 << 30)).await.unwrap();
    let mut p = Process::serve(&s.database, &[]).await;
    p.terminate().await;
    println!("{}", p.log());
}
