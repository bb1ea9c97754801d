//! Single sign-on, against a provider that can be made to misbehave.

mod accounts;
mod connecting;
mod protocol;
mod provider;
mod rechecks;

use serde_json::Value;
use snowlink::model::account::User;

use self::provider::{CLIENT, Provider, SECRET};
use crate::support::{Client, Database, Reply, TestServer};

const BY_DOMAIN: &[&str] = &["--oidc-allowed-domains", "other.example, Example.com"];
const BY_GROUP: &[&str] = &["--oidc-allowed-groups", "staff", "--oidc-admin-group", "owners"];

struct Site {
    server: TestServer,
    provider: Provider,
}

fn flags<'a>(provider: &'a Provider, rules: &[&'a str]) -> Vec<&'a str> {
    let client = ["--oidc-client-id", CLIENT, "--oidc-client-secret", SECRET];
    [&["--oidc-issuer", &provider.issuer], &client[..], rules].concat()
}

impl Site {
    async fn start(rules: &[&str]) -> Self {
        let provider = Provider::start().await;
        Self { server: TestServer::with(&flags(&provider, rules)).await, provider }
    }

    /// Goes to the provider and logs in there. Returns the browser, and where it is sent back to.
    async fn leave(&self, next: &str, claims: &Value) -> (Client, String) {
        let start = self.server.anonymous.get(&format!("/-/sso/start?next={next}")).await;
        let start = start.expect(303);
        let browser = self.server.anonymous.with("cookie", start.cookie());
        (browser, self.provider.authorize(start.location(), claims))
    }

    async fn attempt(&self, claims: Value) -> Reply {
        let (browser, callback) = self.leave("", &claims).await;
        browser.get(&callback).await
    }

    /// Logs in, which must work.
    async fn log_in(&self, claims: Value) -> User {
        self.user_of(&self.attempt(claims).await.expect(303)).await.unwrap()
    }

    /// Whom the session that a reply started belongs to now.
    async fn user_of(&self, reply: &Reply) -> Option<User> {
        let token = reply.cookie().strip_prefix("snowlink_session=").unwrap();
        self.server.app.accounts.session_user(token).await.unwrap()
    }
}

#[track_caller]
fn assert_refused(reply: Reply, words: &str) {
    let reply = reply.expect(403);
    assert!(reply.text.contains(words), "{}", reply.text);
    assert!(!reply.header("set-cookie").contains("snowlink_session"));
}

#[tokio::test]
async fn settings_that_cannot_work_are_refused_by_name() {
    let provider = Provider::start().await;
    let issuer = provider.issuer.as_str();
    let (with_query, other_scheme) = (format!("{issuer}?a"), issuer.replace("http", "ftp"));
    let database = Database::sqlite();
    for (arguments, words) in [
        (vec!["--password-login", "false"], "SNOWLINK_OIDC_ISSUER"),
        (vec!["--oidc-issuer", issuer], "SNOWLINK_OIDC_CLIENT_ID"),
        (vec!["--oidc-issuer", &with_query], "expected the provider's issuer URL"),
        (vec!["--oidc-issuer", &other_scheme], "must use https"),
        (flags(&provider, &[]), "SNOWLINK_OIDC_ALLOWED_DOMAINS, SNOWLINK_OIDC_ALLOWED_GROUPS"),
        (flags(&provider, &["--oidc-allowed-groups", " ,"]), "who may join"),
        (flags(&provider, &["--oidc-allowed-domains", "*"]), "expected a domain"),
        (flags(&provider, &["--oidc-admin-group=a", "--oidc-role=admin"]), "SNOWLINK_OIDC_ROLE"),
    ] {
        let error = database.run(&[&["--listen", "127.0.0.1:0"], &*arguments].concat()).await;
        let error = error.failure();
        assert!(error.contains(words) && !error.contains(SECRET), "{error}");
    }
}

#[tokio::test]
async fn without_an_issuer_there_is_no_single_sign_on() {
    let server = TestServer::start().await;
    server.anonymous.get("/-/sso/start").await.expect(404);
    server.anonymous.get("/-/sso/callback?code=a&state=b").await.expect(404);
}
