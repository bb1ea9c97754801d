//! A statement and its arguments, not yet tied to an engine.

use crate::model::time::Time;

/// A bound value. Nulls have a type, because PostgreSQL needs one.
#[derive(Clone, Debug)]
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

/// SQL text with a `?` for each argument. Only literals become text, so no input can.
#[derive(Clone, Debug, Default)]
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

    /// Appends a parenthesised list for `IN`. It may be empty, and hold up to 30,000 values.
    pub fn list<T: Into<Arg>>(mut self, values: impl IntoIterator<Item = T>) -> Self {
        let mut values: Vec<Arg> = values.into_iter().map(Into::into).collect();
        let Some(last) = values.last().cloned() else { return self.then("(NULL)") };
        // Repeating a value changes nothing, and leaves few distinct statements to prepare.
        values.resize(values.len().next_power_of_two().min(values.len().max(30_000)), last);
        self.text.push_str(" (?");
        self.text.push_str(&",?".repeat(values.len() - 1));
        self.text.push(')');
        self.args.extend(values);
        self
    }
}

impl From<&'static str> for Sql {
    fn from(text: &'static str) -> Self {
        Self::new(text, Vec::new())
    }
}
