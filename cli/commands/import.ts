import { Option, type Command } from "commander";
import { addToList, pairs } from "../arguments.ts";
import { connect, serverCommand, type ConnectionOptions } from "../connection.ts";
import { CliError, EXIT } from "../errors.ts";
import type { ImportOptions } from "../import/options.ts";
import type { Summary } from "../import/run.ts";
import { count, show } from "../output.ts";

function choice(flags: string, help: string, choices: string[]): Option {
  return new Option(flags, help).choices(choices);
}

export function addImport(program: Command): void {
  serverCommand(program, "import <file>", "load past scores from CSV or NDJSON; safe to run again")
    .requiredOption("-m, --mode <mode>", "the mode to load into")
    .option("-w, --window <keys>", "count every score in these windows, whatever its time", addToList)
    .option("-c, --column <field=header>", "read a field from another column; may be repeated", pairs(String))
    .option("--dry-run", "check the file and send nothing")
    .option("--skip-bad-rows", "import the good rows even if some are bad")
    .optionsGroup("When the file is ambiguous:")
    .addOption(choice("--format <format>", "default: by the file's name", ["csv", "ndjson"]))
    .option("--encoding <name>", "such as windows-1252 (default: utf-8, or the byte-order mark's)")
    .addOption(choice("--decimal-mark <mark>", "decides what 1,234 and 1.234 are", [".", ","]))
    .addOption(choice("--duration-unit <unit>", "what 1:21.072 becomes", ["s", "ms"]).default("s"))
    .addOption(choice("--date-order <order>", "decides what 01/02/2026 is", ["dmy", "mdy"]))
    .option("--time-zone <zone>", "for times with no offset, such as UTC or Europe/Paris")
    .addOption(choice("--repeats <rule>", "what an identical row is, in a sum with no match_id", ["count", "skip"]))
    .option("--source <label>", "tells this file's rows from equal rows of another file, with no match_id")
    .action(importFile);
}

async function importFile(file: string, options: ConnectionOptions & ImportOptions): Promise<void> {
  // Loaded late, with the schemas and calendar that no other command needs.
  const { runImport } = await import("../import/run.ts");
  const summary = await runImport(connect(options), file, options);
  show(options, summary, () => describe(summary, options));
  if (summary.problem_count === 0) return;

  const listed = summary.problems.map(({ line, detail }) => `  line ${line}: ${detail}`);
  const unlisted = summary.problem_count - listed.length;
  if (unlisted > 0) listed.push(`  and ${unlisted.toLocaleString("en")} more`);
  throw new CliError(`${file} has ${count(summary.problem_count, "bad row")}:`, EXIT.badInput, listed);
}

function describe(summary: Summary, { mode, dryRun }: ImportOptions): string[] {
  const { rows, valid, imported, duplicates, ignored_columns, closed_windows } = summary;
  const lines = [`Read ${count(rows, "row")}, with ${count(valid, "score")} fit to import.`];
  if (ignored_columns.length > 0) lines.push(`Ignored: ${ignored_columns.join(", ")}. Use one with --column.`);
  if (summary.repeated_rows > 0) lines.push(`Left out ${count(summary.repeated_rows, "repeated row")}.`);
  if (dryRun) return [...lines, "Dry run: nothing was sent."];
  if (!summary.sent) return [...lines, "Nothing was sent. Correct the file, or add --skip-bad-rows."];

  lines.push(`Imported ${count(imported, "score")} into ${mode}; ${duplicates.toLocaleString("en")} already there.`);
  if (summary.undated_duplicates > 0) {
    lines.push(
      "Rows with no match_id or time are known by their values. If this file holds other matches, add --source.",
    );
  }
  if (closed_windows.length > 0) {
    const more = closed_windows.length > 3 ? ` and ${closed_windows.length - 3} more` : "";
    lines.push(`Not counted in windows that have closed: ${closed_windows.slice(0, 3).join(", ")}${more}.`);
  }
  return lines;
}
