-- Apart from the new columns, since CockroachDB cannot write to a column in the transaction that adds it.
UPDATE problem_calls SET
  model = (SELECT c.model FROM calls c WHERE c.project = problem_calls.project AND c.id = problem_calls.id),
  release = (SELECT c.release FROM calls c WHERE c.project = problem_calls.project AND c.id = problem_calls.id),
  environment = (SELECT c.environment FROM calls c WHERE c.project = problem_calls.project AND c.id = problem_calls.id);
