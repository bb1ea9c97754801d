//! Users, and the ways in which they prove who they are.

mod attempts;
mod identities;
mod invitations;
mod keys;
mod sessions;
mod users;

pub use self::{
    identities::{Identity, Standing},
    invitations::Invitation,
    users::UserChange,
};
