//! The page that manages API keys.

use std::num::NonZeroU32;

use askama::Template;
use axum::{
    response::Response,
    routing::{get, post},
};

use super::{Page, PageRouter, form::Form};
use crate::{
    Error, Result,
    accounts::NewKey,
    http::extract::Path,
    model::{
        account::{ApiKey, KeyLimits, Scope},
        time::{DAY, SECOND, Time},
    },
    msg,
};

const SECONDS_PER_DAY: u32 = (DAY / SECOND) as u32;
const MAX_LIFE_DAYS: u32 = 36_500;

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

impl Keys<'_> {
    /// What a key is held to, in words.
    fn limits(&self, key: &ApiKey) -> Vec<String> {
        let (page, KeyLimits { rate, domain, max_life }) = (self.page, &key.limits);
        let life = |seconds: u32| match seconds % SECONDS_PER_DAY {
            0 => page.t_with("key-life-days", page.number(seconds / SECONDS_PER_DAY)),
            _ => page.t_with("key-life-seconds", page.number(seconds)),
        };
        let limits = [
            rate.map(|rate| page.t_with("key-rate", page.number(rate))),
            domain.as_ref().map(|domain| page.t_with("key-domain", page.domain_label(domain))),
            max_life.map(|seconds| life(seconds.get())),
        ];
        limits.into_iter().flatten().collect()
    }

    fn has_typed_limits(&self) -> bool {
        ["rate", "domain", "max_life"].iter().any(|name| self.form.has(name))
    }
}

async fn show(page: &Page, form: Form, secret: Option<String>) -> Result<Response> {
    let keys = page.app.accounts.keys(&page.caller).await?;
    let mut scopes = vec![Scope::Write, Scope::Create, Scope::Read, Scope::Convert, Scope::Admin];
    scopes.retain(|&scope| page.caller.may(scope));
    Ok(form.status(page.render(&Keys { page, form: &form, keys, scopes, secret })))
}

/// A key works through the whole of its last day, on the user's clock.
fn end_of_last_day(page: &Page, form: &Form) -> Result<Option<Time>> {
    Ok(form.end_of_day("expires_at", &page.zone)?.map(|end| end.plus(-1)))
}

fn limits(form: &Form) -> Result<KeyLimits> {
    let count = |name: &str, max: u32| match form.number::<i64>(name)? {
        Some(count) if !(1..=i64::from(max)).contains(&count) => {
            Err(Error::invalid(name, msg!("between", min = 1, max = max)))
        }
        count => Ok(count.unwrap_or_default() as u32),
    };
    Ok(KeyLimits {
        rate: NonZeroU32::new(count("rate", u32::MAX)?),
        domain: form.text("domain"),
        max_life: NonZeroU32::new(count("max_life", MAX_LIFE_DAYS)? * SECONDS_PER_DAY),
    })
}

async fn create(page: Page, mut form: Form) -> Result<Response> {
    let user = Some(page.require_user()?);
    let create = async {
        let (scope, expires_at) = (form.parsed("scope")?, end_of_last_day(&page, &form)?);
        let new = NewKey { name: form.get("name"), scopes: scope.as_slice(), user, expires_at };
        page.app.accounts.create_limited_key(&page.caller, new, limits(&form)?).await
    };
    match create.await {
        Ok((_, secret)) => return show(&page, Form::default(), Some(secret)).await,
        Err(error) => form.refuse(error)?,
    }
    show(&page, form, None).await
}

async fn revoke(page: Page, Path(id): Path<i64>, form: Form) -> Result<Response> {
    let key = page.app.accounts.keys(&page.caller).await?.into_iter().find(|key| key.id == id);
    let key = key.ok_or_else(|| Error::not_found(msg!("key-unknown")))?;
    let last_use = match key.last_used_at {
        Some(time) => page.t_with("key-last-used-at", page.time(&time)),
        None => page.t("key-not-used"),
    };
    let subjects = vec![format!("{} ({}…)", key.name, key.prefix), last_use];
    if let Some(question) = page.confirm(&form, "revoke", subjects, "/-/tools/keys") {
        return Ok(question);
    }
    page.app.accounts.revoke_key(&page.caller, id).await?;
    Ok(page.redirect("/-/tools/keys?done=revoked"))
}
