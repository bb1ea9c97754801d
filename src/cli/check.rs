//! `check`.

use clap::Args;

use super::output;
use crate::{Error, Result, app::App, checks::Finding, model::account::Caller};

#[derive(Debug, Args)]
pub(super) struct Check {
    /// Codes or short links
    #[arg(required = true, value_name = "LINK")]
    links: Vec<String>,
}

impl Check {
    pub async fn run(self, app: &App) -> Result<()> {
        let mut failures = 0;
        for typed in &self.links {
            let link = app.links.named(&Caller::operator(), None, typed).await;
            let link = link.map_err(|error| error.at(typed))?;
            let verdict = match app.checks.check(&link).await? {
                Finding::Working => "works".into(),
                Finding::Skipped => "skipped: it is guarded, anonymous, a template, not active, or leads to no web page".into(),
                Finding::Unknown(cause) => format!("cannot tell: {cause}"),
                Finding::Failed(cause) => {
                    failures += 1;
                    format!("fails: {cause}")
                }
            };
            output::line(format!("{}  {verdict}", link.code))?;
        }
        if failures == 0 {
            Ok(())
        } else {
            Err(Error::operator(format!("links that failed: {failures}")))
        }
    }
}
