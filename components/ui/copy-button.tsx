"use client";
import { Check, Copy } from "lucide-react";
import { useState } from "react";

export function CopyButton({ text, children }: { text: string; children: string }) {
  const [outcome, setOutcome] = useState<"Copied" | "The browser refused">();

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("Copied");
    } catch {
      // Browsers keep the clipboard from pages that are neither HTTPS nor local.
      setOutcome("The browser refused");
    }
    setTimeout(() => setOutcome(undefined), 2_000);
  }

  return (
    <button className="button" onClick={copy}>
      {outcome === "Copied" ? <Check size={14} /> : <Copy size={14} />}
      <span aria-live="polite">{outcome ?? children}</span>
    </button>
  );
}
