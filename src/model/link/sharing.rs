//! How far a link is shared with the team.

use super::Link;
use crate::model::named::named_enum;

named_enum! {
    /// What users other than its owner and the administrators may do with a link.
    Sharing {
        Private = "private",
        View = "view",
        Edit = "edit",
    }
}

impl Sharing {
    /// What a caller's `shared` and `team_edit` make of it.
    pub fn changed_by(self, shared: Option<bool>, team_edit: Option<bool>) -> Self {
        match (shared, team_edit) {
            (_, Some(true)) => Self::Edit,
            (Some(false), _) => Self::Private,
            (Some(true), Some(false)) => Self::View,
            (Some(true), None) => self.max(Self::View),
            (None, Some(false)) => self.min(Self::View),
            (None, None) => self,
        }
    }

    /// As a link's `shared` and `team_edit`.
    pub fn flags(self) -> (bool, bool) {
        (self >= Self::View, self == Self::Edit)
    }
}

impl Link {
    pub fn sharing(&self) -> Sharing {
        Sharing::Private.changed_by(Some(self.shared), Some(self.team_edit))
    }

    pub fn set_sharing(&mut self, sharing: Sharing) {
        (self.shared, self.team_edit) = sharing.flags();
    }
}
