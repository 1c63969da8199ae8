CREATE TABLE alert_rules (
  project TEXT NOT NULL,
  id TEXT NOT NULL,
  settings TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  PRIMARY KEY (project, id)
);

CREATE TABLE alert_rounds (
  project TEXT NOT NULL PRIMARY KEY,
  evaluated_at BIGINT NOT NULL,
  errors TEXT NOT NULL
);

CREATE TABLE alerts (
  project TEXT NOT NULL,
  id TEXT NOT NULL,
  rule TEXT NOT NULL,
  subject TEXT NOT NULL,
  tool TEXT,
  state TEXT NOT NULL,
  started_at BIGINT NOT NULL,
  fired_at BIGINT,
  clear_since BIGINT,
  resolved_at BIGINT,
  notified_at BIGINT,
  details TEXT NOT NULL,
  PRIMARY KEY (project, id)
);

CREATE INDEX alerts_by_time ON alerts (project, started_at);

CREATE INDEX alerts_by_state ON alerts (project, state);

CREATE INDEX alerts_by_subject ON alerts (project, rule, subject);

CREATE TABLE alert_destinations (
  project TEXT NOT NULL,
  id TEXT NOT NULL,
  name TEXT NOT NULL,
  kind TEXT NOT NULL,
  url TEXT NOT NULL,
  secret TEXT,
  PRIMARY KEY (project, id)
);

CREATE TABLE alert_silences (
  project TEXT NOT NULL,
  id TEXT NOT NULL,
  rule TEXT,
  tool_pattern TEXT NOT NULL,
  reason TEXT,
  ends_at BIGINT NOT NULL,
  PRIMARY KEY (project, id)
);

CREATE TABLE alert_deliveries (
  project TEXT NOT NULL,
  id TEXT NOT NULL,
  alert TEXT NOT NULL,
  destination TEXT NOT NULL,
  event TEXT NOT NULL,
  state TEXT NOT NULL,
  attempts BIGINT NOT NULL,
  created_at BIGINT NOT NULL,
  next_at BIGINT NOT NULL,
  error TEXT,
  notice TEXT NOT NULL,
  PRIMARY KEY (project, id)
);

CREATE INDEX alert_deliveries_by_state ON alert_deliveries (state, next_at);

CREATE INDEX alert_deliveries_by_alert ON alert_deliveries (project, alert);

CREATE INDEX alert_deliveries_by_time ON alert_deliveries (project, created_at);
