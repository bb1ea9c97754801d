//! Keeps a restore from giving back access that was ended after the backup.
//!
//! The backup is `main`, and the database that it replaces is `former`. Each table names its database,
//! because SQLite would look for one that an older backup lacks in the other.

use sqlx::SqliteConnection;

/// These are soon had again, so they end also when nothing tells which were used or withdrawn.
const SHORT_LIVED: [&str; 3] = [
    "DELETE FROM main.sessions",
    "DELETE FROM main.invitations",
    "DELETE FROM main.password_resets",
];

/// What to tell the operator, and the statement that gives its names. What `former` never had, as when
/// it was itself restored from an earlier backup, is beyond its counter or has another's ID, and is spared.
const ENDED_SINCE: [(&str, &str); 5] = [
    (
        "These keys stay revoked",
        "DELETE FROM main.api_keys WHERE id NOT IN (SELECT id FROM former.api_keys)
         AND id <= (SELECT value FROM former.counters WHERE name = 'keys') RETURNING name",
    ),
    (
        "These users stay disabled",
        "UPDATE main.users SET disabled = TRUE WHERE NOT disabled
         AND folded IN (SELECT folded FROM former.users WHERE disabled) RETURNING name",
    ),
    (
        "These users stay refused by the login provider",
        "UPDATE main.users SET refused = TRUE WHERE NOT refused
         AND folded IN (SELECT folded FROM former.users WHERE refused) RETURNING name",
    ),
    (
        "The shared reports of these links and tags stay ended",
        "DELETE FROM main.shares WHERE id NOT IN (SELECT id FROM former.shares)
         AND id <= (SELECT value FROM former.counters WHERE name = 'shares')
         RETURNING coalesce(code, tag)",
    ),
    // Whether the earlier or the later one is to be trusted, only the operator knows.
    (
        "These users have their earlier password or role again",
        "SELECT a.name FROM main.users a JOIN former.users b USING (folded)
         WHERE a.role <> b.role OR a.password_hash IS NOT b.password_hash",
    ),
];

pub(super) const UNKNOWN_PAST: &str = "Keys, users and shared reports that were ended after the \
    backup may work again. Check `key list`, `user list` and `share list`.";

/// Each restore leaves a new mark, by which the next can tell that `former` has a gap in its past.
const NEW_MARK: &str =
    "INSERT OR REPLACE INTO main.constants (name, value) VALUES ('restore', hex(randomblob(16)))";
const OTHER_MARK: &str = "SELECT value FROM former.constants WHERE name = 'restore'
    EXCEPT SELECT value FROM main.constants WHERE name = 'restore'";

pub(super) async fn mark_as_restored(databases: &mut SqliteConnection) -> sqlx::Result<()> {
    names(databases, NEW_MARK).await.map(drop)
}

pub(super) async fn end_short_lived(databases: &mut SqliteConnection) -> sqlx::Result<()> {
    for statement in SHORT_LIVED {
        names(databases, statement).await?;
    }
    Ok(())
}

/// Returns what to tell the operator.
pub(super) async fn end_again(databases: &mut SqliteConnection) -> sqlx::Result<Vec<String>> {
    let mut notes = Vec::new();
    for (note, statement) in ENDED_SINCE {
        let names = names(databases, statement).await?;
        notes.extend((!names.is_empty()).then(|| format!("{note}: {}.", names.join(", "))));
    }
    if !names(databases, OTHER_MARK).await?.is_empty() {
        notes.push(format!("The database that was there had itself been restored. {UNKNOWN_PAST}"));
    }
    Ok(notes)
}

async fn names(
    databases: &mut SqliteConnection,
    statement: &'static str,
) -> sqlx::Result<Vec<String>> {
    match sqlx::query_scalar(statement).fetch_all(databases).await {
        // One of the two is from an older version.
        Err(sqlx::Error::Database(it)) if it.message().starts_with("no such ") => Ok(Vec::new()),
        names => names,
    }
}
