//! Queries for webhooks.
