-- Runs unchanged on SQLite, PostgreSQL and CockroachDB. Times are epoch milliseconds and JSON is text.

CREATE TABLE projects (
  name TEXT NOT NULL PRIMARY KEY,
  received_at BIGINT NOT NULL
);

CREATE TABLE tools (
  project TEXT NOT NULL,
  name TEXT NOT NULL,
  bare_name TEXT NOT NULL,
  calls BIGINT NOT NULL,
  first_at BIGINT NOT NULL,
  last_at BIGINT NOT NULL,
  revision BIGINT NOT NULL,
  rules_version BIGINT NOT NULL,
  rebuild_cursor TEXT,
  patterns TEXT,
  studied_calls BIGINT,
  studied_revision BIGINT,
  studied_at BIGINT,
  PRIMARY KEY (project, name)
);

CREATE TABLE tool_versions (
  project TEXT NOT NULL,
  tool TEXT NOT NULL,
  version TEXT NOT NULL,
  first_at BIGINT,
  received_at BIGINT NOT NULL,
  definition TEXT,
  PRIMARY KEY (project, tool, version)
);

CREATE TABLE conversations (
  project TEXT NOT NULL,
  id TEXT NOT NULL,
  events BIGINT NOT NULL,
  failed_events BIGINT NOT NULL,
  PRIMARY KEY (project, id)
);

-- The long texts come last, so that SQLite reads the other columns without them.
CREATE TABLE calls (
  project TEXT NOT NULL,
  id TEXT NOT NULL,
  tool TEXT NOT NULL,
  conversation TEXT NOT NULL,
  at BIGINT NOT NULL,
  seq BIGINT NOT NULL,
  turn TEXT,
  is_error BOOLEAN NOT NULL,
  at_estimated BOOLEAN NOT NULL,
  sender_class TEXT,
  model TEXT,
  release TEXT,
  environment TEXT,
  duration_ms BIGINT,
  attempts BIGINT,
  input_tokens BIGINT,
  output_tokens BIGINT,
  cache_read_tokens BIGINT,
  cache_write_tokens BIGINT,
  tool_use_id TEXT,
  tool_version TEXT,
  stop_reason TEXT,
  error_code TEXT,
  http_status BIGINT,
  request_id TEXT,
  parent_conversation TEXT,
  trace_id TEXT,
  source TEXT,
  altered TEXT,
  message TEXT,
  detail TEXT,
  input TEXT,
  PRIMARY KEY (project, id)
);
CREATE INDEX calls_by_time ON calls (project, at, seq);
CREATE INDEX calls_by_tool ON calls (project, tool, at, seq);
CREATE INDEX calls_by_conversation ON calls (project, conversation, tool, at, seq);

CREATE TABLE verdicts (
  project TEXT NOT NULL,
  id TEXT NOT NULL,
  tool TEXT NOT NULL,
  conversation TEXT NOT NULL,
  at BIGINT NOT NULL,
  seq BIGINT NOT NULL,
  class TEXT,
  group_id TEXT,
  run_id TEXT,
  is_retry BOOLEAN NOT NULL,
  starts_loop BOOLEAN NOT NULL,
  next_id TEXT,
  next_worked BOOLEAN NOT NULL,
  leads TEXT,
  violations TEXT,
  PRIMARY KEY (project, id)
);
CREATE INDEX verdicts_by_time ON verdicts (project, at, seq);
CREATE INDEX verdicts_by_tool ON verdicts (project, tool, at, seq);
CREATE INDEX verdicts_by_class ON verdicts (project, class, at, seq);
CREATE INDEX verdicts_by_run ON verdicts (project, run_id);

CREATE TABLE runs (
  project TEXT NOT NULL,
  id TEXT NOT NULL,
  tool TEXT NOT NULL,
  conversation TEXT NOT NULL,
  is_loop BOOLEAN NOT NULL,
  started_at BIGINT NOT NULL,
  last_fault_at BIGINT NOT NULL,
  last_fault_id TEXT NOT NULL,
  ended_at BIGINT NOT NULL,
  turns BIGINT NOT NULL,
  faults BIGINT NOT NULL,
  tokens BIGINT,
  recovery_id TEXT,
  capped BOOLEAN NOT NULL,
  at_estimated BOOLEAN NOT NULL,
  PRIMARY KEY (project, id)
);
CREATE INDEX runs_by_time ON runs (project, is_loop, started_at);
CREATE INDEX runs_by_tool ON runs (project, tool, is_loop, started_at);

CREATE TABLE rollups (
  project TEXT NOT NULL,
  tool TEXT NOT NULL,
  width BIGINT NOT NULL,
  bucket BIGINT NOT NULL,
  variant TEXT NOT NULL,
  class TEXT,
  model TEXT,
  release TEXT,
  environment TEXT,
  at_estimated BOOLEAN NOT NULL,
  calls BIGINT NOT NULL,
  flagged BIGINT NOT NULL,
  schema_errors BIGINT NOT NULL,
  retries BIGINT NOT NULL,
  silent_retries BIGINT NOT NULL,
  loops BIGINT NOT NULL,
  d0 BIGINT NOT NULL,
  d1 BIGINT NOT NULL,
  d2 BIGINT NOT NULL,
  d3 BIGINT NOT NULL,
  d4 BIGINT NOT NULL,
  d5 BIGINT NOT NULL,
  d6 BIGINT NOT NULL,
  d7 BIGINT NOT NULL,
  d8 BIGINT NOT NULL,
  d9 BIGINT NOT NULL,
  d10 BIGINT NOT NULL,
  d11 BIGINT NOT NULL,
  d12 BIGINT NOT NULL,
  d13 BIGINT NOT NULL,
  d14 BIGINT NOT NULL,
  d15 BIGINT NOT NULL,
  d16 BIGINT NOT NULL,
  d17 BIGINT NOT NULL,
  d18 BIGINT NOT NULL,
  d19 BIGINT NOT NULL,
  PRIMARY KEY (project, tool, width, bucket, variant)
);
CREATE INDEX rollups_by_time ON rollups (project, width, bucket);

CREATE TABLE problems (
  project TEXT NOT NULL,
  id TEXT NOT NULL,
  kind TEXT NOT NULL,
  tool TEXT NOT NULL,
  class TEXT,
  template TEXT,
  cause TEXT,
  path TEXT,
  PRIMARY KEY (project, id)
);
CREATE INDEX problems_by_tool ON problems (project, tool);

CREATE TABLE problem_calls (
  project TEXT NOT NULL,
  id TEXT NOT NULL,
  problem TEXT NOT NULL,
  conversation TEXT NOT NULL,
  at BIGINT NOT NULL,
  seq BIGINT NOT NULL,
  turns BIGINT NOT NULL,
  tokens BIGINT NOT NULL,
  followed BIGINT NOT NULL,
  recovered BIGINT NOT NULL,
  PRIMARY KEY (project, id, problem)
);
CREATE INDEX problem_calls_by_time ON problem_calls (project, at);
CREATE INDEX problem_calls_by_problem ON problem_calls (project, problem, at, seq);
CREATE INDEX problem_calls_by_conversation ON problem_calls (project, conversation, problem, at);

CREATE TABLE problem_conversations (
  project TEXT NOT NULL,
  conversation TEXT NOT NULL,
  problem TEXT NOT NULL,
  first_at BIGINT NOT NULL,
  last_at BIGINT NOT NULL,
  PRIMARY KEY (project, conversation, problem)
);
CREATE INDEX problem_conversations_by_time ON problem_conversations (project, last_at, first_at);

CREATE TABLE problem_rollups (
  project TEXT NOT NULL,
  width BIGINT NOT NULL,
  bucket BIGINT NOT NULL,
  problem TEXT NOT NULL,
  failures BIGINT NOT NULL,
  first_conversations BIGINT NOT NULL,
  turns BIGINT NOT NULL,
  tokens BIGINT NOT NULL,
  followed BIGINT NOT NULL,
  recovered BIGINT NOT NULL,
  PRIMARY KEY (project, width, bucket, problem)
);

CREATE TABLE triage (
  project TEXT NOT NULL,
  problem TEXT NOT NULL,
  state TEXT NOT NULL,
  changed_at BIGINT NOT NULL,
  PRIMARY KEY (project, problem)
);

CREATE TABLE corrections (
  project TEXT NOT NULL,
  tool TEXT NOT NULL,
  group_id TEXT NOT NULL,
  class TEXT NOT NULL,
  PRIMARY KEY (project, tool, group_id)
);

CREATE TABLE drops (
  project TEXT NOT NULL,
  sender TEXT NOT NULL,
  reason TEXT NOT NULL,
  events BIGINT NOT NULL,
  reported_at BIGINT NOT NULL,
  PRIMARY KEY (project, sender, reason)
);
