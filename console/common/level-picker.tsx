import type { VNode } from "preact";
import type { BoardName } from "../../client/index.ts";

interface LevelPickerProps {
  boards: BoardName[];
  /** Whether the mode has more boards than these. Any level can then be typed. */
  isCutShort: boolean;
  level: string | undefined;
  onPick: (level: string) => void;
}

export function levelsOf(boards: Pick<BoardName, "level">[]): string[] {
  const levels = new Set(boards.flatMap(({ level }) => level ?? []));
  return [...levels].toSorted((a, b) => a.localeCompare(b, undefined, { numeric: true }));
}

export function LevelPicker({ boards, isCutShort, level, onPick }: LevelPickerProps): VNode {
  const levels = levelsOf([...boards, { level }]);
  const pick = ({ currentTarget: { value } }: { currentTarget: { value: string } }): void => {
    if (value) onPick(value);
  };
  return (
    <>
      {levels.length > 0 && (
        <select aria-label="Level" value={level} onChange={pick}>
          {levels.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
      )}
      {isCutShort && (
        <input aria-label="Another level" placeholder="Another level" autocapitalize="off" onChange={pick} />
      )}
    </>
  );
}
