import { isGloballyUniqueId } from "../../core/ids";
import { RecentMap } from "../../messages/recent-map";
import type { Report } from "./call";

const REMEMBERED_SPANS = 20_000;

interface Seen {
  id: string;
  tool: string;
  isServer: boolean;
  start: number;
  end: number;
}

/** A report with the key of its own span. */
interface Keyed {
  report: Report;
  own: string;
}

const depthOf = ({ isMcp, record }: Report) => (isMcp ? (record.isServer ? 2 : 1) : 0);

/**
 * An agent's tool span, its MCP client's and the MCP server's can all report one call, in separate requests and
 * in any order. This gives them one id, and leaves it to the store to keep the first.
 */
export class SameCall {
  readonly #bySpan = new RecentMap<Seen>(REMEMBERED_SPANS);
  /** MCP spans, by their parent and by their request. */
  readonly #byParent = new RecentMap<Seen>(REMEMBERED_SPANS);
  readonly #byRequest = new RecentMap<Seen>(REMEMBERED_SPANS);

  /** The reports with their ids settled, outermost first: that one knows what the model saw. */
  unify(reports: readonly Report[]): Report[] {
    const outerFirst = reports.toSorted((a, b) => depthOf(a) - depthOf(b));
    const spans = outerFirst
      .filter(({ record }) => record.traceId && record.spanId)
      .map((report) => ({ report, own: `${report.record.traceId} ${report.record.spanId}` }));
    // An id from an earlier request may be stored already, so it is passed outwards before any new one is used.
    // Only MCP spans have anything to pass on.
    if (reports.some(({ isMcp }) => isMcp))
      for (const span of spans.toReversed()) this.#settle(span, this.#byKinship(span)?.id);
    for (const span of spans)
      this.#settle(span, (this.#byKinship(span) ?? this.#peerOf(span.report))?.id ?? span.report.event.id);
    return outerFirst;
  }

  #byKinship({ report: { event, record, isMcp }, own }: Keyed): Seen | undefined {
    const child = this.#byParent.get(own);
    const parent = isMcp ? this.#bySpan.get(`${record.traceId} ${record.parentSpanId}`) : undefined;
    // Agents put a server's name in front of its tools' names.
    return (
      this.#bySpan.get(own) ??
      (child && event.tool.endsWith(child.tool) ? child : undefined) ??
      (parent?.tool.endsWith(event.tool) ? parent : undefined)
    );
  }

  /** The other side of the same request, where HTTP spans stand between the two. */
  #peerOf(report: Report): Seen | undefined {
    const { isServer, start, end } = report.record;
    const peer = report.isMcp ? this.#byRequest.get(requestKey(report)) : undefined;
    return peer && peer.isServer !== isServer && peer.start <= end && start <= peer.end ? peer : undefined;
  }

  #settle({ report, own }: Keyed, id: string | undefined): void {
    if (id === undefined) return;
    const { traceId, parentSpanId, isServer, start, end } = report.record;
    // Two ids of Anthropic's are two calls, however their spans are related.
    if (!isGloballyUniqueId(id) || !isGloballyUniqueId(report.event.id)) report.event.id = id;
    const seen = this.#bySpan.set(own, {
      id: report.event.id,
      tool: report.event.tool,
      isServer,
      start,
      end,
    });
    if (!report.isMcp) return;
    this.#byParent.set(`${traceId} ${parentSpanId}`, seen);
    this.#byRequest.set(requestKey(report), seen);
  }
}

function requestKey({ event, record }: Report): string {
  return JSON.stringify([record.traceId, event.tool, event.toolUseId]);
}
