//! Other shorteners' APIs.

mod shlink_access;
mod shlink_links;
mod shlink_rules;
mod shlink_tags;
mod shlink_visits;
mod yourls;

use serde_json::Value;
use snowlink::model::account::{Role, Scope};

use crate::support::{Client, Reply, TestServer};

/// A client of Shlink's API with a new key, whose paths start after `/rest/v3`.
async fn shlink(server: &TestServer, scope: Scope, member: Option<&str>) -> Client {
    let user = match member {
        Some(name) => Some(server.user(name, Role::Member).await),
        None => None,
    };
    let mut client = server.anonymous.with("x-api-key", server.key(scope, user.as_ref()).await);
    client.origin += "/rest/v3";
    client
}

async fn read(client: &Client, path: &str) -> Value {
    client.get(path).await.expect(200).json()
}

/// One member of each entry in a list.
fn column<'a>(list: &'a Value, member: &str) -> Vec<&'a str> {
    list["data"].as_array().unwrap().iter().map(|it| it[member].as_str().unwrap()).collect()
}

/// Expects one of Shlink's errors, and returns it.
#[track_caller]
fn refused(reply: Reply, status: u16, kind: &str) -> Value {
    assert_eq!(reply.header("content-type"), "application/problem+json", "{}", reply.text);
    let problem = reply.expect(status).json();
    assert_eq!(problem["type"], format!("https://shlink.io/api/error/{kind}"), "{problem}");
    assert_eq!(problem["status"], status);
    problem
}

#[track_caller]
fn invalid(reply: Reply, element: &str) {
    assert_eq!(
        refused(reply, 400, "invalid-data")["invalidElements"],
        serde_json::json!([element])
    );
}
