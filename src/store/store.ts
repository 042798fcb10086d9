import { ContentStore } from "./content.js";
import { DeploymentStore } from "./deployment.js";
import { DiagnosisStore } from "./diagnoses.js";
import { EpisodeStore } from "./episodes.js";
import { FindingStore } from "./findings.js";
import { MinedStore } from "./mined.js";
import { ModelSlotStore } from "./model-slots.js";
import { OutlineStore } from "./outlines.js";
import { openPostgres } from "./postgres.js";
import { QaRequestStore } from "./qa-requests.js";
import { QaView } from "./qa-view.js";
import { Remover } from "./removal.js";
import { RunStore } from "./runs.js";
import { openSqlite } from "./sqlite.js";
import { VersionStore } from "./versions.js";
import { WaitStore } from "./waits.js";

export type Store = {
  /** Whether it is a PostgreSQL that other machines use too. */
  isShared: boolean;
  deployment: DeploymentStore;
  modelSlots: ModelSlotStore;
  remover: Remover;
  content: ContentStore;
  runs: RunStore;
  episodes: EpisodeStore;
  diagnoses: DiagnosisStore;
  mined: MinedStore;
  outlines: OutlineStore;
  versions: VersionStore;
  waits: WaitStore;
  findings: FindingStore;
  qaRequests: QaRequestStore;
  /** For QA's own activities alone. */
  qaView(qa: string, subject: string): QaView;
  close(): Promise<void>;
};

/** The PostgreSQL at `url`, or else the home's own SQLite file. */
export function openStore(home: string, url?: string, { patient = false } = {}): Store {
  const db = url ? openPostgres(url, { patient }) : openSqlite(home);
  return {
    isShared: Boolean(url),
    deployment: new DeploymentStore(db),
    modelSlots: new ModelSlotStore(db),
    remover: new Remover(db),
    content: new ContentStore(db),
    runs: new RunStore(db),
    episodes: new EpisodeStore(db),
    diagnoses: new DiagnosisStore(db),
    mined: new MinedStore(db),
    outlines: new OutlineStore(db),
    versions: new VersionStore(db),
    waits: new WaitStore(db),
    findings: new FindingStore(db),
    qaRequests: new QaRequestStore(db),
    qaView: (qa, subject) => new QaView(db, qa, subject),
    close: () => db.destroy(),
  };
}
