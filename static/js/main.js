// A lesson's page on the site itself, or in a class.

import { startLesson } from "./lesson.js";

startLesson({ moved: (url) => history.pushState(null, "", url) });
