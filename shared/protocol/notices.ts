export const NOTICE_FORMAT = 1;

export const WEBHOOK_EVENTS = ["window.closed", "window.revised", "leader.changed"] as const;
export type WebhookEvent = (typeof WEBHOOK_EVENTS)[number];

/**
 * A webhook Queue message. It names a board and no player: the entries are read when it is
 * delivered, so that nothing waiting in a queue outlives an erasure.
 */
export interface Notice {
  format: typeof NOTICE_FORMAT;
  /** The same if the event is announced twice. */
  id: string;
  type: WebhookEvent;
  at: number;
  modeId: string;
  window: string;
  segment: string;
  revision?: number;
  /** Absent until the notice is copied for each webhook that wants it. */
  webhook?: string;
}

/** `occurrence` tells this event from others of its type on the same board. */
export function notice(fields: Omit<Notice, "format" | "id">, occurrence: string): Notice {
  const { type, modeId, window, segment } = fields;
  return { format: NOTICE_FORMAT, id: [type, modeId, window, segment, occurrence].join("/"), ...fields };
}
