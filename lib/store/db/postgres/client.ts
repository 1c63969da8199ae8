import pg from "pg";

/**
 * A connection that closes when a query gets no answer. Prisma would wait as long again for its rollback, and then give
 * the connection back to the pool with the transaction open, for the next user to commit.
 */
export class Client extends pg.Client {
  override query(...args: unknown[]): never {
    const result: unknown = Reflect.apply(super.query, this, args);
    // The pool's own queries use a callback, and it closes their connection itself.
    if (result instanceof Promise)
      result.catch((error: unknown) => (error instanceof pg.DatabaseError ? undefined : this.end()));
    return result as never;
  }
}
