//! Single sign-on through OpenID Connect.

use std::sync::Arc;

use crate::{Result, config::Settings, mirror::Mirror, store::Store};

pub struct Sso;

impl Sso {
    pub fn new(_store: &Store, _mirror: &Arc<Mirror>, _settings: &Settings) -> Result<Self> {
        Ok(Self)
    }
}
