//! What is known of a click.

pub mod client;
mod country;
pub mod dimension;
pub mod filter;
pub mod referrer;
mod view;

pub use self::{
    country::Country,
    view::{ClickView, DimensionValues},
};
