//! The pages for sso.

use super::PageRouter;

pub(super) fn routes() -> PageRouter {
    PageRouter::new()
}
