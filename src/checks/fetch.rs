//! Fetches one target, gently and within bounds, and never from a private address.

use std::{sync::Arc, time::Duration};

use reqwest::{
    Response, StatusCode,
    header::{ACCEPT, CONTENT_TYPE, HeaderName, LOCATION, SET_COOKIE},
};
use tokio::{
    sync::Mutex,
    time::{Instant, sleep_until},
};
use url::Url;

use super::title::title_of;
use crate::{
    Error, Result,
    cache::Cache,
    model::target::is_web,
    outbound::guarded::{self, GuardedClient},
};

/// For each request, with its body.
const TIMEOUT: Duration = Duration::from_secs(10);

const MAX_REDIRECTS: usize = 8;

/// Some pages have hundreds of kilobytes of script before their title.
const MAX_PAGE_BYTES: usize = 1 << 20;

/// From one answer of a host to the next request to it.
const PAUSE: Duration = Duration::from_secs(1);

const HOSTS_REMEMBERED: usize = 4096;

pub(super) enum Answer {
    Found {
        title: Option<String>,
    },
    /// The page may well work for a person.
    Withheld(String),
    Failed(String),
}

enum Step {
    Done(Answer),
    Redirected { next: Url, sets_cookie: bool },
}

pub(super) struct Fetcher {
    cache: Arc<Cache>,
    client: GuardedClient,
    /// When each host may be asked again. Whoever asks it holds the lock.
    hosts: quick_cache::sync::Cache<String, Arc<Mutex<Instant>>>,
}

impl Fetcher {
    pub fn new(cache: &Arc<Cache>, allow_private: bool) -> Self {
        Self {
            cache: cache.clone(),
            client: GuardedClient::new(allow_private, TIMEOUT).without_idle_connections(),
            hosts: quick_cache::sync::Cache::new(HOSTS_REMEMBERED),
        }
    }

    pub async fn get(&self, target: &Url, wants_title: bool) -> Result<Answer> {
        let (mut url, mut wants_cookies) = (target.clone(), false);
        for _ in 0..=MAX_REDIRECTS {
            if let Some(cause) = self.reason_to_stay_away(&url) {
                return Ok(Answer::Withheld(cause));
            }
            let host = url.host_str().unwrap_or_default();
            let turn = self.hosts.get_or_insert_with(host, || {
                Ok::<_, Error>(Arc::new(Mutex::new(Instant::now())))
            })?;
            let mut free_at = turn.lock().await;
            sleep_until(*free_at).await;
            let step = self.request(&url, wants_title).await;
            *free_at = Instant::now() + PAUSE;
            match step? {
                Step::Done(answer) => return Ok(answer),
                Step::Redirected { next, sets_cookie } => {
                    url = next;
                    wants_cookies |= sets_cookie;
                }
            }
        }
        if wants_cookies {
            // Many sites send a visitor round until they bring the cookie back, as a browser does.
            return Ok(Answer::Withheld("it needs cookies".into()));
        }
        Ok(Answer::Failed(format!("more than {MAX_REDIRECTS} redirects")))
    }

    fn reason_to_stay_away(&self, url: &Url) -> Option<String> {
        let site = self.cache.site();
        if !is_web(url) {
            Some("it leads to an app".into())
        } else if site.blocks(url.as_str()) {
            Some("it leads to a blocked host".into())
        } else if site.address_of(url.as_str()).is_some() {
            // That would count as a click, and could use one up.
            Some("it leads back to this server".into())
        } else {
            self.client.vet_literal(url).err().map(|refusal| refusal.to_string())
        }
    }

    /// A GET, because many servers answer a HEAD wrongly. The body is read only for a title.
    async fn request(&self, url: &Url, wants_title: bool) -> Result<Step> {
        let request =
            self.client.get().await?.get(url.clone()).header(ACCEPT, "text/html, */*;q=0.8");
        let response = match request.send().await {
            Ok(response) => response,
            Err(error) => {
                let answer =
                    if guarded::is_refusal(&error) { Answer::Withheld } else { Answer::Failed };
                return Ok(Step::Done(answer(guarded::explain(error).to_string())));
            }
        };
        let (status, location) = (response.status(), header(&response, LOCATION));
        Ok(Step::Done(match status {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::TOO_MANY_REQUESTS => {
                Answer::Withheld(status.to_string())
            }
            // LinkedIn turns programs away with 999.
            _ if status.as_u16() >= 600 => Answer::Withheld(status.as_str().into()),
            _ if status.is_client_error() || status.is_server_error() => {
                Answer::Failed(status.to_string())
            }
            _ if status.is_redirection() && !location.is_empty() => match url.join(&location) {
                Ok(next) => {
                    let sets_cookie = response.headers().contains_key(SET_COOKIE);
                    return Ok(Step::Redirected { next, sets_cookie });
                }
                Err(cause) => Answer::Failed(format!("a redirect to no address: {cause}")),
            },
            StatusCode::OK if wants_title => Answer::Found { title: read_title(response).await? },
            _ => Answer::Found { title: None },
        }))
    }
}

fn header(response: &Response, name: HeaderName) -> String {
    response
        .headers()
        .get(name)
        .map(|it| String::from_utf8_lossy(it.as_bytes()).into())
        .unwrap_or_default()
}

/// A page that is cut off, or stalls, may have its title in what has come.
async fn read_title(mut response: Response) -> Result<Option<String>> {
    let media_type = header(&response, CONTENT_TYPE).to_ascii_lowercase();
    if !["text/html", "application/xhtml+xml"].iter().any(|html| media_type.starts_with(html)) {
        return Ok(None);
    }
    let mut page = Vec::new();
    while page.len() < MAX_PAGE_BYTES
        && let Ok(Some(chunk)) = response.chunk().await
    {
        page.extend_from_slice(&chunk[..chunk.len().min(MAX_PAGE_BYTES - page.len())]);
    }
    Ok(tokio::task::spawn_blocking(move || title_of(&page, &media_type)).await?)
}
