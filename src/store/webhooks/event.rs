//! The kinds of event that an endpoint can ask for.

use crate::model::named::named_enum;

named_enum! {
    Event {
        LinkCreated = "link.created",
        LinkChanged = "link.changed",
        LinkDeleted = "link.deleted",
        LinkBroken = "link.broken",
        Clicks = "clicks.recorded",
        Conversion = "conversion.recorded",
    }
}
