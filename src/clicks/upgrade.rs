//! Converts the clicks that version 0.1 stored, in the background and in short steps.
//!
//! That version kept each click twice. A rollup has what is counted, for good; a row has the ID, the
//! user agent and the referring page, until retention. Both are first turned into unpaired blocks.
//! Putting those in order brings a click's halves together, and then they are joined.

mod halves;
mod pairing;
mod steps;
