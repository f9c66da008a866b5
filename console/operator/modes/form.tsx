// The inputs hold their own values, under the API's field names. settings.ts reads them on submit.
import type { VNode } from "preact";
import type { Mode, ModeSettings } from "../../../client/index.ts";
import { textOf, useAction } from "../../common/action.ts";
import { Card } from "../../common/parts.tsx";
import { Failure } from "../../common/states.tsx";
import { Checks, Field } from "../fields.tsx";
import { OPERATORS, ORDERS } from "./list.tsx";
import { Rows } from "./rows.tsx";
import { settingsOf, toTimeField } from "./settings.ts";

const NAME = {
  required: true,
  pattern: "[A-Za-z0-9_\\-]{1,64}",
  title: "1 to 64 of A-Z a-z 0-9 _ -",
  autocomplete: "off",
  autocapitalize: "off",
  spellcheck: false,
} as const;

interface Edited {
  /** Undefined for a new mode. */
  mode?: Mode;
}

interface ModeFormProps extends Edited {
  onSave: (name: string, settings: Partial<ModeSettings>) => Promise<void>;
}

export function ModeForm({ mode, onSave }: ModeFormProps): VNode {
  const action = useAction();
  const save = action.submit(async (fields) => onSave(mode?.name ?? textOf(fields, "name"), settingsOf(fields, mode)));
  return (
    <form class="stack" onSubmit={save}>
      {/* Keyed, so that the inputs start again from what the server saved. */}
      <div class="stack" key={JSON.stringify(mode)}>
        <Rules mode={mode} />
        <Windows mode={mode} />
        <Seasons mode={mode} />
        <Tiers mode={mode} />
        <Limits mode={mode} />
      </div>
      <div class="save-bar">
        <Failure error={action.error} />
        {!action.error && (
          <p class="muted">{mode ? "Changes take effect within 5 seconds." : "A new mode takes scores at once."}</p>
        )}
        <button class="primary" aria-disabled={action.isBusy}>
          {mode ? "Save" : "Create mode"}
        </button>
      </div>
    </form>
  );
}

interface InputProps<Value> {
  label: string;
  name: string;
  value: Value | null | undefined;
  hint?: string;
}

/** With no `value`, the first option is chosen. */
function Choice({
  label,
  name,
  value,
  hint,
  options,
}: InputProps<string> & { options: Record<string, string> }): VNode {
  return (
    <Field label={label} hint={hint}>
      <select name={name}>
        {Object.entries(options).map(([option, text]) => (
          <option key={option} value={option} selected={option === value}>
            {text}
          </option>
        ))}
      </select>
    </Field>
  );
}

function Amount({ label, name, value, hint, empty }: InputProps<number> & { empty?: string }): VNode {
  return (
    <Field label={label} hint={hint}>
      <input type="number" step="any" name={name} defaultValue={value?.toString()} placeholder={empty} />
    </Field>
  );
}

function Rules({ mode }: Edited): VNode {
  const note = mode ? (
    <>
      Fixed here. <code>rostrum replay</code> changes them, and ranks the past scores again.
    </>
  ) : (
    "Only a replay can change these later."
  );
  return (
    <Card title="Rules" note={note}>
      <fieldset class="stack" disabled={mode !== undefined}>
        <div class="fields">
          {!mode && (
            <Field label="Name">
              <input name="name" {...NAME} />
            </Field>
          )}
          <Choice label="Rank by" name="operator" value={mode?.operator} options={OPERATORS} />
          <Choice label="Order" name="order" value={mode?.order} options={ORDERS} />
          <Amount label="Decimals" name="decimals" value={mode?.decimals ?? 0} />
          <Field label="Time zone" hint="Days start at its midnight.">
            <input
              name="time_zone"
              list="time-zones"
              required
              defaultValue={mode?.time_zone ?? "UTC"}
              autocomplete="off"
            />
          </Field>
          <datalist id="time-zones">
            {Intl.supportedValuesOf("timeZone").map((zone) => (
              <option key={zone} value={zone} />
            ))}
          </datalist>
        </div>
        {mode?.tiebreakers.length !== 0 && (
          <Rows noun="tiebreaker" saved={mode?.tiebreakers ?? []} isOrdered>
            {(tiebreaker) => (
              <>
                <Field label="Tiebreaker">
                  <input name="tiebreakers.name" defaultValue={tiebreaker?.name} {...NAME} />
                </Field>
                <Choice label="Order" name="tiebreakers.order" value={tiebreaker?.order} options={ORDERS} />
              </>
            )}
          </Rows>
        )}
      </fieldset>
    </Card>
  );
}

function Windows({ mode }: Edited): VNode {
  return (
    <Card title="Boards">
      <Checks
        legend="Windows"
        name="windows"
        values={["daily", "weekly", "monthly", "all-time"]}
        checked={mode?.windows ?? ["daily", "weekly", "all-time"]}
        hint={mode && "A window added now starts empty."}
      />
      <div class="fields">
        <Choice
          label="Who can read"
          name="visibility"
          value={mode?.visibility}
          options={{ private: "Keys and tokens", public: "Anyone" }}
        />
        <Choice
          label="Who can submit"
          name="client_scores"
          value={mode?.client_scores.toString()}
          options={{ false: "Servers only", true: "Players and guests too" }}
        />
        <Choice
          label="Equal scores"
          name="ties"
          value={mode?.ties}
          options={{ earliest: "Earliest first: 1, 2, 3", shared: "Share a rank: 1, 2, 2" }}
        />
        <Field label="Segments" hint="Such as region, platform.">
          <input name="segments" defaultValue={mode?.segments.join(", ")} autocapitalize="off" spellcheck={false} />
        </Field>
      </div>
    </Card>
  );
}

function Seasons({ mode }: Edited): VNode {
  return (
    <Card title="Seasons" note="A saved season cannot be removed, and its start is fixed once it begins.">
      <Rows noun="season" saved={mode?.seasons ?? []} isPermanent>
        {(season) => (
          <>
            <Field label="Key">
              <input name="seasons.key" defaultValue={season?.key} readOnly={season !== undefined} {...NAME} />
            </Field>
            <Field label="Starts (UTC)">
              <input
                type="datetime-local"
                step="any"
                name="seasons.starts_at"
                required
                defaultValue={season && toTimeField(season.starts_at)}
              />
            </Field>
            <Field label="Ends (UTC)">
              <input
                type="datetime-local"
                step="any"
                name="seasons.ends_at"
                required
                defaultValue={season && toTimeField(season.ends_at)}
              />
            </Field>
          </>
        )}
      </Rows>
    </Card>
  );
}

function Tiers({ mode }: Edited): VNode {
  return (
    <Card title="Tiers" note="Best first. A player gets the first tier whose bounds all hold.">
      <Rows noun="tier" saved={mode?.tiers ?? []} isOrdered>
        {(tier) => (
          <>
            <Field label="Tier">
              <input name="tiers.name" required defaultValue={tier?.name} autocomplete="off" />
            </Field>
            <Amount label="Top seats" name="tiers.top" value={tier?.top} />
            <Amount label="Top percent" name="tiers.top_percent" value={tier?.top_percent} />
            <Amount label="Score needed" name="tiers.score" value={tier?.score} />
          </>
        )}
      </Rows>
    </Card>
  );
}

function Limits({ mode }: Edited): VNode {
  const empty = mode ? "Unchanged" : "Default";
  return (
    <Card title="Limits">
      <div class="fields thirds">
        <Amount
          label="Lowest score"
          name="min_score"
          value={mode?.min_score}
          empty="None"
          hint="A score below it is refused."
        />
        <Amount
          label="Highest score"
          name="max_score"
          value={mode?.max_score}
          empty="None"
          hint="A score above it is refused."
        />
        <Amount
          label="Scores a minute"
          name="max_scores_per_minute"
          value={mode?.max_scores_per_minute}
          empty={empty}
          hint="For each player."
        />
        <Amount
          label="Late hours"
          name="late_hours"
          value={mode?.late_hours}
          empty={empty}
          hint="How long an ended window takes scores."
        />
        <Amount
          label="History days"
          name="history_days"
          value={mode?.history_days}
          empty={empty}
          hint="How long a score is remembered."
        />
        <Amount
          label="Entries a shard"
          name="max_shard_entries"
          value={mode?.max_shard_entries}
          empty={empty}
          hint="A larger shard splits."
        />
      </div>
    </Card>
  );
}
