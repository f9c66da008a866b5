// A label tells the boards of one window apart. Where a field is called `segment`, it holds a label.
//
//   ""            every player                 "&"           the teams
//   "region:eu"   one segment value            "+red"        what each member has contributed to one team
//   "^bronze:7"   one group of a league
//
// In a mode with levels, each of these comes after "@", the level and a separator. No id holds a control
// character, so the separator is never part of one, and a level's boards are next to each other.

export type Label = string;

export interface Group {
  division: string;
  /** From 1, within its round and division. */
  group: number;
}

/** At most one field besides `level` is set. */
export interface LabelParts {
  level?: string;
  /** "name:value". */
  segment?: string;
  group?: Group;
  /** The board of this team's contributions. */
  team?: string;
  /** The board on which the teams themselves stand. */
  teams?: boolean;
}

const SEPARATOR = "\x01";

/** What the labels of a level's boards begin with. It is also the label of the level's own board. */
export function levelLabel(level: string | undefined): Label {
  return level === undefined ? "" : `@${level}${SEPARATOR}`;
}

export function labelOf({ level, segment = "", group, team, teams }: LabelParts): Label {
  if (group) return `${levelLabel(level)}^${group.division}:${group.group}`;
  if (team !== undefined) return `${levelLabel(level)}+${team}`;
  return levelLabel(level) + (teams ? "&" : segment);
}

export function parseLabel(label: Label): LabelParts {
  const cut = label.startsWith("@") ? label.indexOf(SEPARATOR) : -1;
  const [level, rest] = [cut < 0 ? undefined : label.slice(1, cut), label.slice(cut + 1)];
  if (rest === "&") return { level, teams: true };
  if (rest.startsWith("+")) return { level, team: rest.slice(1) };
  if (!rest.startsWith("^")) return { level, segment: rest || undefined };
  const colon = rest.lastIndexOf(":");
  return { level, group: { division: rest.slice(1, colon), group: Number(rest.slice(colon + 1)) } };
}

/** Whether callers name the board by `level` and `segment` alone. Groups and teams have routes of their own. */
export function isPlayerBoard(label: Label): boolean {
  const { group, team, teams } = parseLabel(label);
  return !group && team === undefined && !teams;
}

/** Such a board shows neither metadata nor attachments, so its entries carry none. */
export function isContributions(label: Label): boolean {
  return label[label.startsWith("@") ? label.indexOf(SEPARATOR) + 1 : 0] === "+";
}
