// How far through the workload each system is. It is kept beside the data, so that a later run can go on.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CliError } from "../cli/errors.ts";
import { DAY } from "../shared/limits.ts";
import type { Plan } from "./workload.ts";

interface Saved {
  plan: Plan;
  /** No score from this one on has been sent anywhere. */
  sent: number;
  /** Every score before these is certainly stored. */
  rostrum: number;
  redis: number;
}

export class Progress {
  readonly #file: string;
  #saved: Saved;

  constructor(folder: string, plan: Plan) {
    mkdirSync(folder, { recursive: true });
    this.#file = join(folder, "progress.json");
    this.#saved = existsSync(this.#file)
      ? (JSON.parse(readFileSync(this.#file, "utf8")) as Saved)
      : { plan, sent: plan.players, rostrum: 0, redis: 0 };
    const describe = ({ players, boards, scenario, startedAt }: Plan): string =>
      `${players} players on ${boards} boards, ${scenario}, on ${new Date(startedAt - (startedAt % DAY)).toISOString().slice(0, 10)}`;
    if (describe(this.#saved.plan) !== describe(plan))
      throw new CliError(`${folder} holds ${describe(this.#saved.plan)}, not ${describe(plan)}. Use another folder.`);
  }

  get saved(): Readonly<Saved> {
    return this.#saved;
  }

  update(change: Partial<Saved>): void {
    this.#saved = { ...this.#saved, ...change };
    writeFileSync(this.#file, JSON.stringify(this.#saved));
  }

  /** Takes the next scores before any is sent, so that a run that is killed leaves none to be repeated as new. */
  take(count: number): [from: number, to: number] {
    const from = this.#saved.sent;
    this.update({ sent: from + count });
    return [from, from + count];
  }
}
