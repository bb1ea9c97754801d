//! UTM presets, which everybody who makes links may use and every member may change.

use super::Administration;
use crate::{
    Error, Kind, Result,
    model::{
        account::{Caller, Scope},
        text,
        utm::{Utm, UtmPreset},
    },
    msg,
};

const MAX_PRESETS: usize = 200;
const MAX_NAME_CHARS: usize = 100;

impl Administration {
    pub async fn utm_presets(&self, caller: &Caller) -> Result<Vec<UtmPreset>> {
        caller.require(Scope::Read)?;
        self.store.utm_presets().await
    }

    /// The preset with this name, in any letter case.
    pub async fn utm_preset(&self, caller: &Caller, name: &str) -> Result<UtmPreset> {
        let found = self.utm_presets(caller).await?.into_iter().find(|it| is_named(it, name));
        found.ok_or_else(|| Error::not_found(msg!("utm-preset-unknown")))
    }

    /// Adds a preset, and refuses a name that is taken.
    pub async fn add_utm_preset(
        &self,
        caller: &Caller,
        name: &str,
        values: &Utm,
    ) -> Result<UtmPreset> {
        caller.require(Scope::Write)?;
        if self.store.utm_presets().await?.iter().any(|it| is_named(it, name)) {
            return Err(Error::new(Kind::Conflict, msg!("utm-preset-exists")).at("name"));
        }
        self.save_utm_preset(caller, name, values).await
    }

    /// Adds a preset or replaces its values.
    pub async fn save_utm_preset(
        &self,
        caller: &Caller,
        name: &str,
        values: &Utm,
    ) -> Result<UtmPreset> {
        caller.require(Scope::Write)?;
        let name = text::line("name", name, MAX_NAME_CHARS)?;
        let preset = UtmPreset { name: name.into(), values: values.checked()? };
        let others = self.store.utm_presets().await?.into_iter().filter(|it| !is_named(it, name));
        if others.count() >= MAX_PRESETS {
            return Err(Error::new(Kind::Conflict, msg!("utm-preset-limit", max = MAX_PRESETS)));
        }
        self.store.save_utm_preset(&preset).await.map(|()| preset)
    }

    pub async fn remove_utm_preset(&self, caller: &Caller, name: &str) -> Result<()> {
        caller.require(Scope::Write)?;
        self.store.remove_utm_preset(&self.utm_preset(caller, name).await?.name).await
    }
}

fn is_named(preset: &UtmPreset, name: &str) -> bool {
    text::fold(&preset.name) == text::fold(name.trim())
}
