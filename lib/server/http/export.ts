import { stringify } from "csv-stringify/sync";
import type { ExportFormat } from "../../api/operation";

export interface Page {
  items: object[];
  next: string | null;
}

const CONTENT_TYPES = { csv: "text/csv; charset=utf-8", jsonl: "application/x-ndjson; charset=utf-8" };

/** Streams every page, reading the next only when the last has been sent. */
export async function exportResponse(
  { name, format, columns }: { name: string; format: ExportFormat; columns: string[] },
  pageAt: (cursor: string | undefined) => Promise<Page>,
): Promise<Response> {
  // Read before the answer begins, so that a failure can still be a status.
  const first = await pageAt(undefined);
  async function* chunks(): AsyncGenerator<string> {
    for (let page = first; ; page = await pageAt(page.next)) {
      yield format === "csv" ? toCsv(page.items, columns, page === first) : toJsonLines(page.items);
      if (page.next === null) return;
    }
  }
  const source = chunks();
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await source.next();
      if (done) controller.close();
      else controller.enqueue(Buffer.from(value));
    },
  });
  return new Response(body, {
    headers: {
      "content-type": CONTENT_TYPES[format],
      "content-disposition": `attachment; filename="toolfault-${name}.${format}"`,
    },
  });
}

export function toCsv(items: object[], columns: string[], header: boolean): string {
  return stringify(items, {
    columns,
    header,
    escape_formulas: true,
    quoted_match: /[\r\n;\t]/,
    cast: { boolean: String },
  });
}

function toJsonLines(items: object[]): string {
  return items.map((item) => `${JSON.stringify(item)}\n`).join("");
}
