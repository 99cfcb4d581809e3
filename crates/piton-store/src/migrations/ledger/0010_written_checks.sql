-- The entries of a `.piton/rules.toml`. Their checks are in `checks`, with this id as the rule.
CREATE TABLE written_checks (
    book INTEGER NOT NULL,
    id INTEGER NOT NULL,
    line INTEGER NOT NULL,
    first_read_at INTEGER NOT NULL,
    effect TEXT NOT NULL,
    quotation TEXT NOT NULL,
    -- Its trigger and conditions as plain text, for `forget` to search.
    terms TEXT NOT NULL,
    PRIMARY KEY (book, id)
) WITHOUT ROWID;
