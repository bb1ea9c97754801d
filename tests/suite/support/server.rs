//! A server inside the test's own process, on a free port.

use std::sync::Arc;

use snowlink::{
    accounts::NewKey,
    app::App,
    model::account::{Caller, Role, Scope, User},
    server::Server,
};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{Client, Database};

/// Every test user's password.
pub const PASSWORD: &str = "correct horse";

pub struct TestServer {
    pub app: Arc<App>,
    pub database: Arc<Database>,
    pub anonymous: Client,
    /// Has a key with the `admin` scope and no user.
    pub admin: Client,
    _stop: DropGuard,
}

impl TestServer {
    pub async fn start() -> Self {
        Self::with(&[]).await
    }

    pub async fn with(flags: &[&str]) -> Self {
        Self::on(Arc::new(Database::new().await), flags).await
    }

    /// Another node on the same database.
    pub async fn sibling(&self) -> Self {
        Self::on(self.database.clone(), &[]).await
    }

    pub async fn on(database: Arc<Database>, flags: &[&str]) -> Self {
        let fixed = ["--database-url", &database.url, "--listen", "127.0.0.1:0"];
        let settings = snowlink::cli::settings_from(fixed.iter().chain(flags).copied()).unwrap();
        let server = Server::start(settings).await.unwrap();
        let (app, stop) = (server.app().clone(), CancellationToken::new());
        tokio::spawn(server.run(stop.clone()));
        let anonymous = Client::new(&format!("http://{}", app.settings.listen));
        let admin = anonymous.clone();
        let mut server = Self { app, database, anonymous, admin, _stop: stop.drop_guard() };
        server.admin = server.client(Scope::Admin, None).await;
        server
    }

    pub async fn key(&self, scope: Scope, user: Option<&User>) -> String {
        let new = NewKey { name: "test", scopes: &[scope], user, expires_at: None };
        self.app.accounts.create_key(&Caller::operator(), new).await.unwrap().1
    }

    /// A client with a new key.
    pub async fn client(&self, scope: Scope, user: Option<&User>) -> Client {
        self.anonymous.with_key(&self.key(scope, user).await)
    }

    pub async fn user(&self, name: &str, role: Role) -> User {
        self.app.accounts.add_user(&Caller::operator(), name, role, PASSWORD).await.unwrap()
    }

    /// A browser in which the user is logged in.
    pub async fn browser(&self, user: &User) -> Client {
        let token = self.app.accounts.start_session(user).await.unwrap();
        self.anonymous.with("cookie", format!("snowlink_session={token}"))
    }

    /// A client with the `write` key of a new member.
    pub async fn member(&self, name: &str) -> Client {
        self.client(Scope::Write, Some(&self.user(name, Role::Member).await)).await
    }

    /// A browser in which a new user is logged in.
    pub async fn logged_in(&self, name: &str, role: Role) -> Client {
        self.browser(&self.user(name, role).await).await
    }

    /// Stores the clicks so far, without waiting for the next tick.
    pub async fn flush(&self) {
        self.app.clicks.flush().await.unwrap();
    }
}
