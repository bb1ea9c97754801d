//! YOURLS's answers and errors, in its four formats.

use std::fmt::Display;

use axum::{
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::Parameters;
use crate::{
    Error, Kind, Result,
    http::problem::{status_and_code, with_status_of},
    msg,
};

const MAX_CALLBACK_CHARS: usize = 128;

#[derive(Serialize)]
pub(super) struct Answer {
    #[serde(flatten)]
    fields: Value,
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "numbered")]
    links: Vec<Value>,
    /// The whole answer in the `simple` format.
    #[serde(skip)]
    simple: String,
    #[serde(skip)]
    error: Option<Error>,
}

/// Writes `link_1`, `link_2` and so on, in that order; a JSON object would put `link_10` second.
fn numbered<S: Serializer>(links: &[Value], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map((1..).zip(links).map(|(number, link)| (format!("link_{number}"), link)))
}

impl Answer {
    pub fn success(simple: impl Display, mut fields: Value) -> Self {
        fields["statusCode"] = "200".into();
        if fields["message"].is_null() {
            fields["message"] = "success".into();
        }
        Self { fields, links: Vec::new(), simple: simple.to_string(), error: None }
    }

    pub fn with_links(self, links: Vec<Value>) -> Self {
        Self { links, ..self }
    }

    pub fn refusal(error: Error) -> Self {
        let (status, code) = (status_of(&error), code_of(&error));
        let field = match error.field.as_deref().filter(|_| error.kind == Kind::Invalid) {
            Some("slug") => "keyword: ".into(),
            Some(field) => format!("{field}: "),
            None => String::new(),
        };
        // Clients split the message after "Error".
        let simple = format!("Error: {field}{}", error.message);
        let fields = json!({
            "status": "fail", "code": format!("error:{code}"), "message": simple,
            "errorCode": status.as_str(), "statusCode": status.as_str(),
        });
        Self { fields, links: Vec::new(), simple, error: Some(error) }
    }
}

fn status_of(error: &Error) -> StatusCode {
    match error.kind {
        Kind::Unauthenticated => StatusCode::FORBIDDEN,
        Kind::Invalid | Kind::SlugTaken => StatusCode::BAD_REQUEST,
        kind => status_and_code(kind).0,
    }
}

fn code_of(error: &Error) -> &'static str {
    match error.field.as_deref() {
        Some("url") if error.message.id() == "url-own-link" => "noloop",
        Some("url") => "nourl",
        Some("slug") => "keyword",
        _ => status_and_code(error.kind).1,
    }
}

pub(super) enum Format {
    Xml,
    Json,
    /// With the name of the function to call.
    Jsonp(String),
    Simple,
}

impl Format {
    pub fn asked_by(parameters: &Parameters) -> Result<Self> {
        Ok(match parameters.get("format").unwrap_or("xml") {
            "xml" => Self::Xml,
            "json" => Self::Json,
            "jsonp" => {
                let name = parameters.get("callback").or(parameters.get("jsonp"));
                let name = name.filter(|name| is_callback(name)).ok_or_else(|| {
                    let message = msg!("compat-callback-invalid", max = MAX_CALLBACK_CHARS);
                    Error::invalid("callback", message)
                })?;
                Self::Jsonp(name.into())
            }
            // YOURLS takes any other name for this one.
            _ => Self::Simple,
        })
    }

    pub fn render(&self, answer: Answer) -> Response {
        let response = match self.write(&answer) {
            Ok((media_type, body)) => ([(header::CONTENT_TYPE, media_type)], body),
            Err(error) => return error.into_response(),
        };
        let Some(error) = &answer.error else { return response.into_response() };
        let mut response = with_status_of(error, response);
        // Clients read the cause of a taken keyword only from a 200. In the simple format, they
        // would take the body of a 200 for the link.
        let in_body = error.kind == Kind::SlugTaken && !matches!(self, Self::Simple);
        *response.status_mut() = if in_body { StatusCode::OK } else { status_of(error) };
        response
    }

    fn write(&self, answer: &Answer) -> Result<(&'static str, String)> {
        let json = || serde_json::to_string(answer).map_err(Error::internal);
        Ok(match self {
            Self::Xml => ("application/xml; charset=utf-8", xml(answer)?),
            Self::Json => ("application/json; charset=utf-8", json()?),
            Self::Jsonp(name) => {
                ("application/javascript; charset=utf-8", format!("{name}({})", json()?))
            }
            Self::Simple => ("text/plain; charset=utf-8", answer.simple.clone()),
        })
    }
}

fn is_callback(name: &str) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "_$.".contains(c);
    name.len() <= MAX_CALLBACK_CHARS && name.chars().all(allowed)
}

fn xml(answer: &Answer) -> Result<String> {
    let root = quick_xml::se::to_string_with_root("root", answer).map_err(Error::internal)?;
    // XML 1.0 cannot hold these, even escaped.
    let forbidden = |c| matches!(c, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    let root = root.replace(forbidden, "\u{fffd}");
    Ok(format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{root}\n"))
}
