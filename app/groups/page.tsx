import { listGroups } from "@/lib/store/queries/list-groups";
import { problemsPage } from "../_view/problems";
import { SLICES } from "../_view/project-page";

export default problemsPage({
  title: "Error groups",
  intro: "Failures with the same tool, class and message, once ids, paths and numbers are masked.",
  none: "No unresolved errors.",
  names: ["tool", "class", "blame", ...SLICES, "q"],
  operation: "listGroups",
  list: (db, filter) => listGroups(db, filter).then(({ groups, next }) => ({ problems: groups, next })),
});
