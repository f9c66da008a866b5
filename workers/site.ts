// The board page, the console and the API reference: static assets, under a strict policy.
import type { Services } from "./services.ts";

export const SITE_PATHS = ["/board/*", "/console/*", "/reference/*", "/assets/*"];

export async function serveSite(request: Request, { platform }: Services): Promise<Response> {
  const { pathname, origin } = new URL(request.url);
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    // Not every browser counts a WebSocket as 'self'.
    `connect-src 'self' ${origin.replace("http", "ws")}`,
    "base-uri 'none'",
    "form-action 'none'",
    // The board page is made to be embedded. Framing the console would invite clickjacking.
    ...(pathname.startsWith("/board/") ? [] : ["frame-ancestors 'none'"]),
  ];
  // A redirect goes back to the browser, so that no page is served under another path's policy.
  const asset = await platform.assets.fetch(request, { redirect: "manual" });
  const response = new Response(asset.body, asset);
  response.headers.set("content-security-policy", policy.join("; "));
  response.headers.set("x-content-type-options", "nosniff");
  response.headers.set("referrer-policy", "no-referrer");
  return response;
}
