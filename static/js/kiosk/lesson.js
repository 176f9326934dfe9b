// A lesson's page on a kiosk.

import { startLesson } from "../lesson.js";
import "./main.js";

startLesson({ moved: (url) => history.replaceState(null, "", url) });
