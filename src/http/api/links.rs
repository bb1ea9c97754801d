//! The calls that create, read, edit and delete links.

use std::{fmt, sync::Arc};

use axum::{
    Json,
    extract::{DefaultBodyLimit, FromRequest, RawQuery, Request, State},
    http::StatusCode,
    response::Response,
};
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{SeqAccess, Visitor},
};
use serde_json::value::RawValue;
use utoipa::{
    IntoParams, PartialSchema, ToSchema,
    openapi::{RefOr, Schema},
};
use utoipa_axum::routes;

use super::{ApiRouter, Auth, Code, InDomain};
use crate::{
    Result,
    app::App,
    http::{
        MAX_BODY_BYTES,
        extract::{JsonBody, Limited, Path, Query, parse_json, too_large},
        problem::Problem,
        qr::{self, ImageFormat},
    },
    links::{BulkAction, MAX_BATCH, MAX_BULK},
    model::{
        account::Scope,
        link::{CreatedLink, Edit, LinkView},
        link_fields::{LinkFields, at_most},
        link_query::LinkQuery,
        routing::Choice,
        rule::DescribedVisitor,
    },
};

const MAX_BATCH_BYTES: usize = 8 << 20;

pub(super) fn routes() -> ApiRouter {
    let batch = ApiRouter::new().routes(routes!(create_links));
    ApiRouter::new()
        .routes(routes!(create_link, list_links))
        .merge(batch.layer(DefaultBodyLimit::max(MAX_BATCH_BYTES)))
        .routes(routes!(get_link, edit_link, delete_link))
        .routes(routes!(get_qr_code))
        .routes(routes!(list_edits))
        .routes(routes!(try_rules))
        .routes(routes!(bulk))
        .routes(routes!(list_tags))
}

/// [`LinkFields`], as the document describes them for a new link.
struct NewLink;

impl PartialSchema for NewLink {
    fn schema() -> RefOr<Schema> {
        let mut schema = LinkFields::schema();
        if let RefOr::T(Schema::Object(object)) = &mut schema {
            object.description = Some("A link to create.".into());
            object.required.push("url".into());
        }
        schema
    }
}

impl ToSchema for NewLink {}

/// Create a link
#[utoipa::path(post, path = "/api/v1/links", tag = "Links", request_body = NewLink,
    security((), ("key" = [])),
    responses(
        (status = 201, description = "The new link", body = LinkView),
        (status = 200, description = "An existing link, with `reuse`", body = CreatedLink)))]
async fn create_link(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    request: Request,
) -> Result<(StatusCode, Json<CreatedLink>)> {
    caller.require(Scope::Create)?;
    let JsonBody(fields) = JsonBody::from_request(request, &()).await?;
    let created = app.links.create(&caller, &fields).await?;
    let status = if created.reused { StatusCode::OK } else { StatusCode::CREATED };
    Ok((status, Json(app.links.created_view(&caller, created))))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Batch<'a> {
    /// Up to 1,000, of 64 KiB each and 8 MiB together.
    #[serde(borrow, deserialize_with = "first_of_batch")]
    #[schema(value_type = Vec<NewLink>)]
    links: Vec<&'a RawValue>,
}

/// Keeps one link more than a batch may have: enough to refuse it, at little cost in memory.
fn first_of_batch<'de, D: Deserializer<'de>>(list: D) -> Result<Vec<&'de RawValue>, D::Error> {
    struct First;

    impl<'de> Visitor<'de> for First {
        type Value = Vec<&'de RawValue>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a list of links")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
            let mut kept = Vec::new();
            while let Some(link) = list.next_element::<&RawValue>()? {
                kept.extend((kept.len() <= MAX_BATCH).then_some(link));
            }
            Ok(kept)
        }
    }
    list.deserialize_seq(First)
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum BatchResult {
    Link(CreatedLink),
    Error(Problem),
}

#[derive(Serialize, ToSchema)]
struct BatchResults {
    /// In the order of the request.
    results: Vec<BatchResult>,
}

/// Create many links
///
/// Each link succeeds or fails alone.
#[utoipa::path(post, path = "/api/v1/links/batch", tag = "Links", request_body = Batch,
    security((), ("key" = [])),
    responses((status = 200, description = "What became of each", body = BatchResults)))]
async fn create_links(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    request: Request,
) -> Result<Json<BatchResults>> {
    caller.require(Scope::Create)?;
    let Limited(body) = Limited::from_request(request, &()).await?;
    let Batch { links } = parse_json(&body)?;
    let parse = |link: &RawValue| match link.get().as_bytes() {
        bytes if bytes.len() > MAX_BODY_BYTES => Err(too_large()),
        bytes => parse_json(bytes),
    };
    let requests = links.into_iter().map(parse).collect();
    let result = |outcome| match outcome {
        Ok(created) => BatchResult::Link(app.links.created_view(&caller, created)),
        Err(error) => BatchResult::Error(Problem::from(&error)),
    };
    let outcomes = app.links.create_many(&caller, requests).await?;
    Ok(Json(BatchResults { results: outcomes.into_iter().map(result).collect() }))
}

#[derive(Serialize, ToSchema)]
struct LinkPage {
    links: Vec<LinkView>,
    /// Null on the last page.
    next_cursor: Option<String>,
}

/// List and search links
#[utoipa::path(get, path = "/api/v1/links", tag = "Links", params(LinkQuery),
    responses((status = 200, description = "A page of links", body = LinkPage)))]
async fn list_links(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Query(query): Query<LinkQuery>,
) -> Result<Json<LinkPage>> {
    let page = app.links.list(&caller, &query).await?;
    let links = page.items.into_iter().map(|link| link.view(&app.base_url)).collect();
    Ok(Json(LinkPage { links, next_cursor: page.next.map(|cursor| cursor.to_string()) }))
}

/// Read a link
#[utoipa::path(get, path = "/api/v1/links/{code}", tag = "Links", params(Code, InDomain),
    responses((status = 200, description = "The link", body = LinkView)))]
async fn get_link(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(Code { code }): Path<Code>,
    Query(InDomain { domain }): Query<InDomain>,
) -> Result<Json<LinkView>> {
    Ok(Json(app.links.get(&caller, domain.as_deref(), &code).await?.view(&app.base_url)))
}

/// Edit a link
#[utoipa::path(patch, path = "/api/v1/links/{code}", tag = "Links", params(Code, InDomain),
    request_body = LinkFields,
    responses((status = 200, description = "The link as it is now", body = LinkView)))]
async fn edit_link(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(Code { code }): Path<Code>,
    Query(InDomain { domain }): Query<InDomain>,
    request: Request,
) -> Result<Json<LinkView>> {
    caller.require(Scope::Write)?;
    let JsonBody(fields) = JsonBody::from_request(request, &()).await?;
    let link = app.links.get(&caller, domain.as_deref(), &code).await?;
    Ok(Json(app.links.edit(&caller, &link, &fields).await?.view(&app.base_url)))
}

/// Delete a link
///
/// Its codes answer 410 from now on, and its clicks are erased.
#[utoipa::path(delete, path = "/api/v1/links/{code}", tag = "Links", params(Code, InDomain),
    responses((status = 204, description = "Deleted")))]
async fn delete_link(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(Code { code }): Path<Code>,
    Query(InDomain { domain }): Query<InDomain>,
) -> Result<StatusCode> {
    caller.require(Scope::Write)?;
    let link = app.links.get(&caller, domain.as_deref(), &code).await?;
    app.links.delete(&caller, &link).await.map(|()| StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct QrQuery {
    /// The link's domain, if it is not the default one.
    domain: Option<String>,
    /// SVG by default.
    format: Option<ImageFormat>,
}

/// Get a link's QR code
#[utoipa::path(get, path = "/api/v1/links/{code}/qr", tag = "Links", params(Code, QrQuery),
    responses((status = 200, description = "The image", content(("image/svg+xml"), ("image/png")))))]
async fn get_qr_code(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(Code { code }): Path<Code>,
    Query(query): Query<QrQuery>,
) -> Result<Response> {
    let link = app.links.get(&caller, query.domain.as_deref(), &code).await?;
    qr::response(&link.qr_url(&app.base_url), query.format.unwrap_or_default())
}

#[derive(Serialize, ToSchema)]
struct History {
    /// The last 200, newest first.
    edits: Vec<Edit>,
}

/// List a link's edits
#[utoipa::path(get, path = "/api/v1/links/{code}/history", tag = "Links", params(Code, InDomain),
    responses((status = 200, description = "The history", body = History)))]
async fn list_edits(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(Code { code }): Path<Code>,
    Query(InDomain { domain }): Query<InDomain>,
) -> Result<Json<History>> {
    let link = app.links.get(&caller, domain.as_deref(), &code).await?;
    Ok(Json(History { edits: app.links.history(&link).await? }))
}

#[derive(Serialize, ToSchema)]
struct Landing {
    /// The position of the rule that matched, from zero.
    rule: Option<usize>,
    /// One URL, or each arm of the split.
    urls: Vec<String>,
}

/// See where a described visitor would land
#[utoipa::path(get, path = "/api/v1/links/{code}/landing", tag = "Links",
    params(Code, InDomain, DescribedVisitor),
    responses((status = 200, description = "The outcome of the link's rules", body = Landing)))]
async fn try_rules(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(Code { code }): Path<Code>,
    RawQuery(query): RawQuery,
) -> Result<Json<Landing>> {
    let (InDomain { domain }, visitor) =
        super::split_query::<_, DescribedVisitor>(query, &["domain"])?;
    let link = app.links.get(&caller, domain.as_deref(), &code).await?;
    let (choice, urls) = link.landing(&visitor);
    Ok(Json(Landing { rule: if let Choice::Rule(at) = choice { Some(at) } else { None }, urls }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Bulk {
    /// Up to 200.
    codes: Vec<String>,
    /// The links' domain, if it is not the default one.
    domain: Option<String>,
    action: BulkAction,
    /// For `tag` and `untag`.
    tag: Option<String>,
}

/// Tag, disable, enable or delete many links
///
/// Nothing is done unless the caller may edit them all.
#[utoipa::path(post, path = "/api/v1/bulk", tag = "Links", request_body = Bulk,
    responses((status = 204, description = "Done")))]
async fn bulk(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    JsonBody(bulk): JsonBody<Bulk>,
) -> Result<StatusCode> {
    caller.require(Scope::Write)?;
    at_most("codes", bulk.codes.len(), MAX_BULK)?;
    let mut links = Vec::new();
    for (position, code) in bulk.codes.iter().enumerate() {
        let link = app.links.get(&caller, bulk.domain.as_deref(), code).await;
        links.push(link.map_err(|error| error.at(&format!("codes[{position}]")))?);
    }
    app.links.bulk(&caller, links, bulk.action, bulk.tag.as_deref()).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, ToSchema)]
struct Tags {
    /// The first 1,000 in alphabetical order.
    tags: Vec<String>,
}

/// List the tags in use
#[utoipa::path(get, path = "/api/v1/tags", tag = "Links",
    responses((status = 200, description = "The tags", body = Tags)))]
async fn list_tags(State(app): State<Arc<App>>, Auth(caller): Auth) -> Result<Json<Tags>> {
    Ok(Json(Tags { tags: app.links.tags(&caller).await? }))
}
