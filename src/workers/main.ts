/** The worker of a home's local service. */
import { WORKER_ROLES } from "../domain/queues.js";
import { connectToSupervisor } from "../service/worker-link.js";
import { openStore } from "../store/store.js";
import { AMPLE_SLOTS, serve } from "./serve.js";
import { installTelemetry } from "./telemetry.js";

installTelemetry();
const link = await connectToSupervisor();
const store = openStore(link.home);
await serve({
  ...link,
  store,
  roles: WORKER_ROLES,
  slots: AMPLE_SLOTS,
  onReady: link.ready,
  onActivity: link.reportActivity,
});
await store.close();
process.exit(0);
