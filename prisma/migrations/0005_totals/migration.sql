-- Adds up the daily rollups into one bucket for all time, which ends with the year 9999.

INSERT INTO rollups
SELECT project, tool, 253402300800000, 0, variant, class, model, release, environment, at_estimated,
  CAST(sum(calls) AS BIGINT), CAST(sum(flagged) AS BIGINT), CAST(sum(schema_errors) AS BIGINT),
  CAST(sum(retries) AS BIGINT), CAST(sum(silent_retries) AS BIGINT), CAST(sum(loops) AS BIGINT),
  CAST(sum(d0) AS BIGINT), CAST(sum(d1) AS BIGINT), CAST(sum(d2) AS BIGINT), CAST(sum(d3) AS BIGINT),
  CAST(sum(d4) AS BIGINT), CAST(sum(d5) AS BIGINT), CAST(sum(d6) AS BIGINT), CAST(sum(d7) AS BIGINT),
  CAST(sum(d8) AS BIGINT), CAST(sum(d9) AS BIGINT), CAST(sum(d10) AS BIGINT), CAST(sum(d11) AS BIGINT),
  CAST(sum(d12) AS BIGINT), CAST(sum(d13) AS BIGINT), CAST(sum(d14) AS BIGINT), CAST(sum(d15) AS BIGINT),
  CAST(sum(d16) AS BIGINT), CAST(sum(d17) AS BIGINT), CAST(sum(d18) AS BIGINT), CAST(sum(d19) AS BIGINT)
FROM rollups WHERE width = 86400000
GROUP BY project, tool, variant, class, model, release, environment, at_estimated;

INSERT INTO problem_rollups
SELECT project, 253402300800000, 0, problem,
  CAST(sum(failures) AS BIGINT), CAST(sum(first_conversations) AS BIGINT), CAST(sum(turns) AS BIGINT),
  CAST(sum(tokens) AS BIGINT), CAST(sum(followed) AS BIGINT), CAST(sum(recovered) AS BIGINT)
FROM problem_rollups WHERE width = 86400000
GROUP BY project, problem;
