//! `inspect`.

use clap::Args;

use super::output::{self, Format};
use crate::{Result, app::App};

#[derive(Debug, Args)]
pub(super) struct Inspect {
    /// A code, a short link or a decimal ID
    code_or_id: String,
    #[command(flatten)]
    format: Format,
}

impl Inspect {
    pub async fn run(self, app: &App) -> Result<()> {
        let (domain, code) = app.cache.site().locate(&self.code_or_id);
        let inspection = app.ids.inspect(&domain, &code).await?;
        if self.format.json {
            return output::json(&inspection);
        }
        output::table(inspection.fields().into_iter().map(|(name, value)| [name.into(), value]))
    }
}
