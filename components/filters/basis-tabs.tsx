import type { RateBasis } from "@/lib/api/charts";
import { Tabs } from "../ui/tabs";

export function BasisTabs({ basis }: { basis: RateBasis }) {
  return (
    <Tabs
      label="What failure rates count"
      options={[
        { label: "Faults", params: { basis: null }, isCurrent: basis === "faults" },
        { label: "Raw is_error", params: { basis: "flagged" }, isCurrent: basis === "flagged" },
      ]}
    />
  );
}
