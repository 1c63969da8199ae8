import { listFindings } from "@/lib/store/queries/list-findings";
import { problemsPage } from "../_view/problems";
import { SLICES } from "../_view/project-page";

export default problemsPage({
  title: "Findings",
  intro: "Input fields that cause failures, each with its evidence and what to change.",
  none: "No input field stands out as a cause. Error groups hold the other failures.",
  names: ["tool", "field", ...SLICES, "q"],
  operation: "listFindings",
  list: (db, filter) => listFindings(db, filter).then(({ findings, next }) => ({ problems: findings, next })),
});
