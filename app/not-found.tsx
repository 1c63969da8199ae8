import { HomeLink, Standalone } from "@/components/shell/standalone";

export default function NotFound() {
  return (
    <Standalone title="Not found">
      <p className="text-muted">
        404. There is no such page, or this project has no such tool, call, loop or finding. It may be in
        another project, or have been deleted.
      </p>
      <HomeLink />
    </Standalone>
  );
}
