// The console uses this rule too, so the file imports nothing that a browser lacks.

interface GuestSettings {
  client_scores: boolean;
  guests: boolean | null;
  visibility: "private" | "public";
}

/** Whether anyone may become a guest, and whether a guest's token still holds. */
export function takesGuests({ client_scores, guests, visibility }: GuestSettings): boolean {
  return client_scores && (guests ?? visibility === "public");
}
