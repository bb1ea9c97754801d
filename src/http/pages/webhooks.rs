//! The administrator's pages for webhooks and their deliveries.

use askama::Template;
use axum::{
    response::Response,
    routing::{get, post},
};

use super::{Page, PageRouter, form::Form};
use crate::{
    Error, Result,
    http::extract::Path,
    model::paging::Paged,
    store::{Delivery, DeliveryState, Endpoint, Event},
    webhooks::{DeliveryQuery, EndpointChange},
};

pub(super) fn routes() -> PageRouter {
    PageRouter::new()
        .route("/-/admin/webhooks", get(show_list).post(add))
        .route("/-/admin/webhooks/{id}", get(show_endpoint).post(change))
        .route("/-/admin/webhooks/{id}/remove", post(remove))
        .route("/-/admin/webhooks/{id}/deliveries/{delivery}", get(show_delivery).post(resend))
}

#[derive(Template)]
#[template(path = "webhooks/list.html")]
struct List<'a> {
    page: &'a Page,
    form: &'a Form,
    endpoints: Vec<Endpoint>,
    /// The secret of the endpoint that was just added.
    secret: Option<String>,
}

async fn show_list(page: Page) -> Result<Response> {
    render_list(&page, &blank_form(), None).await
}

async fn render_list(page: &Page, form: &Form, secret: Option<String>) -> Result<Response> {
    let endpoints = page.app.webhooks.list(&page.caller).await?;
    Ok(form.status(page.render(&List { page, form, endpoints, secret })))
}

async fn add(page: Page, mut form: Form) -> Result<Response> {
    match page.app.webhooks.add(&page.caller, form.get("url"), &ticked(&form)).await {
        Ok((_, secret)) => return render_list(&page, &blank_form(), Some(secret)).await,
        Err(error) => form.refuse(error)?,
    }
    render_list(&page, &form, None).await
}

#[derive(Template)]
#[template(path = "webhooks/endpoint.html")]
struct One<'a> {
    page: &'a Page,
    form: &'a Form,
    endpoint: Endpoint,
    state: Option<DeliveryState>,
    deliveries: Paged<Delivery>,
}

async fn show_endpoint(page: Page, Path(id): Path<i64>, query: Form) -> Result<Response> {
    render_endpoint(&page, id, &query, None).await
}

async fn render_endpoint(
    page: &Page,
    id: i64,
    query: &Form,
    typed: Option<Form>,
) -> Result<Response> {
    let endpoint = page.app.webhooks.get(&page.caller, id).await?;
    let state = query.parsed("state")?;
    // Giving up takes days, and whoever opens this tab wants to know what is failing now.
    let failing = state == Some(DeliveryState::Failed);
    let query = DeliveryQuery {
        state: state.filter(|_| !failing),
        failing: Some(failing),
        cursor: query.text("cursor"),
        limit: Some(25),
    };
    let deliveries = page.app.webhooks.deliveries(&page.caller, id, &query).await?;
    let form = &typed.unwrap_or_else(|| filled_form(&endpoint.url, &endpoint.events));
    Ok(form.status(page.render(&One { page, form, endpoint, state, deliveries })))
}

async fn change(page: Page, Path(id): Path<i64>, mut form: Form) -> Result<Response> {
    let change = EndpointChange { url: Some(form.get("url").into()), events: Some(ticked(&form)) };
    match page.app.webhooks.change(&page.caller, id, change).await {
        Ok(_) => return Ok(page.redirect(&format!("/-/admin/webhooks/{id}?done=saved"))),
        Err(error) => form.refuse(error)?,
    }
    render_endpoint(&page, id, &Form::default(), Some(form)).await
}

async fn remove(page: Page, Path(id): Path<i64>, form: Form) -> Result<Response> {
    let subjects = vec![page.app.webhooks.get(&page.caller, id).await?.url];
    let back = format!("/-/admin/webhooks/{id}");
    if let Some(question) = page.confirm(&form, "remove-webhook", subjects, &back) {
        return Ok(question);
    }
    page.app.webhooks.remove(&page.caller, id).await?;
    Ok(page.redirect("/-/admin/webhooks?done=removed"))
}

#[derive(Template)]
#[template(path = "webhooks/delivery.html")]
struct OneDelivery<'a> {
    page: &'a Page,
    endpoint: Endpoint,
    delivery: Delivery,
    body: String,
}

async fn show_delivery(page: Page, Path((id, delivery)): Path<(i64, i64)>) -> Result<Response> {
    let endpoint = page.app.webhooks.get(&page.caller, id).await?;
    let (delivery, body) = page.app.webhooks.delivery(&page.caller, id, delivery).await?;
    let body: serde_json::Value = serde_json::from_str(&body).map_err(Error::internal)?;
    Ok(page.render(&OneDelivery { page: &page, endpoint, delivery, body: format!("{body:#}") }))
}

async fn resend(page: Page, Path((id, delivery)): Path<(i64, i64)>) -> Result<Response> {
    page.app.webhooks.resend(&page.caller, id, delivery).await?;
    Ok(page.redirect(&format!("/-/admin/webhooks/{id}?done=webhook-resent")))
}

/// Each event has a checkbox of its own name.
fn ticked(form: &Form) -> Vec<Event> {
    Event::ALL.iter().copied().filter(|event| form.has(event.name())).collect()
}

fn filled_form(url: &str, events: &[Event]) -> Form {
    let mut form = Form::default();
    form.set("url", url);
    events.iter().for_each(|event| form.set(event.name(), "on"));
    form
}

/// Clicks can be very many, so they are not ticked at first.
fn blank_form() -> Form {
    filled_form("", &[Event::LinkCreated, Event::LinkChanged, Event::LinkDeleted])
}
