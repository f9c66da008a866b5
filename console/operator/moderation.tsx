// What the operator can do to a player, each behind a question that says what follows.
import type { VNode } from "preact";
import { textOf } from "../common/action.ts";
import { useOperator } from "./context.ts";
import { Field } from "./fields.tsx";
import { goTo } from "./location.ts";

export interface Moderation {
  ban: (player: string) => void;
  lift: (player: string) => void;
  voidScore: (player: string, match: string) => void;
  erase: (player: string) => void;
}

function named(id: string): VNode {
  return (
    <strong>
      <bdi>{id}</bdi>
    </strong>
  );
}

export function useModeration(mode: string, onChange: () => void): Moderation {
  const { api, ask, notify } = useOperator();
  const finish = async (work: Promise<void>, message: string): Promise<void> => {
    await work;
    onChange();
    notify(message);
  };
  return {
    ban: (player) =>
      ask({
        title: "Ban this player?",
        consequence: (
          <>
            {named(player)} leaves every board of {mode}, closed ones too. Their scores are kept, and count again if you
            lift the ban.
          </>
        ),
        fields: (
          <Field label="Reason" hint="Optional.">
            <input name="reason" autocomplete="off" />
          </Field>
        ),
        verb: "Ban player",
        act: (fields) => finish(api.admin.ban(mode, player, textOf(fields, "reason") || undefined), "Player banned."),
      }),
    lift: (player) =>
      ask({
        title: "Lift this ban?",
        consequence: (
          <>
            Every score of {named(player)} in {mode} counts again. A closed board that changes gets a new revision.
          </>
        ),
        verb: "Lift ban",
        act: () => finish(api.admin.unban(mode, player), "Ban lifted."),
      }),
    voidScore: (player, match) =>
      ask({
        title: "Void this score?",
        consequence: (
          <>
            The score of {named(player)} in match {named(match)} stops counting, even if it is sent again. This cannot
            be undone.
          </>
        ),
        verb: "Void score",
        act: () => finish(api.admin.voidScore(mode, player, match), "Score voided."),
      }),
    erase: (player) =>
      ask({
        title: "Erase this player?",
        consequence: (
          <>
            {named(player)} is removed from every mode and from the archive. Closed boards keep an anonymous entry. This
            cannot be undone.
          </>
        ),
        typed: player,
        verb: "Erase player",
        async act() {
          await api.admin.erasePlayer(player);
          goTo("jobs");
        },
      }),
  };
}
