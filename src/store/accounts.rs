//! Users, and the ways in which they prove who they are.

mod attempts;
mod identities;
mod invitations;
mod keys;
mod resets;
mod sessions;
mod two_step;
mod users;

pub use self::{
    identities::{Identity, Standing},
    invitations::{Invitation, NewInvitation},
    sessions::LoginStage,
    two_step::Enrolment,
    users::UserChange,
};
