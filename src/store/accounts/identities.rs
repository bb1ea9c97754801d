//! The users whom an OpenID Connect provider vouches for.

use super::users::insert_user;
use crate::{
    Result,
    model::{
        account::{Role, User},
        text::fold,
    },
    store::{Change, Counter, Store, changes::publish, engine::Tx, sql::sql},
};

impl Store {
    /// The user with this identity, who is added if new. `role` gives the role to have from the
    /// present one. A new user is called `name`, with a suffix if that is taken.
    pub async fn sign_on(
        &self,
        issuer: &str,
        subject: &str,
        name: &str,
        role: impl Fn(Option<Role>) -> Role,
    ) -> Result<User> {
        let mut tx = self.writer.begin().await?;
        let user = match find(&mut tx, issuer, subject).await? {
            Some(user) => {
                let role = role(Some(user.role));
                set_role(&mut tx, user, role).await?
            }
            None => {
                let name = free_name(&mut tx, name).await?;
                let user = insert_user(&mut tx, &name, role(None), None).await?;
                let insert = "INSERT INTO identities VALUES (?, ?, ?)";
                sql!(insert, issuer, subject, user.id).run(&mut tx).await?;
                user
            }
        };
        tx.commit().await.map(|()| user)
    }

    /// Ends the logins of the user with this identity, if there is one, and sets their role.
    pub async fn sign_off(
        &self,
        issuer: &str,
        subject: &str,
        role: impl Fn(Option<Role>) -> Role,
    ) -> Result<()> {
        let mut tx = self.writer.begin().await?;
        let Some(user) = find(&mut tx, issuer, subject).await? else { return Ok(()) };
        sql!("DELETE FROM sessions WHERE user_id = ?", user.id).run(&mut tx).await?;
        let role = role(Some(user.role));
        set_role(&mut tx, user, role).await?;
        tx.commit().await
    }
}

/// Also keeps others from changing users, or adding this one, until `tx` ends.
async fn find(tx: &mut Tx, issuer: &str, subject: &str) -> Result<Option<User>> {
    Counter::Changes.lock(tx).await?;
    let select = "SELECT u.* FROM identities i JOIN users u ON u.id = i.user_id
                  WHERE i.issuer = ? AND i.subject = ?";
    sql!(select, issuer, subject).optional(tx).await
}

/// Unlike [`Store::change_user`], this may demote the last administrator: the provider decides.
async fn set_role(tx: &mut Tx, user: User, role: Role) -> Result<User> {
    if role != user.role {
        publish(tx, &Change::Access).await?;
        sql!("UPDATE users SET role = ? WHERE id = ?", role.name(), user.id).run(tx).await?;
    }
    Ok(User { role, ..user })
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
