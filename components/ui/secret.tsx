import { CopyButton } from "./copy-button";

export function SecretOnce({ name, secret }: { name: string; secret: string }) {
  return (
    <div role="status" className="bg-soft space-y-1.5 px-4 py-2.5">
      <p>Copy the {name} now. It is not shown again.</p>
      <div className="flex flex-wrap items-center gap-2">
        <code className="wrap-anywhere">{secret}</code>
        <CopyButton text={secret}>Copy</CopyButton>
      </div>
    </div>
  );
}
