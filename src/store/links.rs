//! Links, with their codes, tags and history.

mod browse;
mod creation;
mod edits;
mod filters;
mod lists;
mod lookup;
mod numbered;
pub(super) mod rows;
mod tags;
pub(super) mod targets;

pub use self::{
    browse::{LinkOrder, Refinement, TagSet},
    creation::{Insertion, NewLink},
    edits::Editor,
    lookup::{Candidate, Found},
    numbered::{Direction, Numbered, Window},
    tags::{TagCount, TagOrder},
    targets::target_hash,
};
