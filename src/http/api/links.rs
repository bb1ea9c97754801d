//! The calls that create, read, edit and delete links.

use std::sync::Arc;

use axum::{
    Json,
    extract::{FromRequest, RawQuery, Request, State},
    http::StatusCode,
    response::Response,
};
use serde::{Deserialize, Serialize};
use utoipa::{
    IntoParams, PartialSchema, ToSchema,
    openapi::{RefOr, Schema},
};
use utoipa_axum::routes;

use super::{
    ApiRouter, Auth, Code, InDomain,
    idempotency::{IdempotencyKey, keyed_body},
};
use crate::{
    Error, Result,
    app::App,
    http::{
        extract::{JsonBody, Path, Query, parse_json},
        qr,
    },
    links::Landing,
    model::{
        account::Scope,
        colour::Colour,
        link::{
            described::DescribedVisitor,
            fields::LinkFields,
            history::Edit,
            query::LinkQuery,
            view::{CreatedLink, LinkView},
        },
        qr::{ImageFormat, Style},
    },
};

pub(super) fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(create_link, list_links))
        .routes(routes!(get_link, edit_link, delete_link))
        .routes(routes!(get_qr_code))
        .routes(routes!(list_edits))
        .routes(routes!(try_rules))
        .routes(routes!(list_tags))
}

/// [`LinkFields`], as the document describes them for a new link.
pub(super) struct NewLink;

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
    params(IdempotencyKey),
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
    let created = match keyed_body(&caller, "link", request).await? {
        (body, None) => app.links.create(&caller, &parse_json(&body)?).await?,
        (body, Some(keyed)) => {
            let link = [Ok(parse_json(&body)?)].into_iter();
            let mut outcomes = Box::pin(app.links.create_once(&caller, keyed, link)).await?;
            outcomes.pop().ok_or_else(|| Error::internal("no outcome"))??
        }
    };
    let status = if created.reused { StatusCode::OK } else { StatusCode::CREATED };
    Ok((status, Json(app.links.created_view(&caller, created))))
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
    let links = page.items.into_iter().map(|link| link.view(&app.cache.site())).collect();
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
    Ok(Json(app.links.get(&caller, domain.as_deref(), &code).await?.view(&app.cache.site())))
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
    Ok(Json(app.links.edit(&caller, &link, &fields).await?.view(&app.cache.site())))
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
    /// The code's colour, black by default. It must be clearly darker than the background.
    foreground: Option<Colour>,
    /// White by default.
    background: Option<Colour>,
    /// The blank border, in modules: 4 by default.
    #[param(maximum = 20)]
    margin: Option<usize>,
    /// Width and height in pixels. By default a PNG has 1024, and an SVG no fixed size.
    #[param(minimum = 64, maximum = 4096)]
    size: Option<usize>,
    /// Put the operator's logo in the middle.
    logo: Option<bool>,
}

/// Get a link's QR code
#[utoipa::path(get, path = "/api/v1/links/{code}/qr", tag = "Links", params(Code, QrQuery),
    responses((status = 200, description = "The image", content(
        (inline(super::document::File) = "image/svg+xml"), (inline(super::document::File) = "image/png")))))]
async fn get_qr_code(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(Code { code }): Path<Code>,
    Query(query): Query<QrQuery>,
) -> Result<Response> {
    let QrQuery { domain, format, foreground, background, margin, size, logo } = query;
    let link = app.links.get(&caller, domain.as_deref(), &code).await?;
    let style = Style { foreground, background, margin, size, logo: logo == Some(true) };
    qr::response(&app, &link, format.unwrap_or_default(), style).await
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

/// See where a described visitor would land
#[utoipa::path(get, path = "/api/v1/links/{code}/landing", tag = "Links",
    params(Code, InDomain, DescribedVisitor),
    responses((status = 200, description = "What the visitor would get", body = Landing)))]
async fn try_rules(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(Code { code }): Path<Code>,
    RawQuery(query): RawQuery,
) -> Result<Json<Landing>> {
    let (InDomain { domain }, visitor) =
        super::split_query::<_, DescribedVisitor>(query, &["domain"])?;
    let link = app.links.get(&caller, domain.as_deref(), &code).await?;
    app.links.trial(&link, visitor, &app.geo).await.map(Json)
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
