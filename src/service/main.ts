import { messageOf } from "../domain/errors.js";
import { supervisorSettingsSchema } from "./protocol.js";
import { supervise } from "./supervisor.js";

try {
  await supervise(supervisorSettingsSchema.parse(JSON.parse(process.argv[2] ?? "")));
  process.exit(0);
} catch (error) {
  // The process that spawned this one may have left; the log has the failure either way.
  if (process.send) process.send({ failure: messageOf(error) }, () => process.exit(1));
  else throw error;
}
