//! The administrator's pages.

mod abuse;
mod appearance;
mod cluster;
mod domains;
mod files;
mod users;

use axum::{
    extract::Request,
    middleware::{self, Next},
    response::Response,
};

use super::{Page, PageRouter};
use crate::{
    http::{peer::Peer, setup_faults},
    model::time::{DAY, Time},
    msg,
};

pub(super) fn routes() -> PageRouter {
    let routes =
        users::routes().merge(domains::routes()).merge(abuse::routes()).merge(appearance::routes());
    routes
        .merge(files::routes())
        .merge(cluster::routes())
        .route_layer(middleware::from_fn(note_setup_faults))
}

async fn note_setup_faults(page: Page, peer: Peer, request: Request, next: Next) -> Response {
    if page.caller.is_admin() {
        setup_faults::note_administrator(&page.app, request.headers(), peer.socket);
    }
    next.run(request).await
}

impl Page {
    /// What is wrong with how this server is hosted.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = setup_faults::warnings(&self.app);
        let latest = self.app.backups.as_ref().and_then(|backups| backups.latest());
        if latest.is_some_and(|made_at| made_at.plus(2 * DAY) < Time::now()) {
            warnings.push(msg!("warning-old-backup"));
        }
        warnings.iter().map(|warning| self.say(warning)).collect()
    }
}
