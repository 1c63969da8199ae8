-- Apart from the new columns, since CockroachDB cannot write to a column in the transaction that adds it.
UPDATE problem_calls SET
  model = (SELECT c.model FROM calls c WHERE c.project = problem_calls.project AND c.id = problem_calls.id),
  release = (SELECT c.release FROM calls c WHERE c.project = problem_calls.project AND c.id = problem_calls.id),
  environment = (SELECT c.environment FROM calls c WHERE c.project = problem_calls.project AND c.id = problem_calls.id);

UPDATE tools SET matchers = '{"input-patterns":' ||
  replace(replace(matchers, '"trait":', '"feature":'), '"workingWithTrait":', '"workingWithFeature":') || '}'
WHERE matchers IS NOT NULL;

INSERT INTO jobs (project, kind, subject, since, requested_at, due_at, leased_until, attempts)
SELECT project, 'redact', '', 0, 0, 0, 0, 0
FROM (SELECT name AS project FROM projects UNION SELECT project FROM tool_versions) stored;

INSERT INTO jobs (project, kind, subject, since, requested_at, due_at, leased_until, attempts)
SELECT project, CASE WHEN is_erasing THEN 'erase' ELSE 'expire' END, '', 0, 0, 0, 0, 0 FROM retention;
