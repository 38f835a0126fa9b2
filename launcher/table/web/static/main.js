// Starts the page. It is drawn again each time the table or this phone changes something.

import { restoreDrafts } from "./drafts.js";
import { drawPage } from "./frame.js";
import { connect } from "./link.js";
import { page } from "./page.js";
import { watchRoom } from "./room.js";
import { watchingButtons } from "./slips.js";

page.redraw = (news = false) => watchingButtons(news, drawPage);
watchRoom(page.redraw);
restoreDrafts();
page.redraw();
connect();
