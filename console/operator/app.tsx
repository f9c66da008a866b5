import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { capitalise, SECOND } from "../common/format.ts";
import { Brand } from "../common/parts.tsx";
import { Api } from "./api.ts";
import { type Operator, OperatorContext, type Question, type Secret } from "./context.ts";
import { QuestionDialog, SecretDialog } from "./dialog.tsx";
import { Jobs } from "./jobs.tsx";
import { Keys } from "./keys.tsx";
import { linkTo, type Place, type Screen, usePlace } from "./location.ts";
import { Modes } from "./modes/list.tsx";
import { ModeScreen, NewMode } from "./modes/screens.tsx";
import { Overview } from "./overview.tsx";
import { Players } from "./players/screen.tsx";
import { SignIn } from "./sign-in.tsx";
import { Webhooks } from "./webhooks.tsx";

const STORED_KEY = "rostrum-admin-key";
const NOTICE_MS = 6 * SECOND;
const SECTIONS: Screen[] = ["overview", "modes", "players", "jobs", "keys", "webhooks"];

export function App(): VNode {
  const [key, setKey] = useState(() => sessionStorage.getItem(STORED_KEY));
  const [wasRefused, setRefused] = useState(false);
  const signIn = (accepted: string): void => {
    sessionStorage.setItem(STORED_KEY, accepted);
    setKey(accepted);
  };
  const signOut = (isRefusal: boolean): void => {
    sessionStorage.removeItem(STORED_KEY);
    setKey(null);
    setRefused(isRefusal);
  };
  const api = useMemo(() => (key ? new Api(key, () => signOut(true)) : undefined), [key]);
  return api ? <Shell api={api} onSignOut={() => signOut(false)} /> : <SignIn wasRefused={wasRefused} onKey={signIn} />;
}

function screenAt({ screen, mode, player }: Place): [section: Screen, view: VNode] {
  if (mode && (screen === "boards" || screen === "settings"))
    return ["modes", <ModeScreen key={mode} name={mode} tab={screen} />];
  switch (screen) {
    case "modes":
      return [screen, <Modes />];
    case "new-mode":
      return ["modes", <NewMode />];
    case "players":
      return [screen, <Players mode={mode} player={player} />];
    case "jobs":
      return [screen, <Jobs />];
    case "keys":
      return [screen, <Keys />];
    case "webhooks":
      return [screen, <Webhooks />];
    default:
      return ["overview", <Overview />];
  }
}

function Shell({ api, onSignOut }: { api: Api; onSignOut: () => void }): VNode {
  const place = usePlace();
  const [section, view] = screenAt(place);
  // Tied to its place, so that the Back button leaves no question open over another screen.
  const [asked, setAsked] = useState<{ question: Question; place: Place }>();
  // Not tied to a place: a secret that arrives after its screen was left must still be seen.
  const [secret, reveal] = useState<Secret>();
  const [notice, setNotice] = useState<{ message: string }>();
  const operator = useMemo<Operator>(
    () => ({
      api,
      ask: (question) => setAsked({ question, place }),
      reveal,
      notify: (message) => setNotice({ message }),
    }),
    [api, place],
  );
  useEffect(() => {
    const timer = setTimeout(() => setNotice(undefined), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice]);

  return (
    <OperatorContext.Provider value={operator}>
      <div class="shell">
        <header class="sidebar">
          <Brand />
          <nav aria-label="Console">
            {SECTIONS.map((name) => (
              <a key={name} href={linkTo(name)} aria-current={name === section ? "page" : undefined}>
                {capitalise(name)}
              </a>
            ))}
          </nav>
          <div class="account">
            <a href="/reference/">API reference</a>
            <button type="button" class="quiet" onClick={onSignOut}>
              Sign out
            </button>
          </div>
        </header>
        <main class="stack">{view}</main>
      </div>
      {asked?.place === place && (
        <QuestionDialog
          key={asked}
          question={asked.question}
          // Acting on one question may have asked the next, which stays.
          onClose={() => setAsked((open) => (open === asked ? undefined : open))}
        />
      )}
      {secret && <SecretDialog secret={secret} onClose={() => reveal(undefined)} />}
      <div class="toast" role="status">
        {notice && <p>{notice.message}</p>}
      </div>
    </OperatorContext.Provider>
  );
}
