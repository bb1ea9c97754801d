//! What was typed into a form, kept so that an error can stand beside its field and lose nothing.

use std::str::FromStr;

use axum::{
    extract::{FromRequest, Request},
    http::{Method, StatusCode},
    response::Response,
};
use jiff::tz::TimeZone;

use super::{
    Page,
    once::{ANSWER_PARAMETER, TOKEN_FIELD},
};
use crate::{
    Error, Kind, Result,
    http::{
        extract::{Limited, form_fields},
        problem::with_status_of,
    },
    model::time::Time,
    statistics::end_of_day,
};

/// A form's fields: the body of a POST, or else the query string.
#[derive(Clone, Debug, Default)]
pub struct Form {
    pairs: Vec<(String, String)>,
    pub error: Option<Error>,
}

impl<S: Send + Sync> FromRequest<S> for Form {
    type Rejection = Error;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        if request.method() == Method::POST {
            Self::parse(&Limited::from_request(request, state).await?.0)
        } else {
            Self::parse(request.uri().query().unwrap_or_default().as_bytes())
        }
    }
}

impl Form {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        Ok(Self { pairs: form_fields(bytes)?.collect(), error: None })
    }

    /// Replaces a field's value.
    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.pairs.retain(|pair| pair.0 != name);
        self.pairs.push((name.to_owned(), value.to_string()));
    }

    pub fn remove_starting_with(&mut self, prefix: &str) {
        self.pairs.retain(|pair| !pair.0.starts_with(prefix));
    }

    /// A field's value; empty if it was not sent.
    pub fn get(&self, name: impl AsRef<str>) -> &str {
        self.all(name).next().unwrap_or_default()
    }

    /// The values of a field that can be sent several times.
    pub fn all(&self, name: impl AsRef<str>) -> impl Iterator<Item = &str> {
        self.pairs.iter().filter(move |pair| pair.0 == name.as_ref()).map(|pair| &*pair.1)
    }

    /// Every field but the token.
    pub fn fields(&self) -> impl Iterator<Item = &(String, String)> {
        self.pairs.iter().filter(|pair| pair.0 != TOKEN_FIELD)
    }

    /// The fields that another form must carry along, if its own inputs have these names.
    pub fn besides(&self, inputs: &[&str]) -> Vec<&(String, String)> {
        self.fields().filter(|(name, _)| !inputs.contains(&&**name)).collect()
    }

    /// Whether a field has a value, which for a checkbox means that it is ticked.
    pub fn has(&self, name: impl AsRef<str>) -> bool {
        !self.get(name).trim().is_empty()
    }

    /// Whether a field holds this choice.
    pub fn is(&self, name: impl AsRef<str>, choice: impl ToString) -> bool {
        let choice = choice.to_string();
        self.get(name) == choice
    }

    /// A field's value, unless it is blank.
    pub fn text(&self, name: &str) -> Option<String> {
        self.has(name).then(|| self.get(name).to_owned())
    }

    /// A field's value as one of this program's types, unless it is blank.
    pub fn parsed<T: FromStr<Err = Error>>(&self, name: &str) -> Result<Option<T>> {
        self.text(name).map(|it| it.trim().parse()).transpose().map_err(|it: Error| it.at(name))
    }

    /// The [end](end_of_day) of the day that a field names, unless it is blank.
    pub fn end_of_day(&self, name: &str, zone: &TimeZone) -> Result<Option<Time>> {
        let end = |text: String| end_of_day(text.trim().parse().ok()?, zone);
        let invalid = || Error::invalid(name, crate::msg!("time-invalid"));
        self.text(name).map(|text| end(text).ok_or_else(invalid)).transpose()
    }

    /// A field's value as a whole number, unless it is blank.
    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let number = self.text(name).map(|text| text.trim().parse()).transpose();
        number.map_err(|_| Error::invalid(name, crate::msg!("number-invalid")))
    }

    /// The fields that are not blank, as a query string, with some of them replaced.
    pub fn query_with(&self, changes: &[(&str, &str)]) -> String {
        let kept = self.pairs.iter().filter(|(name, _)| changes.iter().all(|it| it.0 != name));
        let pairs = kept.map(|(name, value)| (&**name, &**value)).chain(changes.iter().copied());
        let is_news = |name| ["done", "made", ANSWER_PARAMETER].contains(&name);
        let pairs = pairs.filter(|&(name, value)| !value.is_empty() && !is_news(name));
        url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
    }

    /// Keeps an error to show in the form. One that retyping cannot mend is handed back instead.
    pub fn refuse(&mut self, error: Error) -> Result<()> {
        let mendable = error.field.is_some()
            || !matches!(
                error.kind,
                Kind::Unauthenticated | Kind::Forbidden | Kind::NotFound | Kind::Gone
            );
        if !mendable {
            return Err(error);
        }
        self.error = Some(error);
        Ok(())
    }

    /// The field that the form's error belongs to.
    pub fn field_at_fault(&self) -> Option<&str> {
        self.error.as_ref()?.field.as_deref()
    }

    /// The error that belongs beside a field.
    pub fn error_at(&self, page: &Page, name: impl AsRef<str>) -> Option<String> {
        let error = self.error.as_ref().filter(|it| it.field.as_deref() == Some(name.as_ref()))?;
        Some(page.say(&error.message))
    }

    /// The error that belongs to no one field.
    pub fn general_error(&self, page: &Page) -> Option<String> {
        self.error.as_ref().filter(|it| it.field.is_none()).map(|it| page.say(&it.message))
    }

    /// Gives a rendered page the status of the form's error, if there is one.
    pub fn status(&self, response: Response) -> Response {
        let Some(error) = &self.error else { return response };
        let mut response = with_status_of(error, response);
        // A 401 must offer a way to authenticate that the browser knows.
        if response.status() == StatusCode::UNAUTHORIZED {
            *response.status_mut() = StatusCode::FORBIDDEN;
        }
        response
    }
}
