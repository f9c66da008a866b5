// Histories of delivery as a faulty Queue could produce them, with the board that they must end at.
import type { Delivery } from "../../../shared/protocol/delivery.ts";
import { type Change, packAll } from "../../../shared/ranking/records.ts";
import { fc, sortedAfter } from "./properties.ts";

const commit = fc.array(fc.record({ key: fc.constantFrom("a", "b", "c"), put: fc.boolean() }), {
  minLength: 1,
  maxLength: 3,
});
const ledgers = fc.array(fc.array(commit, { minLength: 1, maxLength: 8 }), { minLength: 1, maxLength: 3 });
const choices = fc.array(fc.tuple(fc.nat(2), fc.nat(99), fc.nat(99), fc.nat(3)), { maxLength: 60, size: "max" });

/**
 * A ledger cuts any run of its unconfirmed commits, as it may after a reset. Any batch ever sent can
 * arrive at any later time, and its confirmation can be lost. At the end the rest is sent again,
 * and then everything arrives once more, late.
 */
export const history = fc.tuple(ledgers, choices).map(([logs, steps]) => {
  const commits = logs.map((log, ledger) =>
    log.map((changes, n) =>
      changes.map(({ key, put }): Change => ({ key: key + ledger, value: put ? `v${n}` : null })),
    ),
  );
  const confirmed = commits.map(() => new Set<number>());
  const watermarkOf = (ledger: number) => {
    let watermark = 0;
    while (confirmed[ledger].has(watermark + 1)) watermark++;
    return watermark;
  };
  const cut = (ledger: number, first: number, version: number) => {
    const changes = packAll(commits[ledger].slice(first - 1, version).flat());
    return { first, delivery: { ledger, version, watermark: watermarkOf(ledger), changes } };
  };
  const sent: ReturnType<typeof cut>[] = [];
  const arrivals: Delivery[] = [];
  for (const [pick, a, b, action] of steps) {
    const ledger = pick % commits.length;
    const left = commits[ledger].length - watermarkOf(ledger);
    if (action === 0 && left > 0) {
      const ends = [a, b].map((n) => watermarkOf(ledger) + 1 + (n % left));
      sent.push(cut(ledger, Math.min(...ends), Math.max(...ends)));
    } else if (sent.length > 0) {
      const { first, delivery } = sent[a % sent.length];
      arrivals.push(delivery);
      if (action > 1) for (let n = first; n <= delivery.version; n++) confirmed[delivery.ledger].add(n);
    }
  }
  for (const [ledger, log] of commits.entries()) {
    for (let n = log.length; n > watermarkOf(ledger); n--)
      if (!confirmed[ledger].has(n)) arrivals.push(cut(ledger, n, n).delivery);
  }
  return { arrivals: [...arrivals, ...sent.map(({ delivery }) => delivery)], expected: sortedAfter(commits.flat(2)) };
});
