//! Translates a rule's conditions to Shlink's and back, losing nothing either way.
//!
//! Devices and browsers that Shlink has no name for are written in its manner (`tablet`,
//! `samsung_internet`), so that a client which saves what it has read keeps them.

use ipnet::IpNet;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::{
    Error, Kind, Result,
    i18n::Message,
    model::{
        click::client::{Browser, Device, System},
        link::rule::{Conditions, parse_network},
        time::Time,
    },
    msg,
};

const DEVICE: &str = "device";
const BROWSER: &str = "browser";
const LANGUAGE: &str = "language";
const COUNTRY: &str = "geolocation-country-code";
const ADDRESS: &str = "ip-address";
const AFTER: &str = "after-date";
const BEFORE: &str = "before-date";
const PARAMETER: &str = "query-param";
const ANY_PARAMETER: &str = "any-value-query-param";
const EMPTY_PARAMETER: &str = "valueless-query-param";

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    r#type: String,
    match_key: Option<String>,
    match_value: Option<String>,
}

pub fn write(when: &Conditions) -> Vec<Condition> {
    // Taken apart, so that a new kind of condition cannot be forgotten here.
    let Conditions { device, system, browser, language, country, query, network, after, before } =
        when;
    let condition = |kind: &str, key: Option<&str>, match_value| Condition {
        r#type: kind.into(),
        match_key: key.map(String::from),
        match_value,
    };
    let valued = [
        (DEVICE, device.map(device_name)),
        (DEVICE, system.map(system_name)),
        (BROWSER, browser.map(browser_name)),
        (LANGUAGE, language.clone()),
        (COUNTRY, country.map(|it| it.to_string())),
        (ADDRESS, network.map(network_text)),
        (AFTER, after.map(|it| it.to_string())),
        (BEFORE, before.map(|it| it.to_string())),
    ];
    let parameter = query.as_deref().map(|query| match query.split_once('=') {
        None => condition(ANY_PARAMETER, Some(query), None),
        Some((name, "")) => condition(EMPTY_PARAMETER, Some(name), None),
        Some((name, value)) => condition(PARAMETER, Some(name), Some(value.into())),
    });
    let given = valued.into_iter().filter(|it| it.1.is_some());
    given.map(|(kind, value)| condition(kind, None, value)).chain(parameter).collect()
}

/// `rule` names the rule in errors.
pub fn read(rule: &str, conditions: &[Condition]) -> Result<Conditions> {
    let mut when = Conditions::default();
    for (position, condition) in conditions.iter().enumerate() {
        add(&mut when, condition).map_err(|it| it.at(&format!("{rule}.conditions[{position}]")))?;
    }
    Ok(when)
}

fn add(when: &mut Conditions, condition: &Condition) -> Result<()> {
    let (kind, value) = (&*condition.r#type, condition.match_value.as_deref().unwrap_or_default());
    let unknown = |what: String| refusal(msg!("compat-condition-unknown", condition = what));
    let unknown_value = || unknown(format!("{kind}: {value}"));
    let key = || {
        let key = condition.match_key.as_deref().filter(|it| !it.is_empty() && !it.contains('='));
        key.ok_or_else(|| refusal(msg!("compat-parameter-name")))
    };
    let time = || Time::parse_in(value, &TimeZone::UTC);
    match kind {
        DEVICE => match named(Device::ALL, device_name, value) {
            Some(device) => set(&mut when.device, device),
            None => {
                let system = named(System::ALL, system_name, value);
                set(&mut when.system, system.ok_or_else(unknown_value)?)
            }
        },
        BROWSER => {
            let browser = named(Browser::ALL, browser_name, value);
            set(&mut when.browser, browser.ok_or_else(unknown_value)?)
        }
        LANGUAGE => set(&mut when.language, value.replace('_', "-")),
        COUNTRY => set(&mut when.country, value.parse()?),
        ADDRESS => set(&mut when.network, parse_network(&wildcards_as_range(value))?),
        AFTER => set(&mut when.after, time()?),
        BEFORE => set(&mut when.before, time()?),
        PARAMETER => set(&mut when.query, format!("{}={value}", key()?)),
        ANY_PARAMETER => set(&mut when.query, key()?.into()),
        EMPTY_PARAMETER => set(&mut when.query, format!("{}=", key()?)),
        _ => Err(unknown(kind.into())),
    }
}

fn set<T: PartialEq>(slot: &mut Option<T>, value: T) -> Result<()> {
    if slot.as_ref().is_some_and(|earlier| *earlier != value) {
        return Err(refusal(msg!("compat-condition-twice")));
    }
    *slot = Some(value);
    Ok(())
}

fn refusal(message: Message) -> Error {
    Error::new(Kind::Invalid, message)
}

fn named<T: Copy>(all: &[T], name: fn(T) -> String, wanted: &str) -> Option<T> {
    all.iter().copied().find(|&it| name(it) == wanted)
}

fn device_name(device: Device) -> String {
    device.name().into()
}

/// Shlink counts systems among the devices, where `other` is taken.
fn system_name(system: System) -> String {
    if system == System::Other { "other_system".into() } else { system.name().to_lowercase() }
}

fn browser_name(browser: Browser) -> String {
    browser.name().to_lowercase().replace([' ', '-'], "_")
}

fn network_text(network: IpNet) -> String {
    let single = network.prefix_len() == network.max_prefix_len();
    if single { network.addr().to_string() } else { network.to_string() }
}

/// Turns `192.0.*.*` into `192.0.0.0/16`. A wildcard further left is no range, and stays.
fn wildcards_as_range(pattern: &str) -> String {
    let fixed = pattern.trim_end_matches(".*");
    match (pattern.len() - fixed.len()) / 2 {
        open @ 1..=3 => format!("{fixed}{}/{}", ".0".repeat(open), 32 - 8 * open),
        _ => pattern.into(),
    }
}
