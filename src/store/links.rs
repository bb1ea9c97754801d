//! Links, with their codes, tags and history.

mod campaigns;
mod checks;
mod codes;
mod creation;
mod deletion;
mod diversions;
mod edits;
mod external_ids;
mod filters;
mod lists;
mod lookup;
mod loops;
mod moves;
mod neighbours;
mod numbered;
mod owners;
mod receipts;
mod reuse;
pub(super) mod rows;
mod search;
mod sizes;
mod spending;
mod tags;
pub(super) mod targets;
mod words;

pub use self::{
    checks::{CheckCandidate, HostQueue, PlannedCheck},
    codes::BareCode,
    creation::{Insertion, NewLink},
    edits::Editor,
    lists::Start,
    lookup::{Candidate, Found},
    neighbours::Neighbour,
    numbered::{Numbered, Window},
    receipts::EarlierRequest,
    reuse::Reuse,
    sizes::fitting,
    spending::Ticket,
    tags::{TagCount, TagOrder},
    targets::{target_hash, target_hash_for},
};
