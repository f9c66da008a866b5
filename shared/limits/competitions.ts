import { KIB, MIB } from "./platform.ts";

/** What a mode's competitions may be set to. */
export const COMPETITION = {
  segmentBytes: 64,
  /** Listed for one segment. They are in the mode's record. */
  segmentValues: 1000,
  schedules: 8,
  /** Each window that holds a score multiplies its changes. */
  overlappingWindows: 8,
  attempts: 1_000_000,
  divisions: 32,
  leastGroupSize: 2,
  /** A group is read whole. */
  groupSize: 200,
  /** A team's best contributions are read again whenever one of its members scores. */
  countedMembers: 1000,
  rewards: 200,
  /** Of one reward, as JSON. */
  rewardBytes: KIB,
  attachmentBytes: 4 * MIB,
} as const;
