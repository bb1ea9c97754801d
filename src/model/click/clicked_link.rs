//! What a single click says of its link.

use serde::Serialize;

use crate::model::link::metadata::Metadata;

/// The link as it is now, not as it was at the click.
#[derive(Clone, Debug, Serialize)]
pub struct ClickedLink {
    pub code: String,
    /// `None` for the default domain.
    pub domain: Option<String>,
    pub external_id: Option<String>,
    pub metadata: Option<Metadata>,
}

impl ClickedLink {
    /// The bytes of what a program keeps with the link, which may far outweigh the click.
    pub fn kept_bytes(&self) -> usize {
        self.external_id.as_ref().map_or(0, String::len)
            + self.metadata.as_ref().map_or(0, |metadata| metadata.as_str().len())
    }
}
