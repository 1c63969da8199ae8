ALTER TABLE problem_calls ADD COLUMN model TEXT;
ALTER TABLE problem_calls ADD COLUMN release TEXT;
ALTER TABLE problem_calls ADD COLUMN environment TEXT;
