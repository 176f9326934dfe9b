// The page that confirms that progress has been erased. It also removes the unsaved text in this browser.

import { forgetDrafts } from "./lab/drafts.js";

forgetDrafts();
