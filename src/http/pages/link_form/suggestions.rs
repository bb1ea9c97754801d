//! What the forms for a link offer as the user types.

use super::Page;
use crate::{
    Result,
    model::{
        account::Scope,
        utm::{Utm, UtmPreset},
    },
};

const VALUES_PER_FIELD: usize = 30;

#[derive(Default)]
pub struct Suggestions {
    pub tags: Vec<String>,
    pub presets: Vec<UtmPreset>,
    campaigns: Vec<Utm>,
}

impl Suggestions {
    /// A visitor without a login gets none.
    pub async fn load(page: &Page) -> Result<Self> {
        let (app, caller) = (&page.app, &page.caller);
        if !caller.may(Scope::Read) {
            return Ok(Self::default());
        }
        let tags = app.links.tags(caller).await?;
        if !page.may_create() {
            return Ok(Self { tags, ..Self::default() });
        }
        let presets = app.site.utm_presets(caller).await?;
        Ok(Self { tags, presets, campaigns: app.links.recent_campaigns(caller).await? })
    }

    /// The values that a UTM parameter had lately, newest first, and then those of the presets.
    pub fn values_of(&self, name: &str) -> Vec<&str> {
        let all = self.campaigns.iter().chain(self.presets.iter().map(|preset| &preset.values));
        let mut values = Vec::new();
        for value in all.filter_map(|utm| utm.get(name)) {
            if values.len() < VALUES_PER_FIELD && !values.contains(&value) {
                values.push(value);
            }
        }
        values
    }
}
