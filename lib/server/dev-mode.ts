/** True under `npm run dev`. The build fixes the value, so no setting can turn it on in an installed server. */
export const IS_DEV = process.env.TOOLFAULT_DEV === "1";
