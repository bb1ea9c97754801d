//! A statement and its arguments, not yet tied to an engine.

use crate::model::time::Time;

/// A bound value. Nulls have a type, because PostgreSQL needs one.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Arg {
    Bool(bool),
    Int(Option<i64>),
    Text(Option<String>),
    Blob(Option<Vec<u8>>),
}

macro_rules! into_arg {
    ($($type:ty => $variant:ident($convert:expr),)+) => {$(
        impl From<$type> for Arg {
            fn from(value: $type) -> Self {
                Self::$variant(Some($convert(value)))
            }
        }

        impl From<Option<$type>> for Arg {
            fn from(value: Option<$type>) -> Self {
                Self::$variant(value.map($convert))
            }
        }
    )+};
}

into_arg! {
    i64 => Int(i64::from),
    u32 => Int(i64::from),
    u16 => Int(i64::from),
    usize => Int(|count| count as i64),
    Time => Int(|time: Time| time.0),
    &str => Text(String::from),
    &String => Text(String::from),
    String => Text(String::from),
    &[u8] => Blob(Vec::from),
    Vec<u8> => Blob(Vec::from),
}

impl From<bool> for Arg {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

/// The marks by which [`Sql::in_codes`] is recognised, to be spelled otherwise for PostgreSQL.
pub(super) const BEFORE_CODES: &str = "IN /* codes */";
pub(super) const AFTER_CODES: &str = "/* end of codes */";

/// SQL text with a `?` for each argument. Only literals become text, so no input can.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Sql {
    pub(super) text: String,
    pub(super) args: Vec<Arg>,
}

/// Makes an [`Sql`]: `sql!("SELECT name FROM users WHERE id = ?", id)`.
macro_rules! sql {
    ($text:expr $(, $arg:expr)* $(,)?) => {
        $crate::store::sql::Sql::new($text, vec![$($arg.into()),*])
    };
}

/// Makes one row for [`Tx::insert`](super::engine::Tx::insert).
macro_rules! row {
    ($($arg:expr),+ $(,)?) => {
        [$($crate::store::sql::Arg::from($arg)),+]
    };
}

pub(super) use row;
pub(super) use sql;

impl Sql {
    pub fn new(text: &'static str, args: Vec<Arg>) -> Self {
        // SQLite would read a missing argument as NULL.
        debug_assert_eq!(text.matches('?').count(), args.len(), "arguments of {text}");
        Self { text: text.to_owned(), args }
    }

    /// Appends a space and more SQL.
    pub fn then(mut self, more: impl Into<Self>) -> Self {
        let more = more.into();
        self.text.push(' ');
        self.text.push_str(&more.text);
        self.args.extend(more.args);
        self
    }

    /// Appends a parenthesised list for `IN` or `NOT IN`. It may be empty, and hold up to 30,000 values.
    pub fn list<T: Into<Arg>>(mut self, values: impl IntoIterator<Item = T>) -> Self
    where
        Option<T>: Into<Arg>,
    {
        let mut values: Vec<Arg> = values.into_iter().map(Into::into).collect();
        let Some(last) = values.last().cloned() else {
            // `()` is no SQL, and nothing is ever `NOT IN (NULL)`. An empty query has the list's type.
            return self.then(sql!("(SELECT ? WHERE FALSE)", None::<T>));
        };
        // Repeating a value changes nothing, and leaves few distinct statements to prepare.
        values.resize(values.len().next_power_of_two().min(values.len().max(30_000)), last);
        self.text.push_str(" (?");
        self.text.push_str(&",?".repeat(values.len() - 1));
        self.text.push(')');
        self.args.extend(values);
        self
    }

    /// Appends `IN` and a list of codes, which are to be found one by one in an index after their domain.
    pub fn in_codes<T: Into<Arg>>(self, codes: impl IntoIterator<Item = T>) -> Self
    where
        Option<T>: Into<Arg>,
    {
        let mut codes = codes.into_iter().peekable();
        let Some(_) = codes.peek() else { return self.then("IN").list(codes) };
        self.then(BEFORE_CODES).list(codes).then(AFTER_CODES)
    }

    /// Appends the parts, with `separator` between them.
    pub fn joined<T: Into<Self>>(
        self,
        separator: &'static str,
        parts: impl IntoIterator<Item = T>,
    ) -> Self {
        let add = |all: Self, (at, part): (usize, T)| {
            all.then(if at == 0 { "" } else { separator }).then(part)
        };
        parts.into_iter().enumerate().fold(self, add)
    }

    /// Sets columns of the rows of `table` that have these IDs, in one statement. Each of `rows`, of
    /// which there is at least one, has an ID and then a value for each of `columns`.
    pub fn update<Row: IntoIterator<Item = Arg>>(
        table: &'static str,
        columns: &[&'static str],
        rows: impl IntoIterator<Item = Row>,
    ) -> Self {
        let row = |row: Row| {
            let values = row.into_iter().map(|arg| Self::new("?", vec![arg]));
            Self::from("(").joined(",", values).then(")")
        };
        let set = |&column: &&'static str| sql!(column).then("= fresh.").then(column);
        sql!("WITH fresh (fresh_id,")
            .joined(",", columns.iter().copied())
            .then(") AS (VALUES")
            .joined(",", rows.into_iter().map(row))
            .then(") UPDATE")
            .then(table)
            .then("SET")
            .joined(",", columns.iter().map(set))
            .then("FROM fresh WHERE id = fresh_id")
    }
}

impl From<&'static str> for Sql {
    fn from(text: &'static str) -> Self {
        Self::new(text, Vec::new())
    }
}

/// The numbers that `string_agg` has joined with spaces. Many come faster as one text than as rows.
pub(super) fn numbers_in(text: Option<&str>) -> impl Iterator<Item = i64> {
    text.unwrap_or_default().split(' ').flat_map(str::parse)
}
