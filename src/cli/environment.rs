//! The defaults that depend on the environment: secrets in files, and where plain HTTP is served.

use std::{any::TypeId, env, fs, net::Ipv6Addr};

use clap::{ArgMatches, Command, parser::ValueSource};

use crate::{
    Error, Result,
    config::{Secret, Settings},
};

fn variable(name: &str) -> Option<std::ffi::OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

pub(super) fn apply(mut command: Command) -> Result<Command> {
    let secrets = command.get_arguments().filter(|setting| {
        setting.is_global_set() && setting.get_value_parser().type_id() == TypeId::of::<Secret>()
    });
    let names = secrets.filter_map(|setting| {
        Some((setting.get_id().clone(), setting.get_value_names()?.first()?.to_string()))
    });
    for (id, name) in Vec::from_iter(names) {
        if let Some(secret) = from_file(&name)? {
            command = command.mut_arg(id, |arg| arg.default_value(secret).hide_default_value(true));
        }
    }
    if let Some(port) = variable("PORT").filter(|_| variable("SNOWLINK_LISTEN").is_none()) {
        let port: u16 = port.to_string_lossy().parse().map_err(|_| {
            Error::operator("expected a port's number; for an address, set SNOWLINK_LISTEN")
                .at("PORT")
        })?;
        let everywhere = format!("[{}]:{port}", Ipv6Addr::UNSPECIFIED);
        command = command.mut_arg("listen", |arg| arg.default_value(everywhere));
    }
    Ok(command)
}

/// A server that is asked for HTTPS is meant to be reached, so plain HTTP goes to the same address.
pub(super) fn follow_https(settings: &mut Settings, given: &ArgMatches) {
    let is_unset = given.value_source("listen") == Some(ValueSource::DefaultValue);
    if is_unset && variable("PORT").is_none() {
        settings.listen = settings.https.plain_address().unwrap_or(settings.listen);
    }
}

/// What the file in `NAME_FILE` holds, without the line break that editors add.
fn from_file(name: &str) -> Result<Option<String>> {
    let pointer = format!("{name}_FILE");
    let Some(path) = variable(&pointer) else { return Ok(None) };
    let refuse = |cause: String| Err(Error::operator(cause).at(&pointer));
    if variable(name).is_some() {
        return refuse(format!("{name} is set too; keep one of them"));
    }
    match fs::read_to_string(&path) {
        Ok(text) if text.trim().is_empty() => refuse(format!("{} is empty", path.display())),
        Ok(text) => Ok(Some(text.trim_end_matches(['\r', '\n']).to_owned())),
        Err(cause) => refuse(format!("cannot read {}: {cause}", path.display())),
    }
}
