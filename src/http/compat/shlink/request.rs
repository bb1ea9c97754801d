//! What Shlink's requests have in common: the key, the link meant, and the way values are written.

use std::{str::FromStr, sync::Arc};

use axum::{
    extract::FromRequestParts,
    http::{HeaderMap, header, request::Parts},
    response::{IntoResponse, Response},
};
use jiff::tz::TimeZone;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use url::form_urlencoded;

use super::problem;
use crate::{
    Error, Kind, Result, admission,
    app::App,
    http::{
        extract::{Path, form_fields, parse_pairs},
        peer,
    },
    model::{account::Caller, link::Link, time::Time},
    msg,
};

/// Whoever `X-Api-Key` stands for. There are no anonymous callers here, and cookies do not count.
pub(super) struct Key(pub Arc<Caller>);

impl Key {
    pub async fn check(app: &App, secret: &str) -> Result<Self> {
        if secret.is_empty() {
            return Err(Error::new(Kind::Unauthenticated, msg!("compat-key-missing")));
        }
        let caller = app.accounts.authenticate_key(secret).await?;
        admission::admit(&caller).await.map(|()| Self(caller))
    }
}

impl FromRequestParts<Arc<App>> for Key {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        Self::check(app, peer::text(&parts.headers, "x-api-key")).await
    }
}

/// The query string, where a list is written `tags[]=a` or `tags[0]=a`, as PHP reads it.
pub(super) struct Parameters<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Parameters<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let mut plain = form_urlencoded::Serializer::new(String::new());
        for (name, value) in form_urlencoded::parse(parts.uri.query().unwrap_or("").as_bytes()) {
            plain.append_pair(name.split('[').next().unwrap_or_default(), &value);
        }
        parse_pairs(plain.finish().as_bytes()).map(Self)
    }
}

/// A form's fields as the JSON that means the same, or `None` if the body is no form. curl calls any
/// body a form unless it is told otherwise, so one that starts as JSON does is none.
pub(super) fn form_as_json(headers: &HeaderMap, body: &[u8]) -> Result<Option<String>> {
    let is_form =
        peer::text(headers, header::CONTENT_TYPE).starts_with("application/x-www-form-urlencoded");
    if !is_form || body.trim_ascii_start().starts_with(b"{") || !body.contains(&b'=') {
        return Ok(None);
    }
    let (mut object, mut tags) = (Map::new(), Vec::new());
    for (name, value) in form_fields(body)?.filter(|(_, value)| !value.is_empty()) {
        match name.split('[').next().unwrap_or_default() {
            "tags" => tags.push(value),
            "findIfExists" | "forwardQuery" | "crawlable" => {
                _ = object.insert(name, Switch::from(value).0.into())
            }
            _ => _ = object.insert(name, value.into()),
        }
    }
    object.insert("tags".into(), tags.into());
    Ok(Some(Value::Object(object).to_string()))
}

/// A domain's name. Shlink calls the default domain `DEFAULT`.
#[derive(Deserialize)]
#[serde(from = "String")]
pub(super) struct DomainName(pub String);

impl From<String> for DomainName {
    fn from(name: String) -> Self {
        Self(if name == "DEFAULT" { String::new() } else { name })
    }
}

#[derive(Deserialize)]
pub(super) struct InDomain {
    domain: Option<DomainName>,
}

impl InDomain {
    pub fn name(self) -> Option<String> {
        self.domain.map(|it| it.0)
    }
}

/// The caller, and the link that the path and `?domain=` name.
pub(super) struct Named(pub Arc<Caller>, pub Link);

impl FromRequestParts<Arc<App>> for Named {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Response> {
        let (Key(caller), Path(code), Parameters(domain)) =
            <(Key, Path<String>, Parameters<InDomain>)>::from_request_parts(parts, app).await?;
        let domain = domain.name();
        match app.links.get(&caller, domain.as_deref(), &code).await {
            Ok(link) => Ok(Self(caller, link)),
            // An unknown domain has no links.
            Err(error) if matches!(error.kind, Kind::NotFound | Kind::Invalid) => {
                let subject = [("shortCode", Some(&*code)), ("domain", domain.as_deref())];
                Err(problem::about(Error::not_found(msg!("link-unknown")), subject))
            }
            Err(error) => Err(error.into_response()),
        }
    }
}

/// A switch in a query string: on with any value but `false` or `0`.
#[derive(Default, Deserialize)]
#[serde(from = "String")]
pub(super) struct Switch(pub bool);

impl From<String> for Switch {
    fn from(text: String) -> Self {
        Self(!matches!(&*text, "false" | "0"))
    }
}

/// A whole number in a body. Shlink's web interface sends some as text, and blank text for none.
#[derive(Deserialize)]
#[serde(try_from = "Value", bound = "T: FromStr")]
pub(super) struct Number<T>(pub Option<T>);

impl<T: FromStr> TryFrom<Value> for Number<T> {
    type Error = Error;

    fn try_from(value: Value) -> Result<Self> {
        let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().into());
        let number = (!text.is_empty()).then(|| text.parse()).transpose();
        number.map(Self).map_err(|_| Error::new(Kind::Invalid, msg!("number-invalid")))
    }
}

/// An ISO 8601 time or date, in UTC unless it has an offset.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Date(pub Time);

impl TryFrom<String> for Date {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        Time::parse_in(&text, &TimeZone::UTC).map(Self)
    }
}
