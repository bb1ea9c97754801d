//! Queries for transfer.
