//! Queries for identities.
