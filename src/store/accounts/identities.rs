//! The users whom an OpenID Connect provider vouches for.

use super::{
    sessions::end_logins,
    users::{insert_user, users_where},
};
use crate::{
    Error, Kind, Result,
    model::{
        account::{Role, User, UserId},
        text::fold,
        time::Time,
    },
    msg,
    store::{Change, Counter, Store, changes::publish, engine::Tx, sql::sql},
};

/// Who somebody is at a provider, and how and when to ask about them again.
#[derive(Clone, sqlx::FromRow)]
pub struct Identity {
    pub issuer: String,
    pub subject: String,
    pub refresh_token: Option<String>,
    pub check_at: Option<Time>,
}

/// What the provider's word means for a user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Admitted,
    /// Their logins end, so that they have to sign on again.
    Unknown,
    /// Their logins end, and their keys and password stop until they are admitted again.
    Refused,
}

impl Store {
    /// The user with this identity, who is added if new. `role` gives the role to have from the
    /// present one. A new user is called `name`, with a suffix if that is taken.
    pub async fn sign_on(
        &self,
        identity: &Identity,
        name: &str,
        role: impl Fn(Option<Role>) -> Role,
    ) -> Result<User> {
        let mut tx = self.writer.begin().await?;
        let user = match find(&mut tx, identity).await? {
            Some(user) => user,
            None => {
                let name = free_name(&mut tx, name).await?;
                insert_user(&mut tx, &name, role(None), None).await?
            }
        };
        let role = role(Some(user.role));
        let user = record(&mut tx, identity, user, role, Standing::Admitted).await?;
        tx.commit().await.map(|()| user)
    }

    /// Makes an identity lead to a user who exists. Only a disabled user can lose it to them.
    pub async fn connect_identity(&self, identity: &Identity, user: &User) -> Result<()> {
        let conflict = |message| Err(Error::new(Kind::Conflict, message));
        let mut tx = self.writer.begin().await?;
        let holder = find(&mut tx, identity).await?;
        if let Some(other) = holder.filter(|it| it.id != user.id && !it.disabled) {
            return conflict(msg!("sso-taken", name = other.name));
        }
        let others = "SELECT EXISTS (SELECT 1 FROM identities
                      WHERE user_id = ? AND issuer = ? AND subject <> ?)";
        if sql!(others, user.id, &identity.issuer, &identity.subject).scalar(&mut tx).await? {
            return conflict(msg!("sso-connected-already"));
        }
        save(&mut tx, identity, user.id).await?;
        tx.commit().await
    }

    pub async fn has_identity(&self, issuer: &str, user: UserId) -> Result<bool> {
        let select = "SELECT EXISTS (SELECT 1 FROM identities WHERE issuer = ? AND user_id = ?)";
        sql!(select, issuer, user).scalar(&self.reader).await
    }

    pub async fn users_with_identity(&self, issuer: &str) -> Result<Vec<UserId>> {
        sql!("SELECT user_id FROM identities WHERE issuer = ?", issuer).column(&self.reader).await
    }

    /// An identity that is due for a check, which is put off until `retry_at` so that no other
    /// node takes it meanwhile.
    pub async fn claim_identity(&self, issuer: &str, retry_at: Time) -> Result<Option<Identity>> {
        let due = || sql!("issuer = ? AND check_at <= ?", issuer, Time::now());
        sql!("UPDATE identities SET check_at = ? WHERE", retry_at)
            .then(due())
            .then("AND subject = (SELECT subject FROM identities WHERE")
            .then(due())
            .then("ORDER BY check_at LIMIT 1) RETURNING issuer, subject, refresh_token, check_at")
            .optional(&self.writer)
            .await
    }

    /// Stores the new refresh token of a claimed identity, unless its person has signed on since.
    pub async fn keep_refresh_token(&self, claimed: &Identity) -> Result<()> {
        let Identity { issuer, subject, refresh_token, check_at } = claimed;
        sql!("UPDATE identities SET refresh_token = ?", refresh_token.as_deref())
            .then(sql!(
                "WHERE issuer = ? AND subject = ? AND check_at = ?",
                issuer,
                subject,
                *check_at
            ))
            .run(&self.writer)
            .await
            .map(drop)
    }

    /// Applies the provider's word to the user with this identity, if there is one. With
    /// `claimed_until`, nothing happens if they have signed on since the identity was claimed.
    pub async fn set_standing(
        &self,
        identity: &Identity,
        claimed_until: Option<Time>,
        standing: Standing,
        role: impl Fn(Role) -> Role,
    ) -> Result<()> {
        let mut tx = self.writer.begin().await?;
        let Some(user) = find(&mut tx, identity).await? else { return Ok(()) };
        let select = "SELECT check_at FROM identities WHERE issuer = ? AND subject = ?";
        let check_at = sql!(select, &identity.issuer, &identity.subject).scalar(&mut tx).await?;
        if claimed_until.is_some() && claimed_until != check_at {
            return Ok(());
        }
        let role = role(user.role);
        record(&mut tx, identity, user, role, standing).await?;
        tx.commit().await
    }
}

/// Also keeps others from changing users, or adding this one, until `tx` ends.
async fn find(tx: &mut Tx, identity: &Identity) -> Result<Option<User>> {
    Counter::Changes.lock(tx).await?;
    let has_identity = "id = (SELECT user_id FROM identities WHERE issuer = ? AND subject = ?)";
    users_where(sql!(has_identity, &identity.issuer, &identity.subject)).optional(tx).await
}

async fn save(tx: &mut Tx, identity: &Identity, user: UserId) -> Result<()> {
    let Identity { issuer, subject, refresh_token, check_at } = identity;
    let upsert = "INSERT INTO identities (issuer, subject, user_id, refresh_token, check_at)
                  VALUES (?, ?, ?, ?, ?) ON CONFLICT (issuer, subject)
                  DO UPDATE SET user_id = excluded.user_id, check_at = excluded.check_at,
                                refresh_token = excluded.refresh_token";
    sql!(upsert, issuer, subject, user, refresh_token.as_deref(), *check_at).run(tx).await.map(drop)
}

/// Unlike [`Store::change_user`], this may demote the last administrator: the provider decides.
async fn record(
    tx: &mut Tx,
    identity: &Identity,
    user: User,
    role: Role,
    standing: Standing,
) -> Result<User> {
    save(tx, identity, user.id).await?;
    if standing != Standing::Admitted {
        end_logins(tx, user.id).await?;
    }
    let refused = standing == Standing::Refused || (standing == Standing::Unknown && user.refused);
    if (role, refused) != (user.role, user.refused) {
        publish(tx, &Change::Access).await?;
        let update = "UPDATE users SET role = ?, refused = ? WHERE id = ?";
        sql!(update, role.name(), refused, user.id).run(tx).await?;
    }
    Ok(User { role, refused, ..user })
}

async fn free_name(tx: &mut Tx, wanted: &str) -> Result<String> {
    const TAKEN: &str = "SELECT EXISTS (SELECT 1 FROM users WHERE folded = ?)";
    Counter::Users.lock(tx).await?;
    let mut name = wanted.to_owned();
    while sql!(TAKEN, fold(&name)).scalar(&mut *tx).await? {
        name = format!("{wanted}-{}", rand::random_range(100_000..1_000_000));
    }
    Ok(name)
}
