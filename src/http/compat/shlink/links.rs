//! Shlink's calls that create, list, edit and delete links.

use std::sync::Arc;

use axum::{
    Json,
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    date,
    lists::{Dates, Paging, order},
    problem,
    request::{Date, InDomain, Key, Named, Number, Parameters, Switch, form_as_json},
    visits_summary,
};
use crate::{
    Error, Kind, Result,
    app::App,
    http::{
        extract::{Limited, parse_json},
        peer,
    },
    model::{
        account::Caller,
        json::clearable,
        link::{
            Link,
            fields::{LinkFields, MAX_TAGS},
            query::{LinkFilter, LinkOrder, LinkQuery, TagSet},
        },
    },
    msg,
};

const ORDERS: &[(&str, LinkOrder)] = &[
    ("dateCreated", LinkOrder::Created),
    ("longUrl", LinkOrder::Target),
    ("shortCode", LinkOrder::Code),
    ("title", LinkOrder::Title),
    ("visits", LinkOrder::ClicksWithBots),
    ("nonBotVisits", LinkOrder::Clicks),
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Filters {
    search_term: Option<String>,
    tags: Vec<String>,
    tags_mode: Option<Mode>,
    exclude_tags: Vec<String>,
    exclude_tags_mode: Option<Mode>,
    exclude_max_visits_reached: Switch,
    exclude_past_valid_until: Switch,
    api_key_name: Option<String>,
    order_by: Option<String>,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Any,
    All,
}

/// What can be said of a new link or an old one. What Shlink does not know is left as it is.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct EditableFields {
    long_url: Option<String>,
    #[serde(deserialize_with = "clearable")]
    title: Option<Option<String>>,
    /// Unlike in the other fields, null leaves them as they are.
    tags: Option<Vec<String>>,
    #[serde(deserialize_with = "clearable")]
    valid_since: Option<Option<Date>>,
    #[serde(deserialize_with = "clearable")]
    valid_until: Option<Option<Date>>,
    #[serde(deserialize_with = "clearable")]
    max_visits: Option<Option<Number<i64>>>,
    forward_query: Option<bool>,
    crawlable: Option<bool>,
}

/// What can only be said of a new link.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CreationFields {
    custom_slug: Option<String>,
    path_prefix: Option<String>,
    domain: Option<String>,
    short_code_length: Option<Number<u8>>,
    find_if_exists: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SingleStep {
    api_key: Option<String>,
    long_url: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Format {
    format: Option<String>,
}

impl EditableFields {
    /// A tag that the link has already stays as it is, also with a space.
    fn into_fields(self, present_tags: &[String]) -> LinkFields {
        let time = |given: Option<Date>| given.map(|date| date.0);
        let tag = |tag: String| if present_tags.contains(&tag) { tag } else { with_hyphens(&tag) };
        LinkFields {
            url: self.long_url,
            title: self.title,
            tags: self.tags.map(|tags| Some(tags.into_iter().map(tag).collect())),
            starts_at: self.valid_since.map(time),
            expires_at: self.valid_until.map(time),
            max_clicks: self.max_visits.map(|given| given?.0),
            forward_query: self.forward_query,
            noindex: self.crawlable.map(|crawlable| !crawlable),
            ..LinkFields::default()
        }
    }
}

/// What Shlink makes of the spaces in a tag or a slug.
fn with_hyphens(text: &str) -> String {
    text.trim().replace(' ', "-")
}

impl Format {
    fn is_text(&self, headers: &HeaderMap) -> bool {
        let accepts_text = || peer::text(headers, header::ACCEPT).starts_with("text/plain");
        self.format.as_ref().map_or_else(accepts_text, |it| it.eq_ignore_ascii_case("txt"))
    }
}

pub(super) async fn list(
    State(app): State<Arc<App>>,
    Key(caller): Key,
    Parameters(filters): Parameters<Filters>,
    Parameters(domain): Parameters<InDomain>,
    Parameters(dates): Parameters<Dates>,
    Parameters(paging): Parameters<Paging>,
) -> Result<Json<Value>> {
    if filters.api_key_name.is_some() {
        return Err(Error::invalid("apiKeyName", msg!("compat-key-filter")));
    }
    let tag_set = async |mut tags: Vec<String>, mode| {
        for tag in tags.iter_mut().take(MAX_TAGS).filter(|tag| tag.contains(' ')) {
            // Only our own interfaces make a tag with a space.
            if app.links.require_tag(&caller, tag).await.is_err() {
                *tag = with_hyphens(tag);
            }
        }
        TagSet { tags, all: mode == Some(Mode::All) }
    };
    let query = LinkQuery { q: filters.search_term, domain: domain.name(), ..LinkQuery::default() };
    let (with, without) = (
        tag_set(filters.tags, filters.tags_mode).await,
        tag_set(filters.exclude_tags, filters.exclude_tags_mode).await,
    );
    let filter = LinkFilter {
        created_from: dates.from(),
        created_before: dates.before(),
        without_used_up: filters.exclude_max_visits_reached.0,
        without_expired: filters.exclude_past_valid_until.0,
        ..app.links.filter(&caller, &query)?.with_tags(with, without)?
    };
    let order = order(filters.order_by.as_deref().unwrap_or("dateCreated-DESC"), ORDERS)?;
    let paging = paging.or_size(10);
    let found = app.links.numbered(&filter, order, paging.window()).await?;
    let list = paging.list(found, |link| short_url(&app, &link));
    Ok(Json(json!({ "shortUrls": list })))
}

pub(super) async fn create(
    State(app): State<Arc<App>>,
    Key(caller): Key,
    Parameters(format): Parameters<Format>,
    headers: HeaderMap,
    Limited(body): Limited,
) -> Result<Response> {
    let body = form_as_json(&headers, &body)?.map_or(body, Into::into);
    add(&app, &caller, parse_json(&body)?, parse_json(&body)?, format.is_text(&headers)).await
}

/// For tools that can only fetch a URL.
pub(super) async fn shorten(
    State(app): State<Arc<App>>,
    Parameters(step): Parameters<SingleStep>,
    Parameters(format): Parameters<Format>,
    headers: HeaderMap,
) -> Result<Response> {
    let secret = step.api_key.as_deref().unwrap_or(peer::text(&headers, "x-api-key"));
    let Key(caller) = Key::check(&app, secret).await?;
    let editable = EditableFields { long_url: step.long_url, ..EditableFields::default() };
    add(&app, &caller, editable, CreationFields::default(), format.is_text(&headers)).await
}

async fn add(
    app: &App,
    caller: &Caller,
    editable: EditableFields,
    creation: CreationFields,
    as_text: bool,
) -> Result<Response> {
    let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
    let slug = match (given(creation.path_prefix), given(creation.custom_slug)) {
        (Some(_), None) => return Err(Error::invalid("pathPrefix", msg!("compat-prefix-alone"))),
        (prefix, slug) => slug.map(|slug| {
            with_hyphens(&(prefix.unwrap_or_default() + slug.trim())).trim_matches('/').into()
        }),
    };
    let fields = LinkFields {
        slug,
        domain: creation.domain,
        code_length: creation.short_code_length.and_then(|length| length.0),
        // Unless told otherwise, Shlink forwards the query, and keeps search engines away.
        noindex: Some(editable.crawlable != Some(true)),
        forward_query: editable.forward_query.or(Some(true)),
        ..editable.into_fields(&[])
    };
    let outcome = match creation.find_if_exists {
        Some(true) => app.links.find_or_create(caller, &fields).await,
        _ => app.links.create(caller, &fields).await,
    };
    Ok(match outcome {
        Ok(created) if as_text => created.link.short_url(&app.base_url).into_response(),
        Ok(created) => Json(short_url(app, &created.link)).into_response(),
        Err(error) if error.kind == Kind::SlugTaken => {
            let (slug, domain) = (fields.slug.as_deref(), fields.domain.as_deref());
            problem::about(error, [("customSlug", slug), ("domain", domain)])
        }
        Err(error) => return Err(error),
    })
}

pub(super) async fn show(State(app): State<Arc<App>>, Named(_, link): Named) -> Json<Value> {
    Json(short_url(&app, &link))
}

pub(super) async fn edit(
    State(app): State<Arc<App>>,
    Named(caller, link): Named,
    Limited(body): Limited,
) -> Result<Json<Value>> {
    let fields = parse_json::<EditableFields>(&body)?.into_fields(&link.tags);
    let edited = app.links.edit(&caller, &link, &fields).await?;
    Ok(Json(short_url(&app, &edited)))
}

pub(super) async fn delete(
    State(app): State<Arc<App>>,
    Named(caller, link): Named,
) -> Result<StatusCode> {
    app.links.delete(&caller, &link).await?;
    Ok(StatusCode::NO_CONTENT)
}

fn short_url(app: &App, link: &Link) -> Value {
    json!({
        "shortCode": link.code,
        "shortUrl": link.short_url(&app.base_url),
        "longUrl": link.url,
        "dateCreated": date(link.created_at),
        "visitsSummary": visits_summary(link.clicks, link.bot_clicks),
        "tags": link.tags,
        "meta": {
            "validSince": link.starts_at.map(date),
            "validUntil": link.expires_at.map(date),
            "maxVisits": link.max_clicks,
        },
        "domain": Some(&link.domain).filter(|name| !name.is_empty()),
        "title": link.title,
        "crawlable": !link.options.noindex,
        "forwardQuery": link.options.forward_query,
        "hasRedirectRules": !link.options.rules.is_empty(),
    })
}
