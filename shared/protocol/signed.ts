/** What identifies a signed request. */
export interface Signed {
  mac: string;
  /** By the signer's clock. */
  at: number;
}
