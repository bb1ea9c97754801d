//! Users and invitations.

use askama::Template;
use axum::{
    response::Response,
    routing::{get, post},
};

use crate::{
    Result,
    http::{
        extract::Path,
        pages::{Page, PageRouter, form::Form},
    },
    model::account::{Role, User},
    store::Invitation,
};

pub(super) fn routes() -> PageRouter {
    PageRouter::new()
        .route(
            "/-/admin/users",
            get(async |page: Page| show(&page, Form::default(), None).await).post(invite),
        )
        .route("/-/admin/users/{id}", post(change))
        .route("/-/admin/invitations/{id}", post(withdraw))
}

#[derive(Template)]
#[template(path = "admin/users.html")]
struct Users<'a> {
    page: &'a Page,
    form: &'a Form,
    users: Vec<User>,
    invitations: Vec<Invitation>,
    new_invitation: Option<String>,
}

async fn show(page: &Page, mut form: Form, new_invitation: Option<String>) -> Result<Response> {
    let users = page.app.accounts.users(&page.caller).await?;
    let invitations = page.app.accounts.open_invitations(&page.caller).await?;
    form.set("role", Role::Member);
    Ok(form.status(page.render(&Users { page, form: &form, users, invitations, new_invitation })))
}

async fn change(page: Page, Path(id): Path<i64>, mut form: Form) -> Result<Response> {
    let (accounts, caller) = (&page.app.accounts, &page.caller);
    let changed = match form.parsed("role")? {
        Some(role) => accounts.set_role(caller, id, role).await,
        None => accounts.set_disabled(caller, id, form.has("disable")).await,
    };
    match changed {
        Ok(()) => return Ok(page.redirect("/-/admin/users?done=saved")),
        Err(error) => form.refuse(error)?,
    }
    show(&page, form, None).await
}

async fn invite(page: Page, form: Form) -> Result<Response> {
    let link = page
        .app
        .accounts
        .invite(&page.caller, form.parsed("role")?.unwrap_or(Role::Member))
        .await?;
    show(&page, Form::default(), Some(link)).await
}

async fn withdraw(page: Page, Path(id): Path<i64>) -> Result<Response> {
    page.app.accounts.withdraw_invitation(&page.caller, id).await?;
    Ok(page.redirect("/-/admin/users?done=removed"))
}
