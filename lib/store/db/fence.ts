/**
 * Runs a transaction's `work`, which may have many statements under way at once, and ends when they all have.
 * The first to fail is the reason given, and none is sent after it or after the end, when the connection is another's.
 */
export async function fenced<Statement, Outcome, Result>(
  send: (statement: Statement) => Promise<Outcome>,
  work: (send: (statement: Statement) => Promise<Outcome>) => Promise<Result>,
): Promise<Result> {
  const failures: unknown[] = [];
  let isOver = false;
  let last: Promise<unknown> | undefined;
  const working = work((statement) => {
    if (isOver || failures.length > 0) return Promise.reject(new Error("The transaction is over."));
    const sent = send(statement);
    // A connection answers in order, so the last statement to be sent is the last to end.
    last = sent.catch((error: unknown) => failures.push(error));
    return sent;
  });
  await Promise.allSettled([working]);
  isOver = true;
  await last;
  if (failures.length > 0) throw failures[0];
  return working;
}
