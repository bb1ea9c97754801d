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
    model::link::query::Direction,
    store::{TagCount, TagOrder},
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
    fn order(&self) -> Result<(TagOrder, Direction)> {
        order(self.order_by.as_deref().unwrap_or("tag-ASC"), ORDERS)
    }

    fn part(&self) -> &str {
        self.search_term.as_deref().unwrap_or_default()
    }
}

pub(super) async fn list(
    State(app): State<Arc<App>>,
    Key(caller): Key,
    Parameters(query): Parameters<TagQuery>,
    Parameters(paging): Parameters<Paging>,
) -> Result<Json<Value>> {
    let (part, window) = (query.part(), paging.window());
    let tags = match query.order()? {
        (TagOrder::Name, direction) => {
            paging.list(app.links.tag_names(&caller, part, direction, window).await?, |tag| tag)
        }
        order => {
            paging.list(app.links.tag_counts(&caller, part, order, window).await?, |it| it.tag)
        }
    };
    Ok(Json(json!({ "tags": tags })))
}

pub(super) async fn stats(
    State(app): State<Arc<App>>,
    Key(caller): Key,
    Parameters(query): Parameters<TagQuery>,
    Parameters(paging): Parameters<Paging>,
) -> Result<Json<Value>> {
    let found =
        app.links.tag_counts(&caller, query.part(), query.order()?, paging.window()).await?;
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
