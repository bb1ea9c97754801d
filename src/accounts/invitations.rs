//! One-time links that make a user. Sign-up is otherwise closed.

use super::{Accounts, MIN_PASSWORD_CHARS, token, users::parse_name};
use crate::{
    Error, Kind, Result,
    model::{
        account::{Caller, Role, Scope, User},
        text,
        time::{DAY, Time},
    },
    msg,
    store::{Invitation, NewInvitation},
};

const MAX_NOTE_CHARS: usize = 200;

impl Accounts {
    /// A link that makes the first administrator, if there is no user yet. It lasts a day.
    pub async fn setup_link(&self) -> Result<Option<String>> {
        if !self.password_login || self.store.has_users().await? {
            return Ok(None);
        }
        let new = NewInvitation { role: Role::Admin, note: None, invited_by: None, setup: true };
        self.issue(new).await.map(Some)
    }

    /// A link that makes one user with this role. It lasts a week. A blank note is none.
    pub async fn invite(&self, caller: &Caller, role: Role, note: &str) -> Result<String> {
        caller.require(Scope::Admin)?;
        self.require_password_login()?;
        let note = text::prose("note", note, MAX_NOTE_CHARS)?;
        let new =
            NewInvitation { role, note: note.as_deref(), invited_by: caller.user, setup: false };
        self.issue(new).await
    }

    async fn issue(&self, new: NewInvitation<'_>) -> Result<String> {
        let token = token::generate();
        let (page, life) = if new.setup { ("setup", DAY) } else { ("join", 7 * DAY) };
        self.store.add_invitation(&token::hash(&token), new, Time::now().plus(life)).await?;
        Ok(format!("{}/-/{page}/{token}", self.cache.site().base_url))
    }

    pub async fn open_invitations(&self, caller: &Caller) -> Result<Vec<Invitation>> {
        caller.require(Scope::Admin)?;
        self.store.open_invitations().await
    }

    pub async fn withdraw_invitation(&self, caller: &Caller, id: i64) -> Result<()> {
        caller.require(Scope::Admin)?;
        self.store.remove_invitation(id).await
    }

    pub async fn invitation(&self, token: &str) -> Result<Invitation> {
        self.require_password_login()?;
        self.store.invitation(&token::hash(token)).await?.ok_or_else(spent)
    }

    pub async fn accept_invitation(&self, token: &str, name: &str, password: &str) -> Result<User> {
        self.invitation(token).await?;
        let name = parse_name(name)?;
        let hash = self.passwords.hash(password, MIN_PASSWORD_CHARS).await?;
        self.store.accept_invitation(&token::hash(token), name, &hash).await?.ok_or_else(spent)
    }
}

pub(super) fn spent() -> Error {
    Error::new(Kind::Gone, msg!("invitation-spent"))
}
