import type { ComponentChildren, VNode } from "preact";

export type Tone = "plain" | "accent" | "good" | "warn" | "bad";

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

/** A labelled number, inside a `dl`. */
export function Figure({ label, children }: { label: string; children: ComponentChildren }): VNode {
  return (
    <div class="figure">
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}

interface CardProps {
  title: string;
  note?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function Card({ title, note, actions, children }: CardProps): VNode {
  return (
    <section class="card stack" aria-label={title}>
      <header class="spread">
        <div>
          <h2>{title}</h2>
          {note && <p class="muted">{note}</p>}
        </div>
        {actions && <div class="cluster">{actions}</div>}
      </header>
      {children}
    </section>
  );
}

export function Brand(): VNode {
  return (
    <span class="brand">
      <img src="/assets/icon.svg" alt="" width="24" height="24" />
      Rostrum
    </span>
  );
}
