//! The index of words, which tells a search what parts of the table it can skip.
//!
//! Links are cut by ID into *sections*, and each of those into *runs*. A run has a Bloom filter of
//! every four bytes in a row in its links' texts. The filters of a section are stored crosswise: a row
//! of `word_marks` holds the same byte of each, so a search reads a few short rows of each section.
//!
//! The engines' own trigram indexes keep an entry for each link, which adds a quarter or more to a create.

mod finding;
mod indexing;

/// The sizes, like [`marks`], are part of the stored format.
const RUNS_PER_SECTION: usize = 512;
const ROWS_PER_SECTION: usize = 2048;

/// A section has this many links when it is made. Fewer are quick to read without an index.
const LINKS_PER_SECTION: usize = 32 * RUNS_PER_SECTION;

/// How many sections there are, and the last ID in them. It has no row before the first.
const INDEXED_SO_FAR: &str =
    "SELECT number + 1, last_id FROM word_sections ORDER BY number DESC LIMIT 1";

/// What four bytes of text leave in a run's filter.
#[derive(Clone, Copy)]
struct Mark {
    row: usize,
    bits: u8,
}

/// Like `LIKE`, it ignores the case of ASCII letters. A text of under four bytes has none.
fn marks(text: &str) -> impl ExactSizeIterator<Item = Mark> {
    text.as_bytes().array_windows().map(|bytes: &[u8; 4]| {
        let number = u32::from_le_bytes(bytes.map(|byte| byte.to_ascii_lowercase()));
        let hash = u64::from(number).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let bit = |shift: u32| 1 << (hash >> shift & 7);
        Mark { row: (hash >> 53) as usize, bits: bit(50) | bit(47) }
    })
}
