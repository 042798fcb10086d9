import { ContentStore } from "./content.js";
import { DiagnosisStore } from "./diagnoses.js";
import { EpisodeStore } from "./episodes.js";
import { MinedStore } from "./mined.js";
import { OutlineStore } from "./outlines.js";
import { RunStore } from "./runs.js";
import { openSqlite } from "./sqlite.js";
import { VersionStore } from "./versions.js";
import { WaitStore } from "./waits.js";

export type Store = {
  content: ContentStore;
  runs: RunStore;
  episodes: EpisodeStore;
  diagnoses: DiagnosisStore;
  mined: MinedStore;
  outlines: OutlineStore;
  versions: VersionStore;
  waits: WaitStore;
  close(): Promise<void>;
};

export function openStore(home: string): Store {
  const db = openSqlite(home);
  return {
    content: new ContentStore(db),
    runs: new RunStore(db),
    episodes: new EpisodeStore(db),
    diagnoses: new DiagnosisStore(db),
    mined: new MinedStore(db),
    outlines: new OutlineStore(db),
    versions: new VersionStore(db),
    waits: new WaitStore(db),
    close: () => db.destroy(),
  };
}
