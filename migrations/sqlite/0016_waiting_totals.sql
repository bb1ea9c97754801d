-- What is still to be added to `link_counts`. `store/clicks/waiting.rs` describes it.
CREATE TABLE waiting_totals (
    id     INTEGER PRIMARY KEY,
    totals BLOB NOT NULL
) STRICT;
