// The Copy button of "Embed this".

import { copyField } from "../copy.js";
import { byId } from "../dom.js";
import { notify } from "../messages.js";

byId("copy").addEventListener("click", () => {
  notify(copyField(byId("snippet")) ? "Copied." : "The snippet is selected. Copy it with your keyboard.");
});
