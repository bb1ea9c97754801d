//! The administrator's pages.

mod abuse;
mod cluster;
mod domains;
mod users;

use super::PageRouter;

pub(super) fn routes() -> PageRouter {
    users::routes().merge(domains::routes()).merge(abuse::routes()).merge(cluster::routes())
}
