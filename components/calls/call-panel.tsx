import type { CallDetail } from "@/lib/api/calls";
import { PAGES } from "@/lib/api/pages";
import { Go } from "../ui/links";
import { Empty } from "../ui/panel";
import { CallView } from "./call-view";
import { SidePanel } from "./side-panel";

export function CallPanel({ detail }: { detail: CallDetail | undefined }) {
  if (!detail) {
    return (
      <SidePanel title="No such call">
        <Empty>This project has no call with that id.</Empty>
      </SidePanel>
    );
  }
  const ownPage = (
    <Go to={PAGES.call(detail.call.id)} className="button">
      Open as a page
    </Go>
  );
  return (
    <SidePanel title={detail.call.tool} actions={ownPage}>
      <CallView key={detail.call.id} detail={detail} />
    </SidePanel>
  );
}
