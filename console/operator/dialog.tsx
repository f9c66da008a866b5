import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useAction } from "../common/action.ts";
import { Failure } from "../common/states.tsx";
import type { Question } from "./context.ts";
import { Field } from "./fields.tsx";

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}

/** Open for as long as it is rendered. The browser traps the focus, handles Escape and gives the focus back. */
function Dialog({ title, onClose, children }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const element = dialog.current!;
    element.showModal();
    return () => element.close();
  }, []);
  return (
    <dialog class="card" ref={dialog} aria-labelledby={titleId} onClose={onClose}>
      <h2 id={titleId}>{title}</h2>
      {children}
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  verb: string;
  isDangerous?: boolean;
  isReady?: boolean;
  act: (fields: FormData) => Promise<unknown>;
}

/** Cancel comes first, so that a question with no field opens with the focus on the safe answer. */
export function FormDialog({
  title,
  verb,
  isDangerous,
  isReady = true,
  act,
  onClose,
  children,
}: FormDialogProps): VNode {
  const action = useAction();
  return (
    <Dialog title={title} onClose={onClose}>
      <form class="stack" onSubmit={action.submit((fields) => act(fields).then(onClose))}>
        {children}
        <Failure error={action.error} />
        <footer>
          <button type="button" onClick={onClose}>
            Cancel
          </button>
          <button
            class={isDangerous ? "primary danger" : "primary"}
            disabled={!isReady}
            aria-disabled={action.isBusy || !isReady}
          >
            {verb}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

export function QuestionDialog({ question, onClose }: { question: Question; onClose: () => void }): VNode {
  const { title, consequence, verb, typed, fields, act } = question;
  const [answer, setAnswer] = useState("");
  return (
    <FormDialog
      title={title}
      verb={verb}
      isDangerous
      isReady={typed === undefined || answer === typed}
      act={act}
      onClose={onClose}
    >
      <p>{consequence}</p>
      {fields}
      {typed !== undefined && (
        <Field
          label={
            <>
              Type{" "}
              <code>
                <bdi>{typed}</bdi>
              </code>{" "}
              to confirm
            </>
          }
        >
          <input
            value={answer}
            onInput={(event) => setAnswer(event.currentTarget.value)}
            autocomplete="off"
            autocapitalize="off"
            spellcheck={false}
          />
        </Field>
      )}
    </FormDialog>
  );
}

interface SecretDialogProps extends Omit<DialogProps, "children"> {
  /** By label. */
  values: Record<string, string>;
}

export function SecretDialog({ title, values, onClose }: SecretDialogProps): VNode {
  return (
    <Dialog title={title} onClose={onClose}>
      <div class="stack">
        <p>Store the secret now. It is not shown again.</p>
        {Object.entries(values).map(([label, value]) => (
          <Copyable key={label} label={label} value={value} />
        ))}
        <footer>
          <button type="button" class="primary" onClick={onClose}>
            Done
          </button>
        </footer>
      </div>
    </Dialog>
  );
}

function Copyable({ label, value }: { label: string; value: string }): VNode {
  const [isCopied, setCopied] = useState(false);
  const action = useAction();
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(value);
    setCopied(true);
  };
  return (
    <>
      <div class="copyable">
        <Field label={label}>
          <input readOnly value={value} onFocus={(event) => event.currentTarget.select()} />
        </Field>
        <button type="button" onClick={() => action.run(copy)}>
          {isCopied ? "Copied" : "Copy"}
        </button>
      </div>
      <Failure error={action.error} />
    </>
  );
}
