"use client";
import { Standalone } from "@/components/shell/standalone";

export default function PageError() {
  return (
    <Standalone title="This page could not be loaded">
      <p className="text-muted">The server or its database did not answer. The server’s log has the cause.</p>
      <button className="button button-primary" onClick={() => location.reload()}>
        Try again
      </button>
    </Standalone>
  );
}
