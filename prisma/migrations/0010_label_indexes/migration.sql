-- Problems are rolled up by time alone. These hold all that their list needs under a filter by model or release.
CREATE INDEX problem_calls_by_model ON problem_calls (project, model, problem, at, conversation, turns, tokens, followed, recovered);
CREATE INDEX problem_calls_by_release ON problem_calls (project, release, problem, at, conversation, turns, tokens, followed, recovered);
