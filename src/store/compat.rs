//! Queries for compat.
