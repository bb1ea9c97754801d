//! `user`.

use std::io::{self, BufRead, IsTerminal, Read};

use clap::Subcommand;

use super::output::{self, Format};
use crate::{
    Error, Result,
    app::App,
    model::account::{Caller, Role},
};

#[derive(Debug, Subcommand)]
pub(super) enum User {
    /// Add a user; the password is asked for, or read from standard input
    Add {
        /// A user name or an email address
        name: String,
        /// admin, member or viewer [default: admin for the first user, then member]
        #[arg(long)]
        role: Option<Role>,
    },
    /// Set a user's password, which ends their logins
    Passwd { name: String },
    /// Print a link with which a user sets their password, once within a day
    ResetLink { name: String },
    /// Turn off the two-step login of a user who has lost their app and their recovery codes
    ResetTwoStep { name: String },
    /// Change a user's role
    Role {
        name: String,
        /// admin, member or viewer
        role: Role,
    },
    /// End a user's logins and stop their keys
    Disable { name: String },
    /// Let a user in again who is disabled, or whom the login provider refused
    Enable { name: String },
    /// Hand all of one user's links over to another
    Transfer {
        /// Whose links they are
        from: String,
        /// Who is to own them
        to: String,
    },
    /// List the users
    List(Format),
}

impl User {
    pub async fn run(self, app: &App) -> Result<()> {
        let (accounts, operator) = (&app.accounts, &Caller::operator());
        let id_of = async |name: &str| accounts.user_named(operator, name).await.map(|it| it.id);
        match self {
            Self::Add { name, role } => {
                let usual = if accounts.has_users().await? { Role::Member } else { Role::Admin };
                let user =
                    accounts.add_user(operator, &name, role.unwrap_or(usual), &password()?).await?;
                eprintln!("Added {} as {}.", user.name, user.role);
                Ok(())
            }
            Self::Passwd { name } => {
                accounts.reset_password(operator, id_of(&name).await?, &password()?).await
            }
            Self::ResetLink { name } => {
                let user = accounts.user_named(operator, &name).await?;
                output::line(accounts.reset_link(operator, &user).await?)
            }
            Self::ResetTwoStep { name } => {
                let user = accounts.user_named(operator, &name).await?;
                accounts.reset_two_step(operator, &user).await?;
                eprintln!("{} is logged out, and needs no code for the next login.", user.name);
                Ok(())
            }
            Self::Role { name, role } => {
                accounts.set_role(operator, id_of(&name).await?, role).await
            }
            Self::Disable { name } => {
                let id = id_of(&name).await?;
                accounts.set_disabled(operator, id, true).await?;
                if app.links.counts_by_owner(operator).await?.contains_key(&id) {
                    eprintln!(
                        "Their links go on working. `snowlink user transfer` hands them over."
                    );
                }
                Ok(())
            }
            Self::Enable { name } => {
                accounts.set_disabled(operator, id_of(&name).await?, false).await
            }
            Self::Transfer { from, to } => {
                let named = async |field, name: &str| {
                    accounts.user_named(operator, name).await.map_err(|it| it.at(field))
                };
                let (from, to) = (named("FROM", &from).await?, named("TO", &to).await?);
                let count = app.links.transfer(operator, &from, &to).await?;
                eprintln!("Links handed over from {} to {}: {count}.", from.name, to.name);
                Ok(())
            }
            Self::List(Format { json: true }) => output::json(&accounts.users(operator).await?),
            Self::List(_) => {
                output::table(accounts.users(operator).await?.into_iter().map(|user| {
                    [
                        user.name,
                        user.role.to_string(),
                        match (user.disabled, user.refused) {
                            (true, _) => "disabled",
                            (_, true) => "refused by the login provider",
                            _ if user.two_step => "two-step",
                            _ => "",
                        }
                        .into(),
                    ]
                }))
            }
        }
    }
}

/// Never a flag, which other users of the machine could read.
fn password() -> Result<String> {
    if !io::stdin().is_terminal() {
        // Far more than a password may be, so that a longer one is refused for its length.
        const MAX_BYTES: usize = 1 << 16;
        let mut line = Vec::new();
        io::stdin().lock().take(MAX_BYTES as u64).read_until(b'\n', &mut line)?;
        if line.len() == MAX_BYTES {
            // The cut may have fallen within a character.
            return Ok(String::from_utf8_lossy(&line).into());
        }
        return Ok(line.lines().next().transpose()?.unwrap_or_default());
    }
    let password = rpassword::prompt_password("Password: ")?;
    let same = password == rpassword::prompt_password("Again: ")?;
    same.then_some(password).ok_or_else(|| Error::operator("the two passwords differ"))
}
