/** Every size limit on recorded data. Text is measured in code points. */
export const LIMITS = {
  /** A request body, after decompression. */
  bodyBytes: 16 * 1024 * 1024,
  batchEvents: 5_000,
  /** Projects, tools, ids and conversations. Longer ones reject the event, since cutting would merge them. */
  nameLength: 256,
  messageLength: 4_000,
  detailLength: 8_000,
  /** One string of an input. */
  inputStringLength: 100_000,
  /** A whole input, in characters of JSON, roughly. */
  inputSize: 200_000,
  inputDepth: 32,
  definitionSize: 500_000,
} as const;
