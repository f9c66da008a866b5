/** Documented in docs/cli.md: scripts depend on them. */
export const EXIT = {
  failed: 1,
  badInput: 2,
  notAllowed: 3,
  notFound: 4,
  unavailable: 5,
} as const;

/** A failure that the user can act on: printed as its message, with no stack. */
export class CliError extends Error {
  readonly exitCode: number;

  constructor(message: string, exitCode: number = EXIT.badInput) {
    super(message);
    this.exitCode = exitCode;
  }
}
