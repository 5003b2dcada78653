import { startShell } from "./shell.js";
import { serverSource } from "./source.js";

startShell(serverSource());
