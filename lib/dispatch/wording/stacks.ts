/** A tool often passes on the error of a program or a service in another language. */
const FRAMES: readonly RegExp[] = [
  // JavaScript
  /^[ \t]*at (?:.{0,300}(?::\d+:\d+\)?|\((?:native|<anonymous>|index \d+)\))|<anonymous>)[ \t]*$/gm,
  /\bat (?:[\w.<> ]{1,80} \()?(?:file:\/\/|node:|\/|[A-Z]:\\)\S{1,300}:\d+:\d+\)?/g,
  // Python, with the source that it quotes under each frame
  /^Traceback \(most recent call last\):$|^[ \t]*File ".{0,300}", line \d+.*(?:\r?\n {4}.*)*/gm,
  // The JVM and .NET
  /^[ \t]+(?:at [\w$/]+\.\S{1,300}\(.*|\.\.\. \d+ (?:more|common frames omitted))$/gm,
  // Go
  /^goroutine \d+ \[.*\]:$|^\S.{0,300}\r?\n\t\S{1,300}\.go:\d+.*$/gm,
  // Ruby
  /^[ \t]+from \S{1,300}:\d+:in .*$/gm,
  // PHP
  /^#\d+ (?:\S{1,300}\(\d+\): .*|\{main\})$/gm,
];

export function withoutStackFrames(text: string): string {
  return FRAMES.reduce((rest, frame) => rest.replace(frame, ""), text);
}
