//! Reads the values that the flags of several commands take, and names a flag that is wrong.

use std::num::NonZeroU32;

use jiff::tz::TimeZone;

use crate::{
    Error, Result,
    app::App,
    model::{account::Caller, time::Time},
};

pub(super) fn seconds(text: &str) -> Result<NonZeroU32> {
    let of_span = || {
        let span = text.parse::<jiff::Span>().ok()?;
        let duration = span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok()?;
        NonZeroU32::new(duration.as_secs().try_into().ok()?)
    };
    let expected =
        || Error::operator("expected a number of seconds, or a duration such as 12h or 30d");
    text.parse().ok().or_else(of_span).ok_or_else(expected)
}

pub(super) fn local_time(text: &str) -> Result<Time> {
    Time::parse_in(text, &TimeZone::system())
}

/// The operator, creating links for the named user or for nobody.
pub(super) async fn acting_for(app: &App, user: Option<&str>) -> Result<Caller> {
    let operator = Caller::operator();
    let Some(name) = user else { return Ok(operator) };
    let user = app.accounts.user_named(&operator, name).await?;
    Ok(operator.acting_for(&user))
}

/// Names the flag, if a service's error is about the field that it stands for.
pub(super) fn at_flag(error: Error) -> Error {
    let is_name = |field: &&str| field.chars().all(|c| c.is_ascii_lowercase() || c == '_');
    let flag = match error.field.as_deref().filter(is_name) {
        Some("q") => "--search".into(),
        Some(field) => format!("--{}", field.replace('_', "-")),
        None => return error,
    };
    error.at(&flag)
}
