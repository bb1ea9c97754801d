//! `share`.

use clap::Subcommand;

use super::{
    arguments::local_time,
    output::{self, Format},
};
use crate::{
    Result,
    app::App,
    model::{account::Caller, time::Time},
    statistics::{NewShare, ShareView},
};

#[derive(Debug, Subcommand)]
pub(super) enum Share {
    /// Make a report that needs no login, and print its address
    Create {
        /// The code or short link to report on
        #[arg(required_unless_present = "tag", conflicts_with = "tag")]
        code: Option<String>,
        /// Report on the links with this tag that are shared or have no owner, later ones too
        #[arg(long)]
        tag: Option<String>,
        /// The link's domain, or the only domain of the tag's links that counts
        #[arg(long)]
        domain: Option<String>,
        /// When the report stops working [default: never]
        #[arg(long, value_name = "TIME", value_parser = local_time)]
        expires_at: Option<Time>,
        /// The time zone that its days are cut in [default: UTC]
        #[arg(long)]
        tz: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// List everybody's reports
    List(Format),
    /// Stop a report at once
    End {
        /// Its ID, as `share list` shows it
        id: i64,
    },
}

impl Share {
    pub async fn run(self, app: &App) -> Result<()> {
        let (statistics, operator) = (&app.statistics, &Caller::operator());
        match self {
            Self::Create { code, tag, domain, expires_at, tz, format } => {
                let share = statistics
                    .share(operator, NewShare { code, tag, domain, expires_at, tz })
                    .await?;
                if format.json { output::json(&share) } else { output::line(share.url) }
            }
            Self::List(Format { json: true }) => output::json(&statistics.shares(operator).await?),
            Self::List(_) => {
                let heading = ["ID", "CODE", "TAG", "MADE BY", "EXPIRES", "URL"].map(String::from);
                let shares = statistics.shares(operator).await?;
                output::table([heading].into_iter().chain(shares.into_iter().map(row)))
            }
            Self::End { id } => statistics.end_share(operator, id).await,
        }
    }
}

fn row(share: ShareView) -> [String; 6] {
    let [code, tag] = [share.code, share.tag].map(|name| name.unwrap_or("-".into()));
    let expires = share.expires_at.map_or("never".into(), |time| time.to_string());
    [share.id.to_string(), code, tag, share.created_by, expires, share.url]
}
