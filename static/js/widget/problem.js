// A frame whose lesson or step does not exist. The loader shows the message in its own page.

import { byId } from "../dom.js";
import { postToHost, setTheme, settings } from "./frame.js";

setTheme(settings.get("theme"));
postToHost({ type: "problem", message: byId("problem").textContent ?? "" });
