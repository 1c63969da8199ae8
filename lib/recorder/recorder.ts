import { isFailure } from "../core/clean-event";
import type { CallEvent, ToolDefinition } from "../core/event";
import { toolVersionOf } from "../core/ids";
import { cancelBeforeExit, onceBeforeExit } from "./before-exit";
import { resolveSettings, type RecordingOptions, type Settings } from "./options";
import { Outbox, type RecordingStats } from "./outbox";
import { applyPrivacy } from "./privacy";
import type { Entry } from "./queue";
import { Sender } from "./sender";
import { fileSink, serverSink } from "./sinks";
import { Spool } from "./spool";

export interface FlushOptions {
  /** Default: 10,000. */
  timeoutMs?: number;
}

/** What the owner of a recorder can do with it. None of these throws. */
export interface Recording {
  /** Sends what is queued. Await it before a serverless host freezes the process. */
  flush(options?: FlushOptions): Promise<RecordingStats>;
  /** Sends what is queued, and stops recording. */
  close(options?: FlushOptions): Promise<RecordingStats>;
  stats(): RecordingStats;
}

const FLUSH_TIMEOUT_MS = 10_000;
const EXIT_TIMEOUT_MS = 1_900;
const REMEMBERED_DEFINITIONS = 2_000;

/** Takes events without ever throwing or waiting, and gets them to a server or a file. */
export class Recorder implements Recording {
  readonly settings: Settings;
  readonly #outbox: Outbox;
  readonly #sender: Sender;
  readonly #spool?: Spool;
  /** JSON by version. */
  readonly #definitions = new Map<string, string>();
  #isClosed = false;

  constructor(options: RecordingOptions = {}) {
    const settings = (this.settings = resolveSettings(options, process.env));
    const sink = settings.file ? fileSink(settings.file) : serverSink(settings.url, settings.key);
    this.#outbox = new Outbox(settings, sink);
    this.#sender = new Sender(this.#outbox, settings.flushIntervalMs, () => this.#onEmpty());
    if (settings.spool && settings.record !== false) {
      this.#spool = new Spool(settings.spool, settings);
      this.#wake();
    }
  }

  /** Makes a definition known, and gives the `toolVersion` for the events of its calls. */
  define(definition: ToolDefinition): string {
    const version = toolVersionOf(definition);
    if (this.#definitions.has(version)) return version;
    if (this.#definitions.size >= REMEMBERED_DEFINITIONS) {
      this.#definitions.delete(this.#definitions.keys().next().value!);
    }
    const json = JSON.stringify(definition);
    this.#definitions.set(version, json);
    this.#outbox.announce(json);
    return version;
  }

  record(event: CallEvent): void {
    const { record, recordInputs, redactor, release, environment } = this.settings;
    if (record === false) return;
    if (this.#isClosed) return this.#outbox.lose("closed");
    try {
      const clean = applyPrivacy(event, recordInputs, redactor);
      if (release !== undefined) clean.release ??= release;
      if (environment !== undefined) clean.environment ??= environment;
      const entry = this.#entryOf(clean);
      if (this.#outbox.add(entry)) this.#spool?.write(entry);
    } catch {
      this.#outbox.lose("unreadable");
    }
    this.#wake();
  }

  stats(): RecordingStats {
    return this.#outbox.stats();
  }

  async flush({ timeoutMs = FLUSH_TIMEOUT_MS }: FlushOptions = {}): Promise<RecordingStats> {
    await this.#sender.flush(timeoutMs);
    return this.stats();
  }

  async close(options?: FlushOptions): Promise<RecordingStats> {
    await this.flush(options);
    this.#isClosed = true;
    await this.#sender.stop();
    this.#outbox.abandon();
    this.#spool?.close();
    cancelBeforeExit(this.#flushAtExit);
    return this.stats();
  }

  #entryOf(event: CallEvent): Entry {
    const json = JSON.stringify(event);
    const definition = event.toolVersion === undefined ? undefined : this.#definitions.get(event.toolVersion);
    return { json, bytes: Buffer.byteLength(json), isFailure: isFailure(event), definition };
  }

  #wake(): void {
    this.#sender.schedule();
    onceBeforeExit(this.#flushAtExit);
  }

  readonly #flushAtExit = () => void this.#sender.flush(EXIT_TIMEOUT_MS).then(() => this.#sender.interrupt());

  /** With nothing of its own to send, the recorder takes over what an earlier process left in the spool. */
  #onEmpty(): void {
    while (!this.#outbox.hasWork) {
      const leftovers = this.#spool?.leftovers();
      if (!leftovers) break;
      for (const tool of leftovers.tools) this.define(tool);
      const finishReading = leftovers.hold();
      for (const event of leftovers.events) {
        const entry = { ...this.#entryOf(event), release: leftovers.hold() };
        if (!this.#outbox.add(entry)) entry.release();
      }
      finishReading();
    }
    if (!this.#outbox.hasWork) cancelBeforeExit(this.#flushAtExit);
  }
}

/** A recorder's controls alone, for handing to users. */
export function controlsOf(recorder: Recorder): Recording {
  return {
    flush: (options) => recorder.flush(options),
    close: (options) => recorder.close(options),
    stats: () => recorder.stats(),
  };
}
