//! Classifies each user agent once.

use quick_cache::sync::Cache;

use crate::model::click::client::{Client, clip};

pub struct Clients(Cache<Box<[u8]>, Client>);

impl Default for Clients {
    fn default() -> Self {
        Self(Cache::new(8192))
    }
}

impl Clients {
    pub fn classify(&self, user_agent: &[u8]) -> Client {
        let user_agent = clip(user_agent);
        self.0.get(user_agent).unwrap_or_else(|| {
            let client = Client::classify(&String::from_utf8_lossy(user_agent));
            self.0.insert(user_agent.into(), client);
            client
        })
    }
}
