//! A link's options: the fields that nothing is searched by, which share one JSON column.
//!
//! Each is declared once, in [`with_options`]. The API, its document, history, export, import and the
//! command line follow from that; only the form needs more.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use utoipa::ToSchema;

use super::{
    card::Card,
    rule::{Rule, Split},
};

/// Hands the options, each with its meaning, type and default, to a macro that declares something.
macro_rules! with_options {
    ($declare:ident) => {
        $declare! {
            /// Where visitors go once the link has expired or is used up, or if a template gets no segment.
            fallback_url: Option<String> = None,
            /// Add the visitor's query string to the target, replacing values of the same name.
            forward_query: bool = false,
            /// Add what follows `/{code}/` to the target's path.
            forward_path: bool = false,
            /// Let `{1}` to `{9}` and `{path}` in a target take the segments after `/{code}/`.
            template: bool = false,
            /// Send `X-Robots-Tag: noindex`, which keeps the short link out of search engines.
            noindex: bool = false,
            /// 301, 302 (the default), 307 or 308.
            redirect_status: u16 = 302,
            /// Up to 100 rules; the first match wins.
            rules: Vec<Rule> = Vec::new(),
            /// Two to twenty targets that share the visitors whom no rule matched.
            splits: Vec<Split> = Vec::new(),
            /// Show everybody a button first, so that mail scanners use up no click.
            confirm: bool = false,
            /// Add `snl_click=TOKEN` to a person's redirect, for the site to report conversions with.
            track_conversions: bool = false,
            /// What chat and social apps show for the link: a `title`, a `description` and an `image`.
            card: Option<Card> = None,
        }
    };
}

pub(super) use with_options;

/// What the interfaces that treat all options alike know of one.
#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    pub name: &'static str,
    pub meaning: &'static str,
    /// Whether it is only on or off.
    pub is_switch: bool,
    /// What stands for its value in a command's help.
    pub value_name: &'static str,
}

macro_rules! declare_options {
    ($(#[doc = $meaning:tt] $name:ident: $type:ty = $default:expr,)+) => {
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
        #[serde(default)]
        #[schema(as = Routing)]
        pub struct Options {
            $(#[doc = $meaning] pub $name: $type,)+
        }

        impl Default for Options {
            fn default() -> Self {
                Self { $($name: $default,)+ }
            }
        }

        pub const OPTIONS: &[Declaration] = &[$(Declaration {
            name: stringify!($name),
            meaning: $meaning.trim_ascii(),
            is_switch: <$type>::IS_SWITCH,
            value_name: <$type>::VALUE_NAME,
        },)+];

        impl Options {
            /// Each option's value as text, in the order of [`OPTIONS`].
            pub fn texts(&self) -> [String; OPTIONS.len()] {
                [$(self.$name.to_text(),)+]
            }
        }
    };
}

with_options!(declare_options);

/// A type that an option can have. As text, in a spreadsheet's cell or a flag, it is JSON unless its
/// implementation says otherwise.
pub(super) trait OptionValue: Serialize + DeserializeOwned {
    const IS_SWITCH: bool = false;
    const VALUE_NAME: &str = "JSON";

    /// What a null makes of it, if it can be empty.
    fn empty() -> Option<Self> {
        None
    }

    fn to_text(&self) -> String {
        serde_json::json!(self).to_string()
    }

    fn from_text(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }
}

impl OptionValue for bool {
    const IS_SWITCH: bool = true;
}

impl OptionValue for u16 {
    const VALUE_NAME: &str = "NUMBER";
}

impl OptionValue for Option<String> {
    const VALUE_NAME: &str = "TEXT";

    fn empty() -> Option<Self> {
        Some(None)
    }

    fn to_text(&self) -> String {
        self.clone().unwrap_or_default()
    }

    fn from_text(text: &str) -> serde_json::Result<Self> {
        Ok(Some(text.into()))
    }
}

impl<T: Serialize + DeserializeOwned> OptionValue for Vec<T> {
    fn empty() -> Option<Self> {
        Some(Self::new())
    }

    fn to_text(&self) -> String {
        if self.is_empty() { String::new() } else { serde_json::json!(self).to_string() }
    }
}
