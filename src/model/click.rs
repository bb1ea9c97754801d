//! What is known of a click.

pub mod campaign;
mod clicked_link;
pub mod client;
mod country;
pub mod dimension;
pub mod filter;
pub mod place;
pub mod referrer;
pub mod source;
mod spoken;
mod view;

pub use self::{
    clicked_link::ClickedLink,
    country::Country,
    spoken::Spoken,
    view::{ClickView, DimensionValues},
};
