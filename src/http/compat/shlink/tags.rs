//! Shlink's calls that list, rename and remove tags.

use std::sync::Arc;

use axum::{Json, extract::State, http::StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    lists::{Paging, order},
    request::{Key, Parameters},
    visits_summary,
};
use crate::{
    Result,
    app::App,
    http::extract::JsonBody,
    model::account::Caller,
    store::{Numbered, TagCount, TagOrder},
};

const ORDERS: &[(&str, TagOrder)] = &[
    ("tag", TagOrder::Name),
    ("shortUrlsCount", TagOrder::Links),
    ("visits", TagOrder::ClicksWithBots),
    ("nonBotVisits", TagOrder::Clicks),
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TagQuery {
    search_term: Option<String>,
    order_by: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Renaming {
    old_name: String,
    new_name: String,
}

#[derive(Deserialize)]
pub(super) struct Removal {
    tags: Vec<String>,
}

impl TagQuery {
    async fn run(&self, app: &App, caller: &Caller, paging: Paging) -> Result<Numbered<TagCount>> {
        let order = order(self.order_by.as_deref().unwrap_or("tag-ASC"), ORDERS)?;
        let part = self.search_term.as_deref().unwrap_or_default();
        app.links.tag_counts(caller, part, order, paging.window()).await
    }
}

pub(super) async fn list(
    State(app): State<Arc<App>>,
    Key(caller): Key,
    Parameters(query): Parameters<TagQuery>,
    Parameters(paging): Parameters<Paging>,
) -> Result<Json<Value>> {
    let found = query.run(&app, &caller, paging).await?;
    Ok(Json(json!({ "tags": paging.list(found, |count| count.tag) })))
}

pub(super) async fn stats(
    State(app): State<Arc<App>>,
    Key(caller): Key,
    Parameters(query): Parameters<TagQuery>,
    Parameters(paging): Parameters<Paging>,
) -> Result<Json<Value>> {
    let found = query.run(&app, &caller, paging).await?;
    let show = |TagCount { tag, links, clicks, bots }| {
        let visits = visits_summary(clicks, bots);
        json!({ "tag": tag, "shortUrlsCount": links, "visitsSummary": visits })
    };
    Ok(Json(json!({ "tags": paging.list(found, show) })))
}

pub(super) async fn rename(
    State(app): State<Arc<App>>,
    Key(caller): Key,
    JsonBody(renaming): JsonBody<Renaming>,
) -> Result<StatusCode> {
    app.links.rename_tag(&caller, &renaming.old_name, &renaming.new_name).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub(super) async fn remove(
    State(app): State<Arc<App>>,
    Key(caller): Key,
    Parameters(removal): Parameters<Removal>,
) -> Result<StatusCode> {
    app.links.remove_tags(&caller, &removal.tags).await?;
    Ok(StatusCode::NO_CONTENT)
}
