//! The pages for webhooks.

use super::PageRouter;

pub(super) fn routes() -> PageRouter {
    PageRouter::new()
}
