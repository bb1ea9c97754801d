//! Types that are made by parsing, and the rules that need no I/O.

pub mod account;
pub mod base_url;
pub mod click;
pub mod client;
pub mod language;
pub mod link;
pub mod link_fields;
pub mod link_query;
pub mod named;
pub mod routing;
pub mod rule;
pub mod site;
pub mod slug;
pub mod snowflake;
pub mod target;
pub mod text;
pub mod time;
