//! `import`, `export`, `backup` and `copy`.

use crate::{Result, app::App};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {}

impl Command {
    pub async fn run(self, _app: &App) -> Result<()> {
        match self {}
    }
}
