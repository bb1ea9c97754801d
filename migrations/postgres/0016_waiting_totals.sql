-- What is still to be added to `link_counts`. `store/clicks/waiting.rs` describes it.
CREATE TABLE waiting_totals (
    id     BIGINT PRIMARY KEY,
    totals BYTEA NOT NULL
);

-- The rows last for seconds, so compressing them would not pay.
ALTER TABLE waiting_totals ALTER COLUMN totals SET STORAGE EXTERNAL;
