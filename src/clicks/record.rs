//! The way of a click into the database: a redirect leaves it in a buffer, which a writer stores.

mod append;
mod batches;
pub(super) mod clients;
pub(super) mod forwarded;
mod history;
mod inputs;
pub(super) mod lagging;
mod places;
mod spool;
pub(super) mod state;
pub(super) mod visits;
mod writer;

pub use self::{
    history::PastClick,
    visits::{Visit, Visits},
};
