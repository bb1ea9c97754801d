//! YOURLS's API: one address, whose parameters say who is asking, for what, and in which format.

mod actions;
mod answer;

use std::{collections::HashMap, sync::Arc};

use axum::{
    Router,
    extract::{FromRequest, Multipart, Request, State},
    http::header,
    response::Response,
    routing::get,
};

use self::answer::{Answer, Format};
use crate::{
    Error, Kind, Result, admission,
    app::App,
    http::{
        extract::{form_fields, read_body},
        peer::{self, Peer},
    },
    model::account::Caller,
    msg,
};

/// Room for the longest target with every byte percent-encoded.
const MAX_FORM_BYTES: usize = 256 * 1024;

pub(super) fn router() -> Router<Arc<App>> {
    Router::new().route("/yourls-api.php", get(call).post(call))
}

async fn call(State(app): State<Arc<App>>, peer: Peer, request: Request) -> Response {
    let mut parameters = Parameters::default();
    let read = parameters.read(request).await;
    let format = match Format::asked_by(&parameters) {
        Ok(format) => format,
        Err(error) => return Format::Json.render(Answer::refusal(error)),
    };
    let answer = async {
        read?;
        let caller = authenticate(&app, peer, &parameters).await?;
        admission::admit(&caller).await?;
        actions::run(&app, &caller, &parameters).await
    };
    format.render(answer.await.unwrap_or_else(Answer::refusal))
}

/// Cookies count for nothing here, so another site cannot borrow a login.
async fn authenticate(app: &App, peer: Peer, parameters: &Parameters) -> Result<Arc<Caller>> {
    let refused = |message| Err(Error::new(Kind::Unauthenticated, message));
    match ["signature", "timestamp", "username"].map(|name| parameters.get(name)) {
        [Some(key), None, _] => app.accounts.authenticate_key(key.trim()).await,
        [_, _, Some(name)] => {
            let password = parameters.get("password").unwrap_or_default();
            app.accounts.authenticate_password(name, password, peer.address).await.map(Arc::new)
        }
        [Some(_), Some(_), None] => refused(msg!("compat-timed-signature")),
        // Being on this machine is not enough: any page can make a browser send a GET, with no
        // `Origin` to tell.
        _ if app.settings.public == Some(true) => Ok(Arc::new(peer.anonymous())),
        _ => refused(msg!("compat-credentials-missing")),
    }
}

/// The query string and the form together. As in PHP, the last value of a name wins.
#[derive(Default)]
struct Parameters(HashMap<String, String>);

impl Parameters {
    /// An empty value counts as left out.
    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    async fn read(&mut self, request: Request) -> Result<()> {
        let (parts, body) = request.into_parts();
        self.0.extend(form_fields(parts.uri.query().unwrap_or_default().as_bytes())?);
        let body = read_body(&parts.headers, body, MAX_FORM_BYTES).await?;
        if !peer::text(&parts.headers, header::CONTENT_TYPE).starts_with("multipart/") {
            self.0.extend(form_fields(&body)?);
            return Ok(());
        }
        let form = Multipart::from_request(Request::from_parts(parts, body.into()), &()).await;
        let mut form = form.map_err(|_| Error::unreadable_body())?;
        while let Some(field) = form.next_field().await.map_err(|_| Error::unreadable_body())? {
            let name = field.name().unwrap_or_default().to_owned();
            self.0.insert(name, field.text().await.map_err(|_| Error::unreadable_body())?);
        }
        Ok(())
    }
}
