// A list of entries whose rows slide to their new places.
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Entry } from "../../client/index.ts";
import { formatFields, formatNumber, nameOf, type ScoreFormat } from "../common/format.ts";

const SLIDE: KeyframeAnimationOptions = { duration: 550, easing: "cubic-bezier(0.2, 0.8, 0.2, 1)" };
const GLOW: KeyframeAnimationOptions = { duration: 1600, easing: "ease-in" };
const METALS = ["gold", "silver", "bronze"];

interface EntriesProps {
  label: string;
  entries: Entry[];
  format: ScoreFormat;
  playerId: string | undefined;
  /** Makes each name a button. */
  onPick?: (playerId: string) => void;
}

export function TierBadge({ name }: { name: string }): VNode {
  return (
    <span class={`badge ${METALS.find((metal) => name.toLowerCase().startsWith(metal)) ?? "accent"}`}>{name}</span>
  );
}

export function Entries({ label, entries, format, playerId, onPick }: EntriesProps): VNode {
  const list = useRef<HTMLOListElement>(null);
  const shown = useRef<Entry[]>([]);
  // Read while rendering, before the rows are reordered. A row in mid-slide goes on from where it is.
  const focused = document.activeElement;
  const before = new Map(rowsOf(list.current).map((row) => [row, offsetOf(row)]));

  useLayoutEffect(() => {
    const previous = new Map(shown.current.map((entry) => [entry.player_id, entry]));
    shown.current = entries;
    // Moving an element takes its focus away.
    if (focused instanceof HTMLElement && list.current?.contains(focused)) focused.focus({ preventScroll: true });
    if (previous.size === 0 || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    rowsOf(list.current).forEach((row, index) => {
      const { player_id, score } = entries[index]!;
      slide(row, before.get(row));
      const was = previous.get(player_id);
      if (player_id && was && was.score !== score) row.animate({ backgroundColor: "var(--glow)", offset: 0 }, GLOW);
    });
  }, [entries]);

  return (
    <ol class="entries" aria-label={label} ref={list}>
      {entries.map((entry, index) => {
        const id = entry.player_id;
        const name = <bdi>{nameOf(entry)}</bdi>;
        const details = formatFields(entry.tiebreakers, entry.metadata);
        return (
          <li key={id ?? index} aria-current={id === playerId}>
            <span class={`rank ${METALS[entry.rank - 1] ?? ""}`}>{formatNumber(entry.rank)}</span>
            <span class="who">
              {onPick && id ? (
                <button type="button" class="name" onClick={() => onPick(id)}>
                  {name}
                </button>
              ) : (
                <span class="name">{name}</span>
              )}
              {details && <bdi class="details">{details}</bdi>}
            </span>
            <span class="tier">{entry.tier && <TierBadge name={entry.tier} />}</span>
            <span class="score">{format(entry.score)}</span>
          </li>
        );
      })}
    </ol>
  );
}

function rowsOf(list: HTMLOListElement | null): Element[] {
  return [...(list?.children ?? [])];
}

function offsetOf(row: Element): number {
  return row.getBoundingClientRect().top - row.parentElement!.getBoundingClientRect().top;
}

/** `from` is undefined for a row that is new to the list. */
function slide(row: Element, from: number | undefined): void {
  if (from === undefined) return void row.animate({ opacity: 0, translate: "0 1rem", offset: 0 }, SLIDE);
  for (const animation of row.getAnimations()) if (animation.id === "slide") animation.cancel();
  const distance = from - offsetOf(row);
  if (Math.abs(distance) < 1) return;
  // A climber passes in front.
  row.animate(
    { translate: [`0 ${distance}px`, "0 0"], zIndex: distance > 0 ? [2, 1] : [0, 0] },
    { ...SLIDE, id: "slide" },
  );
}
