ALTER TABLE calls ADD COLUMN sent_tool TEXT;

CREATE TABLE spans (
  project TEXT NOT NULL,
  trace_id TEXT NOT NULL,
  ends_at BIGINT NOT NULL,
  id TEXT NOT NULL,
  parent_id TEXT,
  call_id TEXT NOT NULL,
  tool TEXT NOT NULL,
  tool_use_id TEXT,
  source TEXT,
  scope TEXT,
  at BIGINT NOT NULL,
  PRIMARY KEY (project, trace_id, ends_at, id)
);

CREATE TABLE moved_groups (
  project TEXT NOT NULL,
  id TEXT NOT NULL,
  moved_to TEXT NOT NULL,
  PRIMARY KEY (project, id)
);
