//! Makes every form act once, and lets Back and Reload show its answer again.
//!
//! Each form carries a [`FormToken`]. Its answer is kept under a key made from all its fields, and a
//! repeat gets that answer. A page that answers a form is not sent at once: the browser is redirected
//! to fetch it by its key, so that its history holds no POST.

use std::fmt;

use axum::{
    body::{Body, HttpBody, to_bytes},
    extract::{FromRequest, Request},
    http::{HeaderName, HeaderValue, Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize};

use super::{Page, explain, form::Form, login::PENDING_COOKIE, page::SESSION_COOKIE, resume};
use crate::{
    Error, Result, admission,
    http::{extract::Limited, peer},
    model::account::UserId,
    submissions::{Key, Turn},
};

/// The form field that holds the token, and the query parameter that holds an answer's key.
pub const TOKEN_FIELD: &str = "once";
pub const ANSWER_PARAMETER: &str = "answer";

/// Tells one showing of a form from every other, and says whom it was shown to.
pub struct FormToken {
    pub user: Option<UserId>,
    pub nonce: u128,
}

impl fmt::Display for FormToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.nonce)?;
        self.user.map_or(Ok(()), |user| write!(f, ".{user}"))
    }
}

fn user_in(token: &str) -> Option<UserId> {
    token.split_once('.')?.1.parse().ok()
}

/// As an extension of a form's answer: the path of this server at which it is to be shown, if that is
/// not where the form was sent.
#[derive(Clone)]
pub struct ShownAt(pub String);

#[derive(Serialize, Deserialize)]
struct Answer {
    status: u16,
    headers: Vec<(String, Vec<u8>)>,
    body: String,
    shown_at: String,
    /// The token of the forms in `body`.
    token: String,
    /// The login that may see it. Without one, the key is enough.
    session: Option<String>,
}

pub(super) async fn guard(page: Page, request: Request, next: Next) -> Result<Response> {
    let media_type = peer::text(request.headers(), header::CONTENT_TYPE);
    match *request.method() {
        Method::POST if media_type.starts_with("application/x-www-form-urlencoded") => {
            submit(page, request, next).await
        }
        Method::GET => match page.parameter(ANSWER_PARAMETER).and_then(Key::parse) {
            Some(key) => show_again(&page, key, request, next).await,
            None => Ok(next.run(request).await),
        },
        _ => Ok(next.run(request).await),
    }
}

async fn submit(page: Page, request: Request, next: Next) -> Result<Response> {
    let (parts, body) = request.into_parts();
    let Limited(fields) =
        Limited::from_request(Request::from_parts(parts.clone(), body), &()).await?;
    let token = Form::parse(&fields)?.text(TOKEN_FIELD);
    let mut request = Request::from_parts(parts, Body::empty());
    request.extensions_mut().insert(Limited(fields.clone()));
    let Some(token) = token else { return Ok(next.run(request).await) };

    let key = Key::of(&page.here, &fields);
    if let (Some(user), None) = (user_in(&token), &page.user) {
        // This very form may have ended the login, as one that sets a password does.
        match page.app.submissions.begin::<Answer>(&page.caller, key).await? {
            Turn::Repeat(answer) if answer.sets_login() => return Ok(answer.in_reply(&page, key)),
            Turn::First => page.app.submissions.forget(key).await,
            Turn::Repeat(_) | Turn::Unrecorded => {}
        }
        return resume::put_aside(&page, user, &fields).await;
    }
    // A second tap makes the browser hang up on the first.
    let work = async move {
        match page.app.submissions.begin::<Answer>(&page.caller, key).await? {
            Turn::First => keep(&page, key, explain(&page, false, next.run(request).await)).await,
            Turn::Repeat(answer) => Ok(answer.in_reply(&page, key)),
            Turn::Unrecorded => Ok(next.run(request).await),
        }
    };
    admission::detach(work).await?
}

async fn keep(page: &Page, key: Key, response: Response) -> Result<Response> {
    let submissions = &page.app.submissions;
    let is_page = peer::text(response.headers(), header::CONTENT_TYPE).starts_with("text/html");
    let status = response.status();
    let can_keep =
        (is_page || status.is_redirection()) && response.body().size_hint().exact().is_some();
    if !can_keep || status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS {
        submissions.forget(key).await;
        return Ok(response);
    }
    let (mut parts, body) = response.into_parts();
    let body = to_bytes(body, usize::MAX).await.map_err(Error::internal)?;
    let cookies = parts.headers.get_all(header::SET_COOKIE).iter();
    let mut cookies = cookies.filter_map(|line| cookie::Cookie::parse(line.to_str().ok()?).ok());
    let new_session = cookies.find(|it| it.name() == SESSION_COOKIE).map(|it| it.value().into());
    let own_path = || page.path().into();
    let answer = Answer {
        status: status.as_u16(),
        headers: parts
            .headers
            .iter()
            .map(|(name, it)| (name.to_string(), it.as_bytes().into()))
            .collect(),
        body: String::from_utf8_lossy(&body).into(),
        shown_at: parts.extensions.remove().map_or_else(own_path, |ShownAt(path)| path),
        token: page.form_token().to_string(),
        session: new_session.or_else(|| login_of(page)),
    };
    Ok(match submissions.keep(key, &answer).await {
        true => answer.in_reply(page, key),
        false => Response::from_parts(parts, body.into()),
    })
}

/// A login that waits for its second step counts, since the page that sets that up holds a secret.
fn login_of(page: &Page) -> Option<String> {
    page.session().or_else(|| page.cookie(PENDING_COOKIE))
}

async fn show_again(page: &Page, key: Key, request: Request, next: Next) -> Result<Response> {
    let kept = page.app.submissions.kept::<Answer>(key).await?;
    if let Some(answer) = kept.filter(|it| it.session.is_none() || it.session == login_of(page)) {
        let body = answer.body.replace(&answer.token, &page.form_token().to_string());
        return Ok(answer.add_headers(
            |name| name != header::SET_COOKIE,
            (answer.status(), body).into_response(),
        ));
    }
    // It is too late for the answer, so the page is shown as it is now, if the address has one.
    let response = next.run(request).await;
    Ok(if response.status() == StatusCode::METHOD_NOT_ALLOWED {
        page.redirect("/-/")
    } else {
        response
    })
}

impl Answer {
    fn status(&self) -> StatusCode {
        StatusCode::from_u16(self.status).unwrap_or_default()
    }

    fn sets_login(&self) -> bool {
        self.headers.iter().any(|(name, _)| name == header::SET_COOKIE.as_str())
    }

    /// What the form's own request gets: the redirect that it is, or one to the page that it is.
    fn in_reply(&self, page: &Page, key: Key) -> Response {
        if self.status().is_redirection() {
            return self.add_headers(|_| true, self.status().into_response());
        }
        let joint = if self.shown_at.contains('?') { '&' } else { '?' };
        let onward = page.redirect(&format!("{}{joint}{ANSWER_PARAMETER}={key}", self.shown_at));
        self.add_headers(|name| name == header::SET_COOKIE, onward)
    }

    fn add_headers(
        &self,
        wanted: impl Fn(&HeaderName) -> bool,
        mut response: Response,
    ) -> Response {
        let headers = self.headers.iter().filter_map(|(name, value)| {
            Some((name.parse().ok().filter(&wanted)?, HeaderValue::from_bytes(value).ok()?))
        });
        response.headers_mut().extend(header::HeaderMap::from_iter(headers));
        response
    }
}
