//! The administrator's form for domains.

use serde_json::json;

use super::with_link;

const DOMAINS: &str = "/-/admin/domains";

#[tokio::test]
async fn adding_a_domain_and_editing_one_are_distinct() {
    let (_server, browser, api, _) = with_link(&[], json!({ "url": "example.com" })).await;
    let others = async || {
        api.get("/api/v1/domains").await.json()["domains"].as_array().unwrap()[1..].to_vec()
    };
    browser
        .submit(DOMAINS, &[("name", "go.example"), ("root_url", "example.com/home")])
        .await
        .expect(303);
    let again = browser.submit(DOMAINS, &[("name", "https://GO.example/")]).await.expect(409).text;
    assert!(again.contains("is here already"));
    assert_eq!(others().await[0]["root_url"], "https://example.com/home");

    assert!(
        !browser.get(&format!("{DOMAINS}?edit=go.example")).await.text.contains("name=\"name\"")
    );
    let edit = [("edit", "go.example"), ("name", "other.example"), ("root_url", "example.com/new")];
    browser.submit(DOMAINS, &edit).await.expect(303);
    assert_eq!(
        others().await,
        [
            json!({ "name": "go.example", "root_url": "https://example.com/new", "not_found_url": null })
        ]
    );

    assert!(
        browser
            .submit(DOMAINS, &[("remove", "go.example")])
            .await
            .text
            .contains("Its redirects are lost")
    );
    assert_eq!(others().await.len(), 1);
    browser.submit(DOMAINS, &[("remove", "go.example"), ("confirmed", "yes")]).await.expect(303);
    browser.submit(DOMAINS, &edit).await.expect(404);
    assert!(others().await.is_empty());
}
