//! A flag for each of a link's options.

use std::fmt;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, error::ErrorKind};

use crate::model::link::{
    fields::LinkFields,
    options::{Declaration, OPTIONS},
};

/// Fields in which only options are set.
pub(super) struct OptionFlags(pub LinkFields);

fn flag(option: &Declaration) -> String {
    option.name.replace('_', "-")
}

impl Args for OptionFlags {
    fn augment_args(command: Command) -> Command {
        command.args(OPTIONS.iter().map(|option| {
            let arg =
                Arg::new(option.name).long(flag(option)).help(option.meaning.trim_end_matches('.'));
            match option.is_switch {
                true => arg.action(ArgAction::Set).num_args(0).default_missing_value("true"),
                false => arg.value_name(option.value_name),
            }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for OptionFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Self(LinkFields::default());
        flags.update_from_arg_matches(matches).map(|()| flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for option in OPTIONS {
            let Some(text) = matches.get_one::<String>(option.name) else { continue };
            self.0.set_option(option.name, text).map_err(|cause| {
                let text = format!(
                    "invalid value for '--{} <{}>': {cause}\n",
                    flag(option),
                    option.value_name
                );
                clap::Error::raw(ErrorKind::InvalidValue, text)
            })?;
        }
        Ok(())
    }
}

impl fmt::Debug for OptionFlags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OptionFlags").finish_non_exhaustive()
    }
}
