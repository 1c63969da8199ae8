import { blameOf, BLAMES, FAILURE_CLASSES, type Blame, type FailureClass } from "@/lib/core/classes";

export const blameFill = (blame: Blame): string => `url(#blame-${blame})`;
export const classFill = (failureClass: FailureClass): string => `url(#class-${failureClass})`;

/** Each blame has a texture as well as a colour, so that it can be told without colour. */
const TEXTURES: Record<Blame, string | undefined> = {
  input: undefined,
  environment: "M-1 1 1-1M0 5 5 0M4 6 6 4",
  tool: "M2.500 1.700v1.600",
  unknown: "M0 2.500h5",
  none: "M0 0 5 5M5 0 0 5",
};

/** The classes of one blame are shades of its colour. */
const SHADES = ["100%, white", "40%, white", "45%, black", "68%, white", "72%, black", "20%, white"];

function shadeOf(failureClass: FailureClass): string | undefined {
  return SHADES[
    FAILURE_CLASSES.filter((other) => blameOf(other) === blameOf(failureClass)).indexOf(failureClass)
  ];
}

/** Drawn once a page, unseen, for every chart and swatch to refer to. */
export function FillPatterns() {
  const fills = [
    ...BLAMES.map((blame) => ({ id: `blame-${blame}`, blame, shade: SHADES[0] })),
    ...FAILURE_CLASSES.map((name) => ({ id: `class-${name}`, blame: blameOf(name), shade: shadeOf(name) })),
  ];
  return (
    <svg aria-hidden className="absolute top-0 size-0">
      {fills.map(({ id, blame, shade }) => (
        <pattern key={id} id={id} width={5} height={5} patternUnits="userSpaceOnUse">
          <rect
            width={5}
            height={5}
            style={{ fill: `color-mix(in oklab, var(--color-blame-${blame}) ${shade})` }}
          />
          {TEXTURES[blame] && (
            <path d={TEXTURES[blame]} className="stroke-card/60" strokeWidth={blame === "tool" ? 1.6 : 1} />
          )}
        </pattern>
      ))}
    </svg>
  );
}

export function Swatch({ fill }: { fill: string }) {
  return (
    <svg aria-hidden width={10} height={10} className="shrink-0">
      <rect width={10} height={10} rx={2} fill={fill} />
    </svg>
  );
}
