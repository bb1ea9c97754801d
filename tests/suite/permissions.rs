//! Every route against every kind of caller. The table is `permissions/routes.txt`.

use std::collections::BTreeSet;

use reqwest::{Method, multipart};
use serde_json::json;
use snowlink::{
    accounts::NewKey,
    clicks::Tokens,
    model::{
        account::{Caller, Role, Scope, User},
        conversion::MarkedClick,
        time::Time,
    },
};

use crate::support::{Client, Reply, TestServer, png};

struct Row {
    expected: String,
    method: &'static str,
    /// The route's pattern, perhaps with a query.
    path: &'static str,
    body: &'static str,
}

fn rows() -> Vec<Row> {
    let lines = include_str!("permissions/routes.txt").lines();
    let row = |line: &'static str| {
        let (path, body) = line[22..].split_once(' ').unwrap_or((&line[22..], ""));
        Row {
            expected: line[..12].replace(' ', ""),
            method: line[14..22].trim(),
            path,
            body: body.trim(),
        }
    };
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(row).collect()
}

#[tokio::test]
async fn every_route_has_a_row() {
    let server = TestServer::start().await;
    // axum shows its routes only in this form.
    let router = format!("{:?}", snowlink::http::router(&server.app).unwrap());
    let paths = router.split("): \"").skip(1).map(|rest| rest.split('"').next().unwrap());
    let mut routes = BTreeSet::new();
    for path in paths.filter(|path| !path.contains("__private__")) {
        let refused =
            Reply::to(server.anonymous.request(Method::TRACE, &path.replace(['{', '}', '*'], "")))
                .await;
        let methods = if refused.status == 405 { refused.header("allow") } else { "ANY" };
        let path = path.replace("/rest/v1/", "/rest/v3/").replace("/rest/v2/", "/rest/v3/");
        routes
            .extend(methods.split(',').filter(|it| *it != "HEAD").map(|it| format!("{it} {path}")));
    }
    let listed = rows()
        .into_iter()
        .map(|row| format!("{} {}", row.method, row.path.split('?').next().unwrap()));
    assert_eq!(Vec::from_iter(routes.symmetric_difference(&listed.collect())), [""; 0]);
}

/// What the routes act on, made anew whenever a request may have used it up.
struct World {
    server: TestServer,
    /// Viewer, other member, owner, administrator.
    users: Vec<User>,
    /// In the table's order; the first is empty.
    keys: Vec<String>,
    owner: Client,
}

impl World {
    async fn new() -> Self {
        let server = TestServer::with(&["--public=false", "--webhook-allow-private", "true"]).await;
        let (mut users, mut keys) = (Vec::new(), vec![String::new()]);
        let people = [
            ("viewer", Role::Viewer, Scope::Read),
            ("other", Role::Member, Scope::Write),
            ("owner", Role::Member, Scope::Write),
            ("chief", Role::Admin, Scope::Admin),
        ];
        for (name, role, scope) in people {
            users.push(server.user(name, role).await);
            keys.push(server.key(scope, users.last()).await);
        }
        let owner = Some(&users[2]);
        for (scope, user) in [
            (Scope::Create, owner),
            (Scope::Read, owner),
            (Scope::Write, owner),
            (Scope::Write, None),
            (Scope::Admin, None),
        ] {
            keys.push(server.key(scope, user).await);
        }
        Self { owner: server.anonymous.with_key(&keys[3]), server, users, keys }
    }

    async fn caller(&self, column: usize) -> Client {
        let (mut client, key) = (self.server.anonymous.clone(), &self.keys[column]);
        if let Some(user) = column.checked_sub(1).and_then(|at| self.users.get(at)) {
            // Read again, because one of the routes changes the password.
            client = self
                .server
                .browser(&self.server.app.store.user(user.id).await.unwrap().unwrap())
                .await;
        }
        if key.is_empty() { client } else { client.with_key(key).with("x-api-key", key) }
    }

    /// A value for each placeholder that the row can have.
    async fn placeholders(&self, row: &Row) -> Vec<(&'static str, String)> {
        let (admin, accounts, operator) =
            (&self.server.admin, &self.server.app.accounts, &Caller::operator());
        let code = format!("link{:08x}", rand::random::<u32>());
        let link = self
            .owner
            .post("/api/v1/links", json!({ "url": "example.com", "slug": code, "tags": [code] }))
            .await;
        let mut id = link.expect(201).json()["id"].as_str().unwrap().to_owned();
        let (receiver, mut token) = (format!("{}/healthz", admin.origin), String::new());
        let has = |part| row.path.contains(part);
        if has("/webhooks/") {
            let endpoint = admin
                .post("/api/v1/webhooks", json!({ "url": receiver, "events": ["link.deleted"] }))
                .await;
            id = endpoint.expect(201).json()["id"].as_str().unwrap().into();
        } else if has("/keys/") {
            let key = NewKey {
                name: "spare",
                scopes: &[Scope::Read],
                user: Some(&self.users[2]),
                expires_at: None,
            };
            id = accounts.create_key(operator, key).await.unwrap().0.id.to_string();
        } else if has("/users/") {
            id = self.users[1].id.to_string();
        } else if has("/share") {
            let share = self.owner.post("/api/v1/shares", json!({ "code": code })).await;
            let share = share.expect(201).json();
            token = share["url"].as_str().unwrap().rsplit('/').next().unwrap().into();
            id = share["id"].as_str().unwrap().into();
        } else if has("/conversions") {
            let (link_id, mark) = (id.parse().unwrap(), Tokens::mark(rand::random()));
            let click = MarkedClick { link_id, at: Time::now(), mark };
            token = self.server.app.clicks.tokens.seal(click);
        } else if has("/-/reset/") {
            let user = self.server.user(&code, Role::Viewer).await;
            let link = accounts.reset_link(operator, &user).await.unwrap();
            token = link.rsplit('/').next().unwrap().into();
        } else if has("/-/tools/transfer/files/") {
            let mut file = tempfile::tempfile().unwrap();
            std::io::Write::write_all(&mut file, b"https://example.com/").unwrap();
            let (transfer, owner) = (&self.server.app.transfer, Caller::user(&self.users[2]));
            token = transfer.keep_upload(&owner, "links.txt", file).await.unwrap().to_string();
        } else if has("{token}") {
            token = accounts
                .invite(operator, Role::Viewer, "")
                .await
                .unwrap()
                .rsplit('/')
                .next()
                .unwrap()
                .into();
        } else if has("/domains/") || has("/move") {
            admin.add_domain("go.example").await;
        } else if has("/utm-presets/") {
            let values = json!({ "utm_source": "mail" });
            admin.put("/api/v1/utm-presets/go.example", values).await.expect(200);
        } else if has("/blocklist/") {
            admin.put("/api/v1/blocklist/bad.example", json!({})).await.expect(204);
        }
        let name = if has("/static/") { "app.css" } else { "go.example" };
        let fixed = [
            ("{name}", name),
            ("{domain}", "go.example"),
            ("{path}", "robots.txt"),
            ("{host}", "bad.example"),
            ("{colour}", "1a56d6"),
            ("{delivery}", "999999"),
            ("{*unknown}", "x"),
        ];
        let made = [
            ("{tag}", code.clone()),
            ("{code}", code),
            ("{id}", id),
            ("{token}", token),
            ("{receiver}", receiver),
        ];
        fixed.map(|(name, value)| (name, value.into())).into_iter().chain(made).collect()
    }

    async fn outcome(&self, row: &Row, column: usize, values: &[(&str, String)]) -> char {
        let fill = |text: &str| {
            values.iter().fold(text.replace("{key}", &self.keys[column]), |text, it| {
                text.replace(it.0, &it.1)
            })
        };
        let request = self
            .caller(column)
            .await
            .request(row.method.replace("ANY", "GET").parse().unwrap(), &fill(row.path));
        let reply = Reply::to(match row.body {
            "upload" => request.multipart(multipart::Form::new().part(
                "file",
                multipart::Part::text("https://example.com/").file_name("links.txt"),
            )),
            "png" => request.body(png(1, 1, [0; 3])),
            "logo" => request.multipart(
                multipart::Form::new().part("logo", multipart::Part::bytes(png(1, 1, [0; 3]))),
            ),
            json if json.starts_with('{') => {
                request.header("content-type", "application/json").body(fill(json))
            }
            form => {
                request.header("content-type", "application/x-www-form-urlencoded").body(fill(form))
            }
        })
        .await;
        match reply.status {
            303 if reply.location().starts_with("/-/login?next=") => 'n',
            401 | 403 => 'n',
            404 => 'h',
            200..=399 | 501 => 'y',
            _ => panic!("{} {} as caller {column}: {reply:?}", row.method, row.path),
        }
    }
}

#[tokio::test]
async fn each_caller_gets_what_the_table_says() {
    let (world, mut wrong) = (World::new().await, Vec::new());
    for row in rows() {
        let (mut values, mut found) = (world.placeholders(&row).await, String::new());
        for column in 0..world.keys.len() {
            found.push(world.outcome(&row, column, &values).await);
            if found.ends_with('y') && row.method != "GET" {
                values = world.placeholders(&row).await;
            }
        }
        if found != row.expected {
            wrong.push(format!("{} {}: {found}, not {}", row.method, row.path, row.expected));
        }
        for endpoint in world.server.app.webhooks.list(&Caller::operator()).await.unwrap() {
            world.server.app.webhooks.remove(&Caller::operator(), endpoint.id).await.unwrap();
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[tokio::test]
async fn a_shared_link_can_be_read_by_every_user_but_changed_only_by_its_owner() {
    let world = World::new().await;
    world.owner.create(json!({ "url": "example.com", "slug": "team", "shared": true })).await;
    let mut found = Vec::new();
    for column in 0..world.keys.len() {
        let caller = world.caller(column).await;
        let (read, edit) = (
            caller.get("/api/v1/links/team/stats").await,
            caller.patch("/api/v1/links/team", json!({})).await,
        );
        found.push([read.status, edit.status]);
    }
    let (all, read_only) = ([200, 200], [200, 403]);
    assert_eq!(
        found,
        [[401, 401], read_only, read_only, all, all, [403, 403], read_only, all, [404, 404], all]
    );
}
