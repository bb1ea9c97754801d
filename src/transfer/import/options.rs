//! What a caller may say about an import.

use encoding_rs::Encoding;
use jiff::tz::TimeZone;

use super::{DateOrder, Program};
use crate::{Error, Result, model::time, msg};

#[derive(Clone, Debug, Default, serde::Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ImportOptions {
    /// Report what would happen, and store nothing.
    #[serde(default)]
    pub dry_run: bool,
    /// Store nothing, and list as `refusals` the file's short links that do not lead to their targets
    /// here.
    #[serde(default)]
    pub verify: bool,
    /// Says what a column holds, such as `code=Slashtag` or `url=#2`. `code=` says that none holds
    /// codes, and `ignore=NAME` leaves a column out. It may be repeated.
    #[serde(default)]
    pub column: Vec<String>,
    /// Register the file's domains, and move to them what earlier imports of their links left in the
    /// default domain. Needs the `admin` scope.
    #[serde(default)]
    pub register_domains: bool,
    /// Needed if no date in the file shows whether the day, the month or the year comes first.
    #[param(inline)]
    pub date_order: Option<DateOrder>,
    /// Such as `windows-1252` or `gbk`, for a file that is not Unicode.
    pub encoding: Option<String>,
    /// The time zone of times that have no offset; UTC by default.
    pub tz: Option<String>,
    /// The sheet of a workbook; by default the first that holds links.
    pub sheet: Option<String>,
    #[serde(skip)]
    #[param(ignore)]
    pub interface: Interface,
}

/// Where an import comes from.
#[derive(Clone, Debug, Default)]
pub enum Interface {
    #[default]
    Api,
    /// The user has seen the columns once they are `confirmed`, so nothing more is asked about them.
    Page { zone: TimeZone, confirmed: bool },
    /// Only the command takes password hashes, since a hash says how much memory checking it takes.
    /// It also has more memory than an upload.
    Command,
}

impl ImportOptions {
    pub(super) fn is_command(&self) -> bool {
        matches!(self.interface, Interface::Command)
    }

    /// The first for the command, which has more memory and more rights, and the second otherwise.
    pub(super) fn command_or_upload<T>(&self, command: T, upload: T) -> T {
        if self.is_command() { command } else { upload }
    }

    pub(super) fn stores(&self) -> bool {
        !self.dry_run && !self.verify
    }

    pub(super) fn encoding(&self) -> Result<Option<&'static Encoding>> {
        let named = |name: &String| {
            Encoding::for_label_no_replacement(name.as_bytes())
                .ok_or_else(|| Error::invalid("encoding", msg!("import-encoding-unknown")))
        };
        self.encoding.as_ref().map(named).transpose()
    }

    /// Kutt's API gives UTC. So does YOURLS, unless it was set up otherwise.
    pub(super) fn zone(&self, source: Program) -> Result<TimeZone> {
        match (source, &self.tz, &self.interface) {
            (Program::Kutt, ..) | (Program::Yourls, None, _) => Ok(TimeZone::UTC),
            (_, Some(name), _) => time::zone(name),
            (_, None, Interface::Page { zone, .. }) => Ok(zone.clone()),
            (_, None, _) => Ok(TimeZone::UTC),
        }
    }
}
