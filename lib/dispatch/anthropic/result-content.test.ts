import { expect, test } from "vitest";
import { harness, toolThat } from "../testing/harness";

const text = (words: string) => ({ type: "text", text: words });
const image = (data: string, media_type = "image/png") => ({
  type: "image",
  source: { type: "base64", media_type, data },
});
const FOUND = {
  type: "search_result",
  source: "https://example.com",
  title: "Title",
  content: [text("Words.")],
};
const REFERENCE = { type: "tool_reference", tool_name: "lookup" };

function png(side: number): string {
  const bytes = Buffer.from("\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\0", "latin1");
  bytes.writeUInt32BE(side, 20);
  return bytes.toString("base64");
}
const WIDE_JPEG = Buffer.from(`ffd8ffe000040000ffc000110800102710${"00".repeat(12)}`, "hex").toString(
  "base64",
);

async function answerTo(value: unknown) {
  const { call, events } = await harness([toolThat(() => value)]);
  return { result: await call(), event: (await events())[0]! };
}

test.each([
  ["a search result beside text", [text("Found:"), FOUND], "internal"],
  ["a tool reference beside a search result", [REFERENCE, FOUND], "internal"],
  ["a search result with no title", [{ ...FOUND, title: undefined }], "internal"],
  ["a search result with blank text", [{ ...FOUND, content: [text(" ")] }], "internal"],
  ["a data URL as base64", image(`data:image/png;base64,${png(1)}`), "internal"],
  ["a PNG that is called a JPEG", image(png(1), "image/jpeg"), "internal"],
  ["an image at a local path", { type: "image", source: { type: "url", url: "file:///a.png" } }, "internal"],
  ["an unknown kind of source", { type: "document", source: { type: "path", path: "a.pdf" } }, "internal"],
  ["an image over 5 MB", image("AAAA".repeat(1_400_000)), "too_large"],
  [
    "an MCP image over 5 MB",
    { content: [{ type: "image", mimeType: "image/png", data: "AAAA".repeat(1_400_000) }] },
    "too_large",
  ],
  ["a PNG over 8,000 pixels", image(png(9_000)), "too_large"],
  ["a JPEG over 8,000 pixels", image(WIDE_JPEG, "image/jpeg"), "too_large"],
])("%s is a failure, since the API would refuse it", async (_title, value, failureClass) => {
  const { result, event } = await answerTo(value);
  expect(result).toMatchObject({ is_error: true, content: expect.stringMatching(/^lookup ran, but/) });
  expect(event).toMatchObject({ isError: true, class: failureClass });
});

test.each([
  [[FOUND, FOUND]],
  [[REFERENCE]],
  [[text("A chart:"), image(png(800))]],
  [[{ type: "document", source: { type: "text", media_type: "text/plain", data: "Words." } }]],
])("content that the API takes is left as it is (%#)", async (value) => {
  expect((await answerTo(value)).result.content).toEqual(value);
});

const MCP_IMAGE = { type: "image", mimeType: "image/png", data: png(1) };

test.each([
  [
    { content: [{ ...text("A chart:"), annotations: {} }, MCP_IMAGE], isError: false },
    [text("A chart:"), image(png(1))],
  ],
  [[MCP_IMAGE], [image(png(1))]],
  [{ content: [], structuredContent: [1, 2] }, [text("[1,2]")]],
  [{ content: [{ type: "resource", resource: { uri: "file:///a", text: "Words." } }] }, [text("Words.")]],
  [
    { content: [{ type: "audio", mimeType: "audio/wav", data: "AAAA" }] },
    [text(expect.stringContaining("audio/wav"))],
  ],
  [
    { title: "Post", content: [text("Words.")] },
    '{"title":"Post","content":[{"type":"text","text":"Words."}]}',
  ],
])("an MCP result becomes content, and data that resembles one stays data (%#)", async (value, content) => {
  const { result, event } = await answerTo(value);
  expect(result.content).toEqual(content);
  expect(event.isError).toBe(false);
});

test("an MCP result keeps its isError", async () => {
  const { result, event } = await answerTo({
    isError: true,
    content: [text("No such file: a.txt"), MCP_IMAGE],
  });
  expect(result).toMatchObject({ is_error: true, content: expect.stringMatching(/^No such file: a.txt/) });
  expect(event).toMatchObject({ isError: true, class: "not_found" });
});

test.each([
  ["Not Found: a novel", false],
  ["Error: A Memoir", false],
  ["Failed to Launch is a film of 2006.", false],
  [{ message: "Permission denied" }, false],
  [{ name: "Nightly build", steps: 4, error: "Disk full" }, false],
  [{ error: "Customer not found", code: 404 }, true],
  [{ ok: false, error: { message: "Rate limit exceeded" } }, true],
  ['Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 1', true],
  ["TypeError: x is not a function\n    at run (/app/a.js:1:1)", true],
])("a tool that returns %j has failed: %s", async (value, hasFailed) => {
  const { event } = await answerTo(value);
  expect([event.class !== undefined, event.message !== undefined]).toEqual([hasFailed, hasFailed]);
});
