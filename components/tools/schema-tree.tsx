import { PAGES } from "@/lib/api/pages";
import type { FieldNode } from "@/lib/api/schemas";
import { cut } from "@/lib/core/text";
import { formatCount } from "../format";
import { Badge } from "../ui/badges";
import { Go } from "../ui/links";
import { Sentence } from "../ui/text";

/** A tool's input fields, each with the failures that it causes. */
export function SchemaTree({ root }: { root: FieldNode }) {
  const fields =
    root.failures > 0
      ? [{ ...root, name: "(the whole input)", allows: "", required: false, children: [] }, ...root.children]
      : root.children;
  return fields.length > 0 ? <Fields fields={fields} /> : <p className="text-muted">No fields are known.</p>;
}

function Fields({ fields }: { fields: FieldNode[] }) {
  return (
    <ul className="space-y-2">
      {fields.map((field) => (
        <li key={field.path} className="space-y-0.5">
          <div className="flex flex-wrap items-center gap-x-2 gap-y-1 wrap-anywhere">
            <code className="text-xs font-semibold">{field.name}</code>
            <span className="text-muted text-xs">
              <Sentence>
                {[field.allows ?? "in no recorded schema", field.required && "required"]
                  .filter(Boolean)
                  .join(", ")}
              </Sentence>
            </span>
            {field.findings.map(({ id, cause, failures }) => (
              <Go key={id} to={PAGES.finding(id)} className="py-0.5">
                <Badge tone="bad">
                  {formatCount(failures)} × {cause}
                </Badge>
              </Go>
            ))}
          </div>
          {field.description && (
            <p className="text-muted line-clamp-2 text-xs wrap-anywhere">{cut(field.description, 400)}</p>
          )}
          {field.children.length > 0 && (
            <div className="mt-2 ml-1 border-l pl-3">
              <Fields fields={field.children} />
            </div>
          )}
        </li>
      ))}
    </ul>
  );
}
