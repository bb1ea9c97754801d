//! Users, keys, and what a caller may do.

mod limits;

use std::net::IpAddr;

use serde::Serialize;

pub use self::limits::KeyLimits;
use super::{named::named_enum, time::Time};
use crate::{Error, Kind, Result, msg};

pub type UserId = i64;

named_enum! {
    Role {
        Viewer = "viewer",
        Member = "member",
        Admin = "admin",
    }
}

named_enum! {
    /// What a key is for. `write` includes `create`, `read` and `convert`; `admin` includes everything.
    Scope {
        Create = "create",
        Read = "read",
        Write = "write",
        Admin = "admin",
        Convert = "convert",
    }
}

/// A set of scopes, closed under inclusion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rights(u8);

impl Rights {
    pub fn of(scopes: &[Scope]) -> Self {
        let bits = |scope: &Scope| match scope {
            Scope::Create => 0b00001,
            Scope::Read => 0b00010,
            Scope::Write => 0b10111,
            Scope::Admin => 0b11111,
            Scope::Convert => 0b10000,
        };
        Self(scopes.iter().map(bits).fold(0, |all, one| all | one))
    }

    pub fn allows(self, scope: Scope) -> bool {
        self.0 & 1 << scope as u8 != 0
    }

    pub fn limited_to(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Role {
    pub fn rights(self) -> Rights {
        Rights::of(&[match self {
            Self::Viewer => Scope::Read,
            Self::Member => Scope::Write,
            Self::Admin => Scope::Admin,
        }])
    }
}

#[derive(Clone, Debug, Serialize, sqlx::FromRow)]
pub struct User {
    pub id: UserId,
    pub name: String,
    #[sqlx(try_from = "String")]
    pub role: Role,
    pub disabled: bool,
    /// Whether the login provider has turned them away since they last signed on.
    pub refused: bool,
    /// `None` for a user who only logs in through single sign-on.
    #[serde(skip)]
    pub password_hash: Option<String>,
    pub created_at: Time,
    pub last_login_at: Option<Time>,
    /// Whether logging in also takes a one-time code.
    pub two_step: bool,
}

impl User {
    /// Whether their password and their keys work.
    pub fn is_active(&self) -> bool {
        !self.disabled && !self.refused
    }
}

/// An API key, without its secret.
#[derive(Clone, Debug, Serialize)]
pub struct ApiKey {
    pub id: i64,
    pub name: String,
    /// The first characters of the secret, to tell keys apart.
    pub prefix: String,
    pub scopes: Vec<Scope>,
    #[serde(skip)]
    pub user_id: Option<UserId>,
    pub user: Option<String>,
    pub created_at: Time,
    pub expires_at: Option<Time>,
    #[serde(flatten)]
    pub limits: KeyLimits,
    /// To within a minute.
    pub last_used_at: Option<Time>,
}

/// The links that a caller may see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    All,
    /// The user's own links, and those shared with the team.
    User(UserId),
    Unowned,
}

/// Whoever is asking.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Caller {
    pub user: Option<UserId>,
    pub user_name: Option<String>,
    /// The ID of the key that the caller used.
    pub key: Option<i64>,
    /// How a link's history names the caller.
    pub name: String,
    pub rights: Rights,
    /// The address of a caller with neither key nor login, who is rate-limited by it.
    pub anonymous: Option<IpAddr>,
    pub limits: KeyLimits,
}

impl Caller {
    /// Whoever runs the command line, and so holds the database anyway.
    pub fn operator() -> Self {
        Self { name: "command line".into(), rights: Role::Admin.rights(), ..Self::default() }
    }

    pub fn anonymous(address: IpAddr, may_create: bool) -> Self {
        let rights = Rights::of(if may_create { &[Scope::Create] } else { &[] });
        Self { rights, anonymous: Some(address), ..Self::default() }
    }

    pub fn user(user: &User) -> Self {
        let rights = user.role.rights();
        Self { name: user.name.clone(), rights, ..Self::operator().acting_for(user) }
    }

    /// The same caller, whose new links belong to `user`.
    pub fn acting_for(self, user: &User) -> Self {
        Self { user: Some(user.id), user_name: Some(user.name.clone()), ..self }
    }

    pub fn may(&self, scope: Scope) -> bool {
        self.rights.allows(scope)
    }

    pub fn is_admin(&self) -> bool {
        self.may(Scope::Admin)
    }

    pub fn require(&self, scope: Scope) -> Result<()> {
        if self.may(scope) {
            Ok(())
        } else if self.anonymous.is_some() {
            Err(Error::new(Kind::Unauthenticated, msg!("login-needed")))
        } else {
            Err(Error::forbidden(msg!("scope-needed", scope = scope)))
        }
    }

    pub fn reach(&self) -> Reach {
        match self.user {
            _ if self.is_admin() => Reach::All,
            Some(user) => Reach::User(user),
            None => Reach::Unowned,
        }
    }
}
