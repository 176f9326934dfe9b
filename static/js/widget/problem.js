// A frame whose lesson or step does not exist. The loader shows the message in its own page.

import { byId } from "../dom.js";
import { settings, tell, wear } from "./frame.js";

wear(settings.get("theme"));
tell({ type: "problem", message: byId("problem").textContent ?? "" });
