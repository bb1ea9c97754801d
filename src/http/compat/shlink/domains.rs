//! Shlink's calls that list domains and set their redirects.

use std::sync::Arc;

use axum::{Json, extract::State};
use serde::Deserialize;
use serde_json::{Value, json};

use super::request::{DomainName, Key};
use crate::{
    Error, Result,
    app::App,
    http::extract::JsonBody,
    model::{json::clearable, site::Domain},
    msg,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Redirects {
    domain: DomainName,
    #[serde(default, deserialize_with = "clearable")]
    base_url_redirect: Option<Option<String>>,
    #[serde(default, deserialize_with = "clearable")]
    invalid_short_url_redirect: Option<Option<String>>,
    regular404_redirect: Option<String>,
}

pub(super) async fn list(State(app): State<Arc<App>>, Key(caller): Key) -> Result<Json<Value>> {
    let domains = app.site.domains(&caller)?;
    let site = app.cache.site();
    let show = |domain: &Domain| {
        json!({
            "domain": site.domain_label(&domain.name),
            "isDefault": domain.name.is_empty(),
            "redirects": redirects(domain),
        })
    };
    let data: Vec<_> = domains.iter().map(show).collect();
    // No domain inherits a redirect.
    let inherited = redirects(&Domain::default());
    Ok(Json(json!({ "domains": { "data": data, "defaultRedirects": inherited } })))
}

/// Also adds the domain, if it is new.
pub(super) async fn edit(
    State(app): State<Arc<App>>,
    Key(caller): Key,
    JsonBody(new): JsonBody<Redirects>,
) -> Result<Json<Value>> {
    let DomainName(name) = new.domain;
    let known = app.cache.site().domain_named(Some(&name)).ok().map(String::from);
    let old = app.site.domains(&caller)?.into_iter().find(|it| Some(&it.name) == known.as_ref());
    let old = old.unwrap_or_default();
    let domain = Domain {
        name,
        root_url: new.base_url_redirect.unwrap_or(old.root_url),
        not_found_url: new.invalid_short_url_redirect.unwrap_or(old.not_found_url),
    };
    if new.regular404_redirect.is_some() && new.regular404_redirect != domain.not_found_url {
        return Err(Error::invalid("regular404Redirect", msg!("compat-one-not-found")));
    }
    Ok(Json(redirects(&app.site.save_domain(&caller, &domain).await?)))
}

fn redirects(domain: &Domain) -> Value {
    json!({
        "baseUrlRedirect": domain.root_url,
        "regular404Redirect": null,
        "invalidShortUrlRedirect": domain.not_found_url,
    })
}
