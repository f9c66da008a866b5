// What the console and the command line call each kind of job, and each of its steps.
// A test beside the runner fails if a step has no words here, or if words outlive their step.

type Steps = Record<string, string>;

interface KindWords {
  title: string;
  steps: Steps;
}

const ARCHIVING = { flush: "Saving the latest changes to the archive", compact: "Compacting the archive" };
const SPREADING = {
  backUp: "Backing up the settings",
  tell: "Passing the settings to the ledgers",
  outlast: "Waiting for cached copies to expire",
};
const DELIVERING = { deliver: "Waiting for changes to reach the boards" };
const BUILDING = { ...DELIVERING, whole: "Waiting for the boards to be complete" };
const RETIRING = {
  abandon: "Dropping the rules that are not in use",
  backUp: SPREADING.backUp,
  tellEnded: SPREADING.tell,
  outlast: SPREADING.outlast,
  destroy: "Deleting the boards that are not in use",
};
const REPLAYING = {
  ...SPREADING,
  ...ARCHIVING,
  ...BUILDING,
  ...RETIRING,
  begin: "Setting up new boards",
  forgotten: "Counting older scores from the archive",
  remembered: "Counting recent scores",
  count: "Counting the scores that are left out",
  preview: "Reading the new leaders",
  swap: "Switching to the new boards",
};
const PURGING = {
  ...SPREADING,
  mark: "Marking the mode for removal",
  boards: "Deleting its boards",
  ledgers: "Deleting its scores",
  flush: ARCHIVING.flush,
  blank: "Clearing it from the ledgers' journals",
  finals: "Deleting its final standings and attachments",
  drop: "Deleting its settings",
};
const RECOVERING = {
  requests: "Resuming unfinished requests",
  corrections: "Checking closed boards against bans and voids",
  segments: "Listing the segments of closed boards",
  names: "Making closed boards searchable",
};

export const JOB_WORDS = {
  abandon_replay: { title: "Clean up a lost replay", steps: RETIRING },
  audit: { title: "Write to the audit log", steps: { write: "Writing the event" } },
  clear_level: {
    title: "Empty level",
    steps: {
      ...DELIVERING,
      begin: "Fixing the cut-off time",
      save: "Saving the request",
      tell: "Passing the cut-off time to the ledgers",
      settle: "Waiting for the level's last scores",
      ledgers: "Taking the level's scores off",
      flush: ARCHIVING.flush,
      publish: SPREADING.outlast,
    },
  },
  close: {
    title: "Close window",
    steps: {
      ...DELIVERING,
      fence: "Stopping new scores",
      backUpFence: SPREADING.backUp,
      tell: SPREADING.tell,
      askSeats: "Finding the players who need a league group",
      release: "Letting in the players who were waiting",
      seat: "Placing players in their groups",
      steady: "Waiting for any rebuild to end",
      logSeats: "Saving the groups to the archive",
      clear: "Clearing leftover files",
      boards: "Writing the final standings",
      index: "Indexing the players",
      names: "Making names searchable",
      seal: "Making the standings final",
      move: "Promoting and demoting players",
      logMoves: "Saving promotions and demotions to the archive",
      publish: "Publishing the final standings",
      announce: "Telling the webhooks",
      tellClosed: "Telling the ledgers that it has closed",
      seatNext: "Placing players in the next round",
      outlast: SPREADING.outlast,
      destroy: "Deleting the live boards",
    },
  },
  compact: { title: "Compact the archive", steps: ARCHIVING },
  correct: { title: "Correct closed boards", steps: { revise: "Revising the final standings" } },
  delete_mode: { title: "Delete mode", steps: PURGING },
  erase: {
    title: "Erase player",
    steps: {
      ...DELIVERING,
      ...ARCHIVING,
      find: "Finding the modes that they played",
      correct: "Applying bans and voids to closed boards",
      identities: "Unlinking their sign-ins",
      ledger: "Deleting their scores and name",
      friends: "Taking them off friend lists",
      teams: "Updating their teams' totals",
      boards: "Clearing them from live boards",
      finals: "Making them anonymous on closed boards",
      attachments: "Deleting their attachments",
      former: "Deleting ledgers that a restore left behind",
      blank: "Clearing them from the ledger's journal",
      audit: "Clearing them from the audit log",
      records: "Clearing them from other jobs",
      archive: "Clearing them from the archive",
      outlast: SPREADING.outlast,
      linked: "Waiting for their linked ids to be erased",
    },
  },
  purge_mode: { title: "Purge mode", steps: PURGING },
  rebuild: {
    title: "Rebuild",
    steps: {
      ...DELIVERING,
      find: "Finding the boards",
      rebuild: "Rebuilding from the ledgers",
      teams: "Adding up the teams",
      publish: SPREADING.outlast,
      takeBack: "Calling off the rebuild",
    },
  },
  recover: { title: "Recover lost jobs", steps: RECOVERING },
  refill: { title: "Fill in missed scores", steps: REPLAYING },
  reopen: {
    title: "Reopen window",
    steps: { ...REPLAYING, check: "Checking that the window is closed", number: "Numbering the next revision" },
  },
  replay: { title: "Replay", steps: REPLAYING },
  restore: {
    title: "Restore the deployment",
    steps: {
      ...RECOVERING,
      ...BUILDING,
      begin: "Stopping other work",
      keys: "Restoring keys",
      webhooks: "Restoring webhooks and issuers",
      former: "Finding the old ledgers",
      retire: "Saving what the old ledgers still hold",
      modes: "Restoring modes",
      installed: "Confirming the restored settings",
      compact: ARCHIVING.compact,
      erasures: "Reading erasures from the archive",
      remembered: "Restoring recent scores",
      forgotten: "Restoring older scores",
      unlockModes: "Opening the modes",
      owed: "Queueing overdue work",
      unlock: "Letting requests in",
      backUp: SPREADING.backUp,
      streams: "Restarting the score streams",
      formerBoards: "Deleting the old boards",
      formerLedgers: "Deleting the old ledgers",
    },
  },
  restore_mode: { title: "Restore mode", steps: { ...SPREADING, show: "Bringing the mode back" } },
  split: {
    title: "Split a ledger",
    steps: {
      begin: "Setting up the new ledger",
      copy: "Copying half of the players",
      warn: "Announcing the handover",
      cut: "Handing the players over",
      publish: "Putting the new ledger to use",
      drop: "Deleting the old copies",
      end: "Recording that the split is over",
    },
  },
  upgrade_boards: {
    title: "Upgrade boards",
    steps: {
      ...SPREADING,
      ...BUILDING,
      resend: "Copying the segments' standings",
      swap: REPLAYING.swap,
      destroy: "Deleting the old boards",
    },
  },
  verify: {
    title: "Verify",
    steps: {
      ...DELIVERING,
      missing: "Looking for missing or wrong entries",
      extraKeys: "Looking for extra entries",
      teams: "Checking the teams' totals",
      deliverTotals: "Waiting for the teams' totals to arrive",
      totals: "Checking doubtful totals again",
    },
  },
} satisfies Record<string, KindWords>;

export const JOB_KINDS = Object.keys(JOB_WORDS) as (keyof typeof JOB_WORDS)[];

/** A newer server may have a kind or a step that this table lacks. */
export function isKnownKind(kind: string): kind is keyof typeof JOB_WORDS {
  return Object.hasOwn(JOB_WORDS, kind);
}

function wordsOf(kind: string): KindWords {
  return isKnownKind(kind) ? JOB_WORDS[kind] : { title: kind, steps: {} };
}

export function jobTitle({ kind, dry_run }: { kind: string; dry_run?: boolean }): string {
  return wordsOf(kind).title + (dry_run ? " (dry run)" : "");
}

/** Undefined once the job has ended. */
export function stepWords({ kind, step }: { kind: string; step?: string }): string | undefined {
  if (step === undefined) return undefined;
  return step === "queued" ? "Waiting its turn" : (wordsOf(kind).steps[step] ?? "Working");
}
