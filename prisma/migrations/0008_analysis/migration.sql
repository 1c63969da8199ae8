ALTER TABLE problem_calls ADD COLUMN model TEXT;
ALTER TABLE problem_calls ADD COLUMN release TEXT;
ALTER TABLE problem_calls ADD COLUMN environment TEXT;

ALTER TABLE projects ADD COLUMN revision BIGINT NOT NULL DEFAULT 0;

-- Every tool is classified and analysed again, since the fingerprint version is raised too.
ALTER TABLE tools DROP COLUMN revision;
ALTER TABLE tools DROP COLUMN rebuild_cursor;
ALTER TABLE tools DROP COLUMN studied_calls;
ALTER TABLE tools DROP COLUMN studied_revision;
ALTER TABLE tools DROP COLUMN studied_at;
ALTER TABLE tools RENAME COLUMN patterns TO matchers;

CREATE INDEX runs_by_conversation ON runs (project, conversation, tool, started_at);

CREATE TABLE jobs (
  project TEXT NOT NULL,
  kind TEXT NOT NULL,
  subject TEXT NOT NULL,
  since BIGINT NOT NULL,
  cursor TEXT,
  requested_at BIGINT NOT NULL,
  again_since BIGINT,
  again_at BIGINT,
  due_at BIGINT NOT NULL,
  leased_until BIGINT NOT NULL,
  attempts BIGINT NOT NULL,
  PRIMARY KEY (project, kind, subject)
);

CREATE TABLE findings (
  project TEXT NOT NULL,
  id TEXT NOT NULL,
  summary TEXT NOT NULL,
  suggestion TEXT NOT NULL,
  patch TEXT NOT NULL,
  evidence TEXT NOT NULL,
  strict_prevents BOOLEAN NOT NULL,
  version TEXT,
  fixed_at BIGINT,
  PRIMARY KEY (project, id)
);
