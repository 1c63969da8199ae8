import "@fontsource-variable/inter";
import "./globals.css";
import { cookies } from "next/headers";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import type { ReactNode } from "react";
import { FillPatterns } from "@/components/charts/fills";
import { THEME_COOKIE } from "@/components/preferences";

export const dynamic = "force-dynamic";

export default async function RootLayout({ children }: { children: ReactNode }) {
  return (
    <html lang="en" data-theme={(await cookies()).get(THEME_COOKIE)?.value}>
      <body>
        <NuqsAdapter>{children}</NuqsAdapter>
        <FillPatterns />
      </body>
    </html>
  );
}
