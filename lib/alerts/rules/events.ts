import { group } from "d3-array";
import { PAGES } from "../../api/pages";
import { DAY } from "../../core/durations";
import { fieldName } from "../../core/pointer";
import { LOOP_TURNS } from "../../core/runs";
import { plural } from "../../core/text";
import { commonestError, lastData, longLoops, recentFindings } from "../../store/alerts/signals";
import { matchesTool } from "../tool-pattern";
import { lastWindow, pageFor, windowOf, type Look, type Observation } from "./observation";

const NO_SHARES = { share: null, usualShare: null };
const LONGEST_LOOP = 7 * DAY;

/** One alert for each tool, however many of its conversations are stuck. */
export async function observeLongLoops(look: Look): Promise<Observation[]> {
  const { db, rule } = look;
  const { project, threshold = LOOP_TURNS } = rule;
  const span = windowOf(look);
  const loops = await longLoops(db, project, span, threshold, span.from - LONGEST_LOOP);
  const observations: Observation[] = [];
  for (const [tool, ofTool] of group(loops, (loop) => loop.tool)) {
    const [longest] = ofTool;
    if (!longest || !matchesTool(rule.toolPattern, tool)) continue;
    observations.push({
      ...NO_SHARES,
      subject: tool,
      level: "breach",
      tool,
      summary: `${tool} had ${plural(ofTool.length, "loop")} of ${threshold} turns or more ${lastWindow(look)}; the longest has ${longest.turns}.`,
      commonestError: await commonestError(db, project, tool, span),
      page: pageFor(look, PAGES.loop(longest.id)),
    });
  }
  return observations;
}

/** Fires once for a finding that is younger than the rule, and once more each time that it reopens. */
export async function observeNewFindings(look: Look): Promise<Observation[]> {
  const { db, rule, active } = look;
  const span = windowOf(look);
  const observations: Observation[] = [];
  for (const { id, tool, cause, path, firstAt, resolvedAt, firedAt } of await recentFindings(
    db,
    rule.project,
    span,
    rule.id,
  )) {
    const isNews =
      resolvedAt === null
        ? firedAt === null && firstAt >= Date.parse(rule.createdAt ?? "")
        : (firedAt ?? 0) < resolvedAt;
    if (!matchesTool(rule.toolPattern, tool) || !(isNews || active.has(id))) continue;
    observations.push({
      ...NO_SHARES,
      subject: id,
      level: "breach",
      tool,
      summary: `${tool} has a ${resolvedAt === null ? "new" : "reopened"} finding: ${cause} at ${fieldName(path)}.`,
      commonestError: await commonestError(db, rule.project, tool, span),
      page: pageFor(look, PAGES.finding(id)),
    });
  }
  return observations;
}

export async function observeNoData(look: Look): Promise<Observation[]> {
  const { project, toolPattern, createdAt } = look.rule;
  const { receivedAt, tools } = await lastData(look.db, project);
  const isOfProject = toolPattern === "*";
  const times = isOfProject
    ? [receivedAt]
    : tools.flatMap(({ name, lastAt }) => (matchesTool(toolPattern, name) ? lastAt : []));
  // A new rule gives the data one window to arrive.
  if (Math.max(Date.parse(createdAt ?? ""), ...times) > windowOf(look).from) return [];
  return [
    {
      ...NO_SHARES,
      subject: "",
      level: "breach",
      tool: toolPattern.includes("*") ? null : toolPattern,
      summary: `Project ${project} got no calls${isOfProject ? "" : ` of ${toolPattern}`} ${lastWindow(look)}.`,
      commonestError: null,
      page: pageFor(look, "/"),
    },
  ];
}
