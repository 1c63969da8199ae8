// The work that can take seconds. A server runs it in a worker thread, so each input and result is plain data.
import type { ToolDefinition } from "../core/event";
import { fieldTree } from "../schema/field-tree";
import type { Recorded } from "../schema/fields";
import { findBreaks, replayChange } from "../schema/replay";
import type { Instance } from "./advice/case";
import { applyTo, type Patch } from "./advice/patch";
import { analyse } from "./analyse";
import { classifyFailure, type ClassificationContext } from "./classify-failure";
import { checkerOf, compile, type StoredDefinition } from "./definition";
import type { Call } from "./evidence";

const compileNew = (definition: ToolDefinition) => compile({ json: JSON.stringify(definition) });

export const TASKS = {
  analyse,

  classifyFailures: (failures: { call: Call; context: ClassificationContext }[]) =>
    failures.map(({ call, context }) => classifyFailure(call, context)),

  /** A definition with a finding's patch, and what that does to recorded inputs. */
  replayPatch(request: { stored: StoredDefinition; patch: Patch; failing: Instance[]; working: Recorded[] }) {
    const { definition, checker } = compile(request.stored);
    const patched = request.patch.length > 0 ? applyTo(definition, request.patch) : undefined;
    const replay =
      patched && replayChange(checker, compileNew(patched).checker, request.failing, request.working);
    return { definition, patched, replay };
  },

  /** Which inputs that worked a proposed definition would refuse. */
  replayDefinition({ definition, working }: { definition: ToolDefinition; working: Call[] }) {
    const { checker } = compileNew(definition);
    const inputs = working.map(({ id, input, altered, definition }) => ({
      id,
      input,
      altered,
      ranWith: checkerOf(definition),
    }));
    return {
      working: checker.usable ? inputs.length : 0,
      ...findBreaks(checker, inputs),
      note: checker.note,
    };
  },

  /** A schema as a tree that includes `paths`, and why it cannot be checked, if so. */
  describeSchema({ stored, paths }: { stored: StoredDefinition | undefined; paths: string[] }) {
    const { definition, checker } = stored ? compile(stored) : {};
    return { note: checker?.note, root: fieldTree(definition?.input_schema, paths) };
  },
};

type Tasks = typeof TASKS;

/** Runs one of the tasks, in this thread or in another. */
export type RunTask = <Name extends keyof Tasks>(
  name: Name,
  input: Parameters<Tasks[Name]>[0],
) => Promise<ReturnType<Tasks[Name]>>;

export const runInThisThread: RunTask = async (name, input) => TASKS[name](input as never) as never;
