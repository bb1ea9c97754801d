//! Moving data in and out.

use std::sync::Arc;

use crate::{id::Ids, links::Links, mirror::Mirror, store::Store};

pub struct Transfer;

impl Transfer {
    pub fn new(
        _store: &Store,
        _mirror: &Arc<Mirror>,
        _ids: &Arc<Ids>,
        _links: &Arc<Links>,
    ) -> Self {
        Self
    }
}
