//! Types that are made by parsing, and the rules that need no I/O.

pub mod account;
pub mod click;
pub mod colour;
pub mod conversion;
pub mod export;
pub mod json;
pub mod language;
pub mod link;
pub mod money;
pub mod named;
pub mod paging;
pub mod picture;
pub mod qr;
pub mod site;
pub mod slug;
pub mod snowflake;
pub mod target;
pub mod text;
pub mod time;
pub mod utm;
