export function Logo() {
  return (
    <span className="flex items-center gap-2 text-[15px] font-semibold tracking-tight">
      {/* The page's icon, which the browser has fetched already. */}
      <img src="/icon.svg" alt="" width={22} height={22} className="ring-line rounded-md ring-1" />
      toolfault
    </span>
  );
}
