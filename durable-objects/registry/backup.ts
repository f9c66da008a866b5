import { writeJson } from "../../shared/archive/bucket.ts";
import {
  DEPLOYMENT_PATH,
  MODES_PREFIX,
  openMaster,
  type SavedDeployment,
  sealMaster,
  WEBHOOKS_PATH,
} from "../../shared/archive/settings-files.ts";
import type { Platform } from "../../shared/protocol/platform.ts";
import type { RegistryStore } from "./store.ts";

const FILES_PER_STEP = 50;

/** Whether R2's copy of the master secret cannot be opened with today's operator key. */
export function needsResealing(store: RegistryStore, { adminKey }: Platform): boolean {
  const [deployment, sealedMaster] = [store.deployment(), store.sealedMaster()];
  if (!deployment || !sealedMaster || !adminKey) return false;
  return openMaster({ salt: deployment.salt, sealedMaster }, adminKey) === undefined;
}

async function saveFile(store: RegistryStore, { bucket, adminKey }: Platform, path: string): Promise<void> {
  if (path === DEPLOYMENT_PATH) {
    if (!adminKey) throw new Error("ROSTRUM_ADMIN_KEY is not set");
    const { salt, master } = store.deployment()!;
    const saved: SavedDeployment = { salt, sealedMaster: sealMaster(master, adminKey, salt) };
    await writeJson(bucket, path, saved);
    return store.noteSealed(saved.sealedMaster);
  }
  if (path === WEBHOOKS_PATH) return writeJson(bucket, path, store.webhooks());
  const id = path.slice(path.lastIndexOf("/") + 1, -".json".length);
  const record = path.startsWith(MODES_PREFIX) ? store.modeById(id) : store.key(id);
  await (record ? writeJson(bucket, path, record) : bucket.delete(path));
}

/** Copies some changed settings to R2. Two of these must not run at once, or an older copy could land last. */
export async function backUp(store: RegistryStore, platform: Platform): Promise<void> {
  for (const [path, changes] of store.unsaved(FILES_PER_STEP)) {
    await saveFile(store, platform, path);
    store.markSaved(path, changes);
  }
}
