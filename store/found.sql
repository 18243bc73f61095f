-- One row for each page that a link or a sitemap has named. `key` is the same for all the spellings of its URL.
CREATE TABLE found (
    key INTEGER PRIMARY KEY, walk INTEGER, state INTEGER,
    url TEXT, depth INTEGER, rank INTEGER, redirects INTEGER, family INTEGER, doubtful INTEGER,
    kind INTEGER, vouched INTEGER
);
CREATE INDEX queue ON found (walk, state, rank, url);

-- The spelling under which each page was stored by an earlier run.
CREATE TABLE spellings (key INTEGER PRIMARY KEY, url TEXT);

-- What the pages of each family of look-alike URLs have shown so far.
CREATE TABLE lines (family INTEGER, line INTEGER, PRIMARY KEY (family, line)) WITHOUT ROWID;

-- The first page that had each content, by its digest.
CREATE TABLE contents (digest INTEGER PRIMARY KEY, url TEXT);
