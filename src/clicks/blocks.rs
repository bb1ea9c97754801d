//! The stored format. A block holds a bounded number of clicks, sorted by link, in columns. Its
//! dictionaries hold the texts themselves, so a block refers to nothing outside it.

mod columns;
mod format;
mod limits;
mod numbers;
mod pack;
mod table;
mod texts;
mod unpack;

pub use self::format::QUARTER;
pub(super) use self::{
    format::{
        AGENT, BOT, FIRST, Field, KIND, MARK, NO_ID, PAGE, QUARTERS_PER_SPAN, decode, encode,
        link_ids, link_steps, mark_text, quarter_start, span_of,
    },
    limits::Limits,
    table::{Row, Table},
    unpack::{Run, Unpacked},
};
