//! The parts of a block. Each is one byte of [`VERSION`], and then one of these in postcard's encoding.
//!
//! | Part | Holds | Is read for |
//! |---|---|---|
//! | `counted` | [`Counted`] | everything |
//! | `visitors` | [`Wide`]: each click's visitor hash, or zero | open days |
//! | `times` | [`Times`] | open days, lists, and ranges that cut a quarter hour |
//! | `details` | [`PackedColumn`]s of [`AGENT`], [`PAGE`] and [`MARK`] | the clicks that a list shows |

use std::{num::NonZeroU32, ops::Range};

use serde::{Deserialize, Serialize};

use super::{
    numbers::{Codes, Wide},
    texts::PackedTexts,
};
use crate::{
    Error, Result,
    model::time::{DAY, MINUTE, Time},
};

/// Raise it when a type here, the sums or a spooled batch changes, and go on reading the old one.
const VERSION: u8 = 1;

/// Every time zone is a whole number of these from UTC.
pub const QUARTER: i64 = 15 * MINUTE;

/// Time is cut into spans of 16 UTC days, and no block reaches over the end of one. Longer spans would
/// name each link less often, but a range that starts within one has to read all of it.
const SPAN: i64 = 16 * DAY;
pub const QUARTERS_PER_SPAN: usize = (SPAN / QUARTER) as usize;

/// A dimension's number, or one of the four below. Numbers that this program does not know are kept.
pub type Field = u8;

/// [`BOT`], [`FIRST`], or empty for any other click.
pub const KIND: Field = 0;
pub const AGENT: Field = 1;
/// The referring page.
pub const PAGE: Field = 2;
/// The number by which a conversion finds its click, as a [`mark_text`].
pub const MARK: Field = 255;

pub const BOT: &str = "bot";
/// A visitor's first click on a link that UTC day. Only sealed blocks know.
pub const FIRST: &str = "first";

/// In place of the ID of a click that is past retention: it is counted, but no longer listed.
pub const NO_ID: i64 = -1;

#[derive(Serialize, Deserialize)]
pub struct Counted<'a> {
    /// See [`link_steps`]. The count is that of the link's clicks.
    pub links: Vec<(u64, u32)>,
    /// The earliest click's quarter hour, counted from the start of the span.
    pub first_quarter: u16,
    /// A power of two less one, and no less than any click's distance from `first_quarter`.
    pub quarter_mask: u16,
    /// How many quarter hours each click lies after the one before, under the mask.
    #[serde(borrow)]
    pub quarter_steps: Codes<'a>,
    pub columns: Vec<PackedColumn<'a>>,
}

/// A code for each click, which stands for a value in each of one or more fields. A field in which no
/// click has a value is in no column.
#[derive(Serialize, Deserialize)]
pub struct PackedColumn<'a> {
    #[serde(borrow)]
    pub codes: Codes<'a>,
    pub fields: Vec<PackedField<'a>>,
}

#[derive(Serialize, Deserialize)]
pub struct PackedField<'a> {
    pub field: Field,
    #[serde(borrow)]
    pub texts: PackedTexts<'a>,
    /// For each code, a position in `texts`.
    pub positions: Vec<u16>,
}

#[derive(Serialize, Deserialize)]
pub struct Times<'a> {
    /// Into the quarter hour.
    #[serde(borrow)]
    pub milliseconds: Wide<'a>,
    /// Above the head's `first_click`.
    pub ids: Wide<'a>,
}

pub fn mark_text(mark: NonZeroU32) -> String {
    format!("{mark:x}")
}

pub fn span_of(time: Time) -> Range<Time> {
    let start = time.plus(-time.0.rem_euclid(SPAN));
    start..start.plus(SPAN)
}

pub fn quarter_start(time: Time) -> Time {
    time.plus(-time.0.rem_euclid(QUARTER))
}

/// Rising link IDs with a count each, the IDs given as steps from the one before.
pub fn link_steps(links: impl IntoIterator<Item = (i64, u32)>) -> Vec<(u64, u32)> {
    let mut previous = 0;
    let mut step =
        |link: i64| link.wrapping_sub(std::mem::replace(&mut previous, link)).cast_unsigned();
    links.into_iter().map(|(link, count)| (step(link), count)).collect()
}

/// Undoes [`link_steps`].
pub fn link_ids(steps: Vec<(u64, u32)>) -> impl Iterator<Item = (i64, u32)> {
    let mut link = 0_i64;
    steps.into_iter().map(move |(step, count)| {
        link = link.wrapping_add_unsigned(step);
        (link, count)
    })
}

pub fn encode(part: &impl Serialize) -> Vec<u8> {
    postcard::to_extend(part, vec![VERSION]).expect("integers, texts and lists can be encoded")
}

pub fn decode<'a, Part: Deserialize<'a>>(bytes: &'a [u8]) -> Result<Part> {
    match bytes {
        [VERSION, part @ ..] => postcard::from_bytes(part).map_err(|_| damaged()),
        [version, ..] if *version > VERSION => Err(Error::internal(format!(
            "stored clicks have format {version}, and this program reads only up to {VERSION}"
        ))),
        _ => Err(damaged()),
    }
}

pub fn damaged() -> Error {
    Error::internal("a block of clicks is damaged")
}
