//! Reads a row of a click log.

use jiff::tz::TimeZone;

use super::sorter::LoggedClick;
use crate::{
    model::{
        click::Country,
        time::{DAY, Time},
    },
    msg,
    transfer::import::{
        Remark,
        codes::{domain_of, own_code},
        dates::parse_time,
        entry::Drafter,
        excerpts::excerpt,
        formats::Record,
        sources::Field,
        values::is_nothing,
    },
};

/// Hands the row's click to `take`. `now` is when the import began.
pub fn read_click<T>(
    record: &Record,
    drafter: &Drafter,
    now: Time,
    take: impl FnOnce(LoggedClick) -> T,
) -> Result<T, Remark> {
    let (host, code) = own_code(record, &drafter.site).unwrap_or_default();
    let refuse = |value: &str, reason| Remark::refusal(record.line, value, reason).about(&code);
    if let Some(fault) = &record.fault {
        return Err(refuse("", fault.clone()));
    }
    if code.is_empty() || code.contains(char::is_control) {
        return Err(refuse("", msg!("import-click-no-code")));
    }
    let time = record.get(Field::ClickTime);
    let read = |zone| parse_time(time, drafter.date_order, zone);
    let (utc, zone) = (TimeZone::UTC, &drafter.zone);
    let written = read(&utc);
    let Some((written, at)) = written.zip(if *zone == utc { written } else { read(zone) }) else {
        let name = record.layout.column(Field::ClickTime).map(|at| record.layout.label(at));
        let name = excerpt(name.as_deref().unwrap_or(Field::ClickTime.name()));
        return Err(refuse(time, msg!("import-bad-date", column = name)));
    };
    // A wrong zone explains a few hours.
    if at > now.plus(DAY) {
        return Err(refuse(time, msg!("import-click-in-future")));
    }
    let text = |field| Some(record.get(field)).filter(|it| !is_nothing(it)).unwrap_or_default();
    Ok(take(LoggedClick {
        line: record.line,
        written,
        at,
        domain: domain_of(host, &drafter.site).unwrap_or_default(),
        code: &code,
        agent: text(Field::Agent),
        // YOURLS's word for none.
        referrer: Some(text(Field::Referrer)).filter(|it| *it != "direct").unwrap_or_default(),
        address: record.get(Field::Address),
        // `NA` is Namibia here.
        country: Country::from_letters(record.get(Field::Country).as_bytes()),
        region: text(Field::Region),
        city: text(Field::City),
    }))
}
