//! Which clicks are asked for, by their time and their values in the dimensions.

use std::{collections::BTreeMap, ops::Range};

use clap::{Arg, ArgMatches, Command};
use serde::Deserialize;
use utoipa::openapi::{
    ObjectBuilder, Required, Type,
    path::{Parameter, ParameterBuilder, ParameterIn},
};

use super::dimension::{DIMENSIONS, Dimension};
use crate::{Result, model::time::Time};

/// The clicks to count or list, with every part checked.
#[derive(Clone, Debug, Default)]
pub struct ClickFilter {
    pub times: Range<Time>,
    /// The value that a click must have in each of these dimensions; empty for no value.
    pub values: Vec<(&'static Dimension, String)>,
    pub without_bots: bool,
}

/// What a caller typed for the dimensions' filters, by name: in a query string, a form or flags.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct DimensionQuery(BTreeMap<String, String>);

impl DimensionQuery {
    pub fn names() -> impl Iterator<Item = &'static str> {
        DIMENSIONS.iter().map(|dimension| dimension.name)
    }

    /// Asks `typed` for the text of each filter.
    pub fn read(typed: impl Fn(&str) -> Option<String>) -> Self {
        Self(Self::names().filter_map(|name| Some((name.to_owned(), typed(name)?))).collect())
    }

    /// The values for a [`ClickFilter`]. An empty text counts as left out, as forms send it so.
    pub fn check(&self) -> Result<Vec<(&'static Dimension, String)>> {
        let given = DIMENSIONS.iter().filter_map(|dimension| {
            let text = self.0.get(dimension.name).filter(|text| !text.is_empty())?;
            Some(dimension.parse(text).map(|value| (dimension, value)))
        });
        given.collect()
    }
}

impl utoipa::IntoParams for DimensionQuery {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        let parameter = |dimension: &Dimension| {
            let text = ObjectBuilder::new().schema_type(Type::String);
            ParameterBuilder::new()
                .name(dimension.name)
                .parameter_in(ParameterIn::Query)
                .description(Some(format!("{}.", dimension.filter_help)))
                .required(Required::False)
                .schema(Some(text.enum_values(dimension.choices())))
                .build()
        };
        DIMENSIONS.iter().map(parameter).collect()
    }
}

impl clap::Args for DimensionQuery {
    fn augment_args(command: Command) -> Command {
        command.args(DIMENSIONS.iter().map(|dimension| {
            let choices = dimension.choices().map(|names| format!(": {}", names.join(", ")));
            Arg::new(dimension.name)
                .long(dimension.name.replace('_', "-"))
                .value_name(dimension.name.to_uppercase())
                .help(format!("{}{}", dimension.filter_help, choices.unwrap_or_default()))
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for DimensionQuery {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self::read(|name| matches.get_one(name).cloned()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.extend(Self::from_arg_matches(matches)?.0);
        Ok(())
    }
}
