/** The body of an answer. Anything but a 200 ends the benchmark. */
export async function request(url: string, init?: RequestInit): Promise<string> {
  const response = await fetch(url, init);
  const text = await response.text();
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${text.slice(0, 300)}`);
  return text;
}

/** Makes the body, and gives the work of sending it, so that only that is timed. */
export function senderOf(url: string, events: object[], tools: object[] = []): () => Promise<void> {
  const body = Buffer.from(JSON.stringify({ events, tools }));
  return async () => {
    const receipt = await request(`${url}/api/v1/events`, { method: "POST", body });
    if (JSON.parse(receipt).accepted !== events.length) throw new Error(`Not all was stored: ${receipt}`);
  };
}
