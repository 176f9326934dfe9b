// The page that says that progress has been erased. Unsaved text in this browser goes with it.

import { forgetDrafts } from "./lab/drafts.js";

forgetDrafts();
