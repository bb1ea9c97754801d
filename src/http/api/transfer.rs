//! The calls for transfer.

use super::ApiRouter;

pub(super) fn routes() -> ApiRouter {
    ApiRouter::new()
}
