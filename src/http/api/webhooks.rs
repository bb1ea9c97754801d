//! The calls for webhooks.

use super::ApiRouter;

pub(super) fn routes() -> ApiRouter {
    ApiRouter::new()
}
