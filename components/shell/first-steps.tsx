import type { ReactNode } from "react";
import { CopyButton } from "../ui/copy-button";
import { Columns, Panel } from "../ui/panel";
import { Verbatim } from "../ui/text";

const quoted = (word: string): string =>
  /^[\w.:/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** What a project with no calls shows: the ways to send some. */
export function FirstSteps({ url, project, needsKey }: { url: string; project: string; needsKey: boolean }) {
  const flags = `--url ${quoted(url)} --project ${quoted(project)}`;
  const options = `url: ${JSON.stringify(url)}, project: ${JSON.stringify(project)}`;
  return (
    <>
      <div className="card space-y-1 px-4 py-5">
        <h2 className="text-base font-semibold">No data yet</h2>
        <p className="text-muted">
          Send tool calls in any of these ways, and this page will show them as they arrive.
          {needsKey && " Make a write key under Settings first, and give it to the sender as TOOLFAULT_KEY."}
        </p>
      </div>
      <Columns>
        <Way title="Import logs" code={`npx toolfault import ~/.claude/projects --watch \\\n  ${flags}`}>
          Claude Code transcripts, stream-json output, and Messages API or OpenAI request logs.
        </Way>
        <Way title="See the demo" code="npm start -- --demo">
          Restart with this for a week of a sample agent’s traffic. It needs no API key.
        </Way>
        <Way
          title="Dispatch with the library"
          code={`import { createDispatcher } from "toolfault-dispatch";\n\nconst dispatcher = createDispatcher({ tools, ${options} });\nconst reply = await dispatcher.conversation(id).dispatch(message);`}
        >
          It validates, times out, retries, always answers the model, and records.
        </Way>
        <Way
          title="Keep your agent as it is"
          code={`# Any OpenTelemetry sender\nexport OTEL_EXPORTER_OTLP_ENDPOINT=${quoted(url)}\n# Any stdio MCP server\nnpx toolfault proxy ${flags} -- COMMAND`}
        >
          In any language, with no change to its code.
        </Way>
      </Columns>
    </>
  );
}

function Way({ title, code, children }: { title: string; code: string; children: ReactNode }) {
  return (
    <Panel title={title} hint={children} actions={<CopyButton text={code}>Copy</CopyButton>}>
      <Verbatim>{code}</Verbatim>
    </Panel>
  );
}
