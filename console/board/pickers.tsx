import type { VNode } from "preact";
import type { BoardName, ModeWithWindows } from "../../client/index.ts";
import { LevelPicker } from "../common/level-picker.tsx";
import type { Choose } from "./options.ts";
import { currentChoices, otherWindows, windowKey } from "./windows.ts";

interface PickersProps {
  mode: ModeWithWindows;
  boards: BoardName[];
  /** Whether the mode has more boards than these. */
  isCutShort: boolean;
  window: string | undefined;
  level: string | undefined;
  segment: string | undefined;
  choose: Choose;
}

export function segmentLabel(segment: string): string {
  return segment.replace(":", ": ");
}

export function Pickers({ mode, boards, isCutShort, window, level, segment, choose }: PickersProps): VNode {
  const others = otherWindows(mode, boards, window);
  const ofLevel = boards.filter((board) => board.level === level);
  const segments = [...new Set([segment, ...ofLevel.map((board) => board.segment)])].filter(
    (name) => typeof name === "string",
  );
  return (
    <nav class="pickers" aria-label="Boards">
      <div class="switch" role="group" aria-label="Window">
        {currentChoices(mode).map(({ choice, label }) => (
          <button
            key={choice}
            type="button"
            aria-pressed={windowKey(mode, choice) === window}
            onClick={() => choose({ window: choice })}
          >
            {label}
          </button>
        ))}
      </div>
      {others.length > 0 && (
        <select
          aria-label="Other windows"
          value={others.find((key) => key === window) ?? ""}
          onChange={(event) => choose({ window: event.currentTarget.value })}
        >
          <option value="">Other windows</option>
          {others.map((key) => (
            <option key={key} value={key}>
              {key}
            </option>
          ))}
        </select>
      )}
      {mode.levels && (
        <LevelPicker
          boards={boards}
          isCutShort={isCutShort}
          level={level}
          onPick={(picked) => choose({ level: picked })}
        />
      )}
      {segments.length > 0 && (
        <select
          aria-label="Segment"
          value={segment ?? ""}
          onChange={(event) => choose({ segment: event.currentTarget.value })}
        >
          <option value="">Everyone</option>
          {segments.toSorted().map((name) => (
            <option key={name} value={name}>
              {segmentLabel(name)}
            </option>
          ))}
        </select>
      )}
    </nav>
  );
}
