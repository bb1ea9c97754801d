//! Runs a request within the [budget](crate::admission), until the last of its answer has been sent.

use std::{
    net::IpAddr,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
};

use axum::{
    body::{Body, Bytes, HttpBody},
    http::Method,
    response::{IntoResponse, Response},
};
use hyper::body::{Frame, SizeHint};

use crate::{admission::Tab, app::App};

/// A connection copies what it is given into a buffer that never shrinks, so it gets little at a time.
const PIECE_BYTES: usize = 16 * 1024;

pub(super) async fn answer(
    app: &App,
    method: Method,
    address: IpAddr,
    work: impl Future<Output = Response>,
) -> Response {
    let tab = app.budget.open_tab(address);
    let response = tab.run(work).await;
    match response.body().size_hint().exact().map(|size| size as usize) {
        Some(..=PIECE_BYTES) => return response,
        // The answer to a change is sent in any case, because the change has been made.
        Some(size)
            if let Err(refusal) = tab.settle(size)
                && method.is_safe() =>
        {
            return refusal.into_response();
        }
        _ => {}
    }
    response.map(|body| Body::new(InPieces { body, rest: Bytes::new(), _tab: tab }))
}

struct InPieces {
    body: Body,
    /// What is left of the body's latest frame.
    rest: Bytes,
    _tab: Arc<Tab>,
}

impl HttpBody for InPieces {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        if self.rest.is_empty() {
            match ready!(Pin::new(&mut self.body).poll_frame(context)) {
                Some(Ok(frame)) => self.rest = frame.into_data().unwrap_or_default(),
                end => return Poll::Ready(end),
            }
        }
        let size = self.rest.len().min(PIECE_BYTES);
        Poll::Ready(Some(Ok(Frame::data(self.rest.split_to(size)))))
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint() + SizeHint::with_exact(self.rest.len() as u64)
    }
}
