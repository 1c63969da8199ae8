CREATE TABLE retention (
  project TEXT NOT NULL PRIMARY KEY,
  success_input_days BIGINT,
  call_days BIGINT,
  rollup_days BIGINT,
  success_inputs_from BIGINT NOT NULL DEFAULT 0,
  calls_from BIGINT NOT NULL DEFAULT 0,
  rollups_from BIGINT NOT NULL DEFAULT 0,
  inputs_cursor BIGINT NOT NULL DEFAULT 0,
  is_erasing BOOLEAN NOT NULL DEFAULT false
);
