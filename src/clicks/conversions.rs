//! Ties conversions to their clicks. A conversion is stored with only what its token says. Once its
//! click is found in the blocks, it is *credited*: it gets a copy of the click's values.

mod credit;
mod finding;
mod reading;
mod tokens;

pub use self::{reading::ClickValues, tokens::Tokens};
