//! The second step of a login, and the pages that set it up and turn it off.

use askama::Template;
use axum::{response::Response, routing::get};

use super::{PENDING_COOKIE, SECOND_STEP_PATH, with_next};
use crate::{
    Result,
    accounts::AppSetup,
    http::{
        pages::{Page, PageRouter, form::Form},
        qr,
    },
    model::account::User,
};

const SETTINGS_PATH: &str = "/-/account/two-step";

pub(super) fn routes() -> PageRouter {
    PageRouter::new()
        .route(SECOND_STEP_PATH, get(ask).post(pass))
        .route(SETTINGS_PATH, get(show_settings).post(change))
}

#[derive(Template)]
#[template(path = "accounts/second_step.html")]
struct SecondStep<'a> {
    page: &'a Page,
    form: &'a Form,
}

#[derive(Template)]
#[template(path = "accounts/two_step_setup.html")]
struct Setup<'a> {
    page: &'a Page,
    form: &'a Form,
    /// Whether a login waits for this.
    is_required: bool,
    asks_password: bool,
    /// An SVG image.
    qr_code: String,
    app: AppSetup,
}

#[derive(Template)]
#[template(path = "accounts/two_step.html")]
struct Settings<'a> {
    page: &'a Page,
    form: &'a Form,
    /// Each with the ID of its label.
    actions: [(&'static str, &'static str); 2],
    codes_left: i64,
}

#[derive(Template)]
#[template(path = "accounts/recovery_codes.html")]
struct RecoveryCodes<'a> {
    page: &'a Page,
    codes: String,
    /// The path to go on to.
    onward: String,
}

/// The user whose login waits for its second step, and that login's token.
async fn pending(page: &Page) -> Result<Option<(User, String)>> {
    let token = page.cookie(PENDING_COOKIE).unwrap_or_default();
    Ok(page.app.accounts.pending_user(&token).await?.map(|user| (user, token)))
}

async fn ask(page: Page, mut form: Form) -> Result<Response> {
    form.set("code", "");
    match pending(&page).await? {
        None => Ok(page.redirect(&with_next("/-/login", form.get("next")))),
        Some((user, _)) if user.two_step => {
            Ok(form.status(page.render(&SecondStep { page: &page, form: &form })))
        }
        Some((user, token)) => show_setup(&page, &form, &user, &token, true).await,
    }
}

async fn pass(page: Page, mut form: Form) -> Result<Response> {
    let (accounts, code, next) = (&page.app.accounts, form.get("code"), form.get("next"));
    let passed = match pending(&page).await? {
        None => return Ok(page.redirect(&(with_next("/-/login", next) + "&done=too-slow"))),
        Some((user, token)) if user.two_step => {
            let session = accounts.pass_second_step(&token, code).await;
            session.map(|session| page.with_session(page.redirect_back(next), &session))
        }
        Some((user, token)) => enrol(&page, &user, &token, code, with_next("/-/login", next)).await,
    };
    match passed {
        Ok(response) => return Ok(page.set_cookie(response, PENDING_COOKIE, "", 0)),
        Err(error) => form.refuse(error)?,
    }
    ask(page, form).await
}

async fn show_setup(
    page: &Page,
    form: &Form,
    user: &User,
    token: &str,
    is_required: bool,
) -> Result<Response> {
    let app = page.app.accounts.app_setup(user, token).await?;
    let asks_password = !is_required && page.app.accounts.has_password(user);
    let qr_code = qr::svg(&app.url)?;
    Ok(form.status(page.render(&Setup { page, form, is_required, asks_password, qr_code, app })))
}

async fn enrol(
    page: &Page,
    user: &User,
    token: &str,
    code: &str,
    onward: String,
) -> Result<Response> {
    let (session, codes) = page.app.accounts.start_two_step(user, token, code).await?;
    Ok(page.with_session(
        page.render(&RecoveryCodes { page, codes: codes.join("\n"), onward }),
        &session,
    ))
}

async fn show_settings(page: Page, mut form: Form) -> Result<Response> {
    form.set("code", "");
    let (accounts, user) = (&page.app.accounts, page.require_user()?);
    if !user.two_step {
        let token = page.session().unwrap_or_default();
        return show_setup(&page, &form, user, &token, false).await;
    }
    // Where two steps are required, stopping leads to a new set-up.
    let stop_label =
        if accounts.requires_two_step(user) { "two-step-move" } else { "two-step-turn-off" };
    let actions = [("renew", "recovery-renew"), ("stop", stop_label)];
    let codes_left = accounts.count_recovery_codes(user).await?;
    Ok(form.status(page.render(&Settings { page: &page, form: &form, actions, codes_left })))
}

async fn change(page: Page, mut form: Form) -> Result<Response> {
    match apply(&page, &form).await {
        Ok(response) => return Ok(response),
        Err(error) => form.refuse(error)?,
    }
    show_settings(page, form).await
}

async fn apply(page: &Page, form: &Form) -> Result<Response> {
    let (accounts, user, code) = (&page.app.accounts, page.require_user()?, form.get("code"));
    match (form.get("action"), user.two_step) {
        ("start", false) => {
            if accounts.has_password(user) {
                accounts.confirm_password(user, form.get("current"), page.address).await?;
            }
            enrol(page, user, &page.session().unwrap_or_default(), code, "/-/account".into()).await
        }
        ("renew", true) => {
            let codes = accounts.renew_recovery_codes(user, code).await?.join("\n");
            Ok(page.render(&RecoveryCodes { page, codes, onward: "/-/account".into() }))
        }
        ("stop", true) => {
            page.log_in(&accounts.stop_two_step(user, code).await?, "/-/account?done=saved").await
        }
        // The form was opened before the last change.
        _ => Ok(page.redirect(SETTINGS_PATH)),
    }
}
