//! What the caller says that columns hold, where their names do not.

use super::{
    excerpts::excerpt,
    sources::{Field, plain},
};
use crate::{Error, Result, model::link::options::OPTIONS, msg};

/// What a column is read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Field(Field),
    /// By its position in [`OPTIONS`].
    Option(usize),
    Ignored,
}

impl Role {
    pub fn all() -> impl Iterator<Item = Self> {
        let fields = Field::all().map(Self::Field);
        [Self::Ignored].into_iter().chain(fields).chain((0..OPTIONS.len()).map(Self::Option))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Field(field) => field.name(),
            Self::Option(at) => OPTIONS[at].name,
            Self::Ignored => "ignore",
        }
    }
}

/// Each choice names a column, or says with an empty name that no column has the role.
#[derive(Clone, Debug, Default)]
pub(super) struct Mapping(Vec<(Role, String)>);

impl Mapping {
    /// Reads choices such as `code=Slashtag`.
    pub fn parse(choices: &[String]) -> Result<Self> {
        let mut mapping = Self::default();
        for choice in choices {
            let read = choice.split_once('=').and_then(|(role, column)| {
                Some((Role::all().find(|it| plain(it.name()) == plain(role))?, column.trim()))
            });
            let Some((role, column)) = read else {
                let roles = Vec::from_iter(Role::all().map(Role::name)).join(", ");
                let message = msg!("import-role-unknown", value = excerpt(choice), roles = roles);
                return Err(Error::invalid("column", message));
            };
            if role != Role::Ignored && mapping.settles(role) {
                return Err(Error::invalid(
                    "column",
                    msg!("import-role-twice", role = role.name()),
                ));
            }
            mapping.0.push((role, column.into()));
        }
        Ok(mapping)
    }

    pub fn settles(&self, role: Role) -> bool {
        self.0.iter().any(|choice| choice.0 == role)
    }

    /// The columns that are named, each with its role and with where it is among `names`.
    pub fn choices<'a>(
        &'a self,
        names: &'a [String],
    ) -> impl Iterator<Item = (Role, &'a str, Option<usize>)> {
        let named = self.0.iter().filter(|(_, column)| !column.is_empty());
        named.map(|(role, column)| (*role, &**column, position(column, names)))
    }
}

/// A column is given by its name, or as `#2` by its number.
fn position(column: &str, names: &[String]) -> Option<usize> {
    let by_number = || column.strip_prefix('#')?.parse::<usize>().ok()?.checked_sub(1);
    let loosely = || {
        let wanted = Some(plain(column)).filter(|it| !it.is_empty())?;
        names.iter().position(|name| plain(name) == wanted)
    };
    let position = names.iter().position(|name| name == column).or_else(by_number).or_else(loosely);
    position.filter(|&at| at < names.len())
}
