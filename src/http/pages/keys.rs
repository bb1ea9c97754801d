//! The page that manages API keys.

use askama::Template;
use axum::{
    response::Response,
    routing::{get, post},
};

use super::{Page, PageRouter, form::Form, link_form::time_in};
use crate::{
    Result,
    accounts::NewKey,
    http::extract::Path,
    model::account::{ApiKey, Scope},
};

pub(super) fn routes() -> PageRouter {
    PageRouter::new()
        .route(
            "/-/tools/keys",
            get(async |page: Page| show(&page, Form::default(), None).await).post(create),
        )
        .route("/-/tools/keys/{id}/revoke", post(revoke))
}

#[derive(Template)]
#[template(path = "accounts/keys.html")]
struct Keys<'a> {
    page: &'a Page,
    form: &'a Form,
    keys: Vec<ApiKey>,
    /// Those that the user has, the most usual first.
    scopes: Vec<Scope>,
    secret: Option<String>,
}

async fn show(page: &Page, form: Form, secret: Option<String>) -> Result<Response> {
    let keys = page.app.accounts.keys(&page.caller).await?;
    let mut scopes = vec![Scope::Write, Scope::Create, Scope::Read, Scope::Convert, Scope::Admin];
    scopes.retain(|&scope| page.caller.may(scope));
    Ok(form.status(page.render(&Keys { page, form: &form, keys, scopes, secret })))
}

async fn create(page: Page, mut form: Form) -> Result<Response> {
    let user = Some(page.require_user()?);
    let create = async {
        let (scope, expires_at) =
            (form.parsed("scope")?, time_in(&form, "expires_at", &page.zone)?);
        let new = NewKey { name: form.get("name"), scopes: scope.as_slice(), user, expires_at };
        page.app.accounts.create_key(&page.caller, new).await
    };
    match create.await {
        Ok((_, secret)) => return show(&page, Form::default(), Some(secret)).await,
        Err(error) => form.refuse(error)?,
    }
    show(&page, form, None).await
}

async fn revoke(page: Page, Path(id): Path<i64>) -> Result<Response> {
    page.app.accounts.revoke_key(&page.caller, id).await?;
    Ok(page.redirect("/-/tools/keys?done=revoked"))
}
