import { redirect } from "next/navigation";
import { LoginForm } from "@/components/shell/login-form";
import { Standalone } from "@/components/shell/standalone";
import { currentApp } from "@/lib/server/app";

export default function LoginPage() {
  if (!currentApp().settings.needsLogin) redirect("/");
  return (
    <Standalone title="Log in">
      <LoginForm />
    </Standalone>
  );
}
