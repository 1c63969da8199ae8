CREATE TABLE sessions (
  hash TEXT NOT NULL PRIMARY KEY,
  ends_at BIGINT NOT NULL
);

CREATE TABLE destination_holds (
  destination TEXT NOT NULL PRIMARY KEY,
  ends_at BIGINT NOT NULL
);

CREATE TABLE wipe_requests (
  id TEXT NOT NULL PRIMARY KEY,
  requests BIGINT NOT NULL
);

-- The server fills it in, since the key is not in the database.
ALTER TABLE alert_destinations ADD COLUMN encrypted TEXT;
