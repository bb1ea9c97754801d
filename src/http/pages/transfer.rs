//! The pages for transfer.

use super::PageRouter;

pub(super) fn routes() -> PageRouter {
    PageRouter::new()
}
